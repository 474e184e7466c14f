package io.shardjdbc.internal.config;

import io.shardjdbc.rules.Rule;

/**
 * A row lives on the shard of the row of {@code table} whose {@code column} equals its key. Only the
 * nodes know where that is, so this rule places no key: a write must look for the parent row.
 */
public record ParentRule(String table, String column, int shardCount) implements Rule {
    @Override
    public int shardOf(Object key) {
        return NO_SHARD;
    }

    @Override
    public int shardOfNull() {
        return NO_SHARD;
    }

    @Override
    public boolean findsRows() {
        return false;
    }
}
