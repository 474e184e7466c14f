package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.schema.KeyFormula;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A primary key, unique constraint or unique index, under the name that the user knows.
 *
 * @param columns those that it compares whole
 * @param plain whole columns compared for equality at once: not partial, prefix, expression or deferrable
 * @param computed set for a key that is not plain, unless it is deferrable or an exclusion
 * @param indexTable set when the key lacks the shard key and must hold across shards. Whoever writes rows keeps it.
 */
public record UniqueKey(
        String name,
        List<Column> columns,
        boolean primary,
        boolean plain,
        @Nullable Computed computed,
        @Nullable IndexTable indexTable) {
    /**
     * The driver never works such a key out. Its index table has the key's inputs for every row, and the very same key.
     *
     * @param rowKey the table's primary key; empty unless it has a plain one
     */
    public record Computed(KeyFormula formula, List<Column> inputs, List<Column> rowKey) {}

    /** Whether an index table gives the shard key of the one row that has some values of {@link #columns}. */
    public boolean locatesRows() {
        return plain && indexTable != null;
    }

    /** Whether the driver can find, on any shard, the row that a new one collides with. */
    public boolean findsCollisions() {
        return plain
                || (computed != null
                        && indexTable != null
                        && !computed.rowKey().isEmpty()
                        && computed.formula().findsCollisions());
    }

    /** Only for a key that has one. */
    public IndexTable index() {
        return Objects.requireNonNull(indexTable);
    }

    /** Takes the name of an index table's record. */
    public boolean isIndexedBy(String record) {
        return indexTable != null && indexTable.name().equals(record);
    }

    /** Whether an index table could enforce it. */
    public boolean isEnforceable() {
        return plain || computed != null;
    }

    /** The columns that pick out an entry of its index table. With none, entries may be identical. */
    public List<Column> entryKey() {
        return computed == null ? columns : computed.rowKey();
    }

    /** The columns that its index table has, or would have, starting with the {@link #entryKey}. */
    public List<Column> entryColumns(Column shardKey) {
        List<Column> all = new ArrayList<>();
        for (List<Column> some :
                List.of(entryKey(), computed == null ? List.<Column>of() : computed.inputs(), List.of(shardKey))) {
            for (Column column : some) {
                if (!all.contains(column)) {
                    all.add(column);
                }
            }
        }
        return all;
    }
}
