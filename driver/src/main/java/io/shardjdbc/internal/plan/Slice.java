package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.plan.bind.Source;
import java.util.List;

/**
 * Tables that are read together, once per shard number.
 *
 * @param drivers the sharded tables that every row comes from, so that a shard is needed only if all of them need it;
 *     empty for a single table that is not sharded
 */
public record Slice(List<Source> tables, List<Source> drivers) {

    /** The first of its tables, which for most slices is the only one. */
    public Table table() {
        return tables.get(0).table();
    }
}
