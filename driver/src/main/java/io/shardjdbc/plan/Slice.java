package io.shardjdbc.plan;

import io.shardjdbc.catalog.Column;
import io.shardjdbc.plan.bind.Source;
import java.util.List;

/**
 * Tables that are read together, once per shard number.
 *
 * @param drivers the sharded tables that every row comes from, so that a shard is needed only if all of them need it;
 *     empty for a single table that is not sharded
 */
public record Slice(List<Source> tables, List<Source> drivers) {
    /** Whether a union of its shards could take the zeros off a column's text. */
    public boolean hasZeroFilled() {
        for (Source source : tables) {
            for (Column column : source.table().columns()) {
                if (column.type().isZeroFilled()) {
                    return true;
                }
            }
        }
        return false;
    }
}
