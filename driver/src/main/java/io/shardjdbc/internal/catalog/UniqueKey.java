package io.shardjdbc.internal.catalog;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A primary key, unique constraint or unique index, under the name that the user knows.
 *
 * @param plain whole columns compared for equality at once: not partial, prefix, expression or deferrable
 * @param indexTable set when the key lacks the shard key and must hold across shards. The table is on the default node
 *     and has the key's columns and the shard key, under their own names and types. A row with a NULL in the key has no
 *     entry. Whoever writes rows keeps their entries, in the same transaction.
 */
public record UniqueKey(
        String name,
        List<Column> columns,
        boolean primary,
        boolean plain,
        @Nullable String indexTable) {
    /** Whether an index table gives the shard key of the one row that has some values of {@link #columns}. */
    public boolean locatesRows() {
        return plain && indexTable != null;
    }

    /** Whether an index table could enforce it. */
    public boolean isEnforceable() {
        return plain;
    }

    /** The columns that its index table has, or would have. */
    public List<Column> entryColumns(Column shardKey) {
        return Stream.concat(columns.stream(), Stream.of(shardKey)).distinct().toList();
    }
}
