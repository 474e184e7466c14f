/**
 * Runs statements. Start reading at {@code StatementDispatcher}, which takes a text to its plan and
 * makes a {@code StatementRun} of it. From there:
 *
 * <ul>
 *   <li>{@code Router} finds the shards, through {@code Pruner}, {@code KeyValues} and {@code Lookups}.
 *   <li>{@code Reads} sends a query as it is, or by {@code Merging}, or by {@code Gathering} with its {@code Fetcher}.
 *   <li>{@code Inserts}, {@code Modifications} and {@code Batch} write. Hard forms run on a {@code ScratchCopy} table, and
 *       {@code DifferenceWriter} applies the {@code Difference}. {@code KeyEnforcer} keeps keys valid across shards.
 *   <li>{@code RedisBackedStatement} wraps the statements on tables that use Redis; no other statement goes there.
 *   <li>{@code NodeSender} sends what they make to a node.
 * </ul>
 */
@NullMarked
package io.shardjdbc.internal.execute;

import org.jspecify.annotations.NullMarked;
