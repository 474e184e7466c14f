/**
 * Shows tools one logical database. Start reading at {@link CatalogQueries} for SQL and {@link LogicalMetaData} for JDBC.
 *
 * <p>Every managed table has one physical table on the default node, its model shard. So that node can answer any question,
 * once model shards are renamed, other shards and the driver's tables hidden, and the keys that the driver enforces added. Uses
 * {@code catalog}, {@code ids}, {@code session} and what lies below them, and only reads.
 */
@NullMarked
package io.shardjdbc.internal.metadata;

import org.jspecify.annotations.NullMarked;
