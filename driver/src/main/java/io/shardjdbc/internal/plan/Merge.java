package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query whose result is its shards' results, interleaved.
 *
 * @param query up to its ORDER BY, with {@code hidden} sort keys added after the user's columns
 * @param totals if not empty, each shard gives one row, and these fold the rows' columns into one
 */
public record Merge(
        Slice slice,
        Template query,
        int hidden,
        List<Key> keys,
        List<Total> totals,
        Tail.@Nullable Limit limit,
        Template lock,
        Probe probe) {

    public enum Total {
        SUM,
        MIN,
        MAX
    }

    /** {@code column} counts from 1; a negative one counts back from the last, which is -1. */
    public record Key(int column, Template direction, boolean descending, boolean nullsFirst) {
        public int position(int columnCount) {
            return column > 0 ? column : columnCount + 1 + column;
        }
    }
}
