/**
 * Knows each logical table: its columns, keys and shards, read lazily from one physical table, and what the driver has
 * recorded about it on the default node. Start reading at {@link Catalog}; {@link Layout} places tables,
 * {@link Records} is what has been recorded, and {@link RollCall} and {@link Locks} keep processes in step.
 * Uses {@code config}, {@code dialect}, {@code sql}, {@code rows} and {@code node}; never a plan or a transaction.
 */
@NullMarked
package io.shardjdbc.internal.catalog;

import org.jspecify.annotations.NullMarked;
