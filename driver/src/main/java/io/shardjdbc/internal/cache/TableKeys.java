package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.catalog.Table;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table that a statement may read or change.
 *
 * @param keys their shard keys, as the table's rule takes them; null if they may be any
 */
public record TableKeys(Table table, @Nullable Collection<?> keys) {}
