/**
 * Runs statements. Start reading at {@link io.shardjdbc.execute.Conversation}, which takes a text to its plan and
 * makes a {@code Run} of it. From there:
 *
 * <ul>
 *   <li>{@code Router} finds the shards, through {@code Pruner}, {@code KeyValues} and {@code Lookups}.
 *   <li>{@code Reads} sends a query as it is, or by {@code Merging}, or by {@code Gathering} with its {@code Fetcher}.
 *   <li>{@code Inserts}, {@code Changes} and {@code Batch} write. Hard forms run on a {@code Scratch} table, and
 *       {@code RowWriter} applies the {@code Difference}. {@code Consequences} keeps keys valid across shards.
 *   <li>{@code WithRedis} wraps the statements on tables that use Redis; no other statement goes there.
 *   <li>{@code Wire} sends what they make to a node.
 * </ul>
 */
@NullMarked
package io.shardjdbc.execute;

import org.jspecify.annotations.NullMarked;
