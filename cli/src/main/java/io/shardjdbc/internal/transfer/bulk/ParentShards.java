package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.config.ParentRule;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.rules.Rule;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the shards of rows under a {@code parent} rule, by looking for their parents. */
public final class ParentShards {
    public final RowFormat childKey;
    public final RowFormat parentKey;

    private final BulkConnections bulk;
    private final Table child;
    private final Table parent;
    private final RowFormat format;

    /** @param format that of the child's rows */
    public ParentShards(BulkConnections bulk, Table child, RowFormat format, Table parent) throws SQLException {
        this.bulk = bulk;
        this.child = child;
        this.parent = parent;
        this.format = format;
        String name = ((ParentRule) child.rule()).column();
        Column column = parent.configuredColumn(name);
        if (column == null || column.generatedSql() != null) {
            throw Errors.configuration("The rule of %s names the column %s, which %s does not store."
                    .formatted(child.name(), name, parent.name()));
        }
        childKey = format.with(List.of(child.key()));
        parentKey = format.with(List.of(column));
    }

    /**
     * For each row the number of its shard, or {@link Rule#NO_SHARD}.
     *
     * @param parents for each shard of the parent, the table that has its rows
     */
    public List<Integer> of(List<@Nullable Object[]> rows, Map<Shard, Shard> parents) throws SQLException {
        List<@Nullable Object[]> keys = format.project(rows, childKey);
        Map<ByteBuffer, @Nullable Object[]> distinct = new HashMap<>();
        for (@Nullable Object[] key : keys) {
            if (key[0] != null) {
                distinct.put(spelling(key), key);
            }
        }
        Map<ByteBuffer, Integer> found = new HashMap<>();
        for (List<@Nullable Object[]> some : RowFilter.inPortions(List.copyOf(distinct.values()))) {
            found.putAll(find(some, parents));
        }
        for (Map.Entry<ByteBuffer, @Nullable Object[]> key : distinct.entrySet()) {
            if (!found.containsKey(key.getKey())) {
                // The parent may spell it otherwise, as in another letter case.
                find(List.<@Nullable Object[]>of(key.getValue()), parents)
                        .values()
                        .forEach(shard -> found.put(key.getKey(), shard));
            }
        }
        return Each.map(keys, key -> found.getOrDefault(spelling(key), Rule.NO_SHARD));
    }

    private Map<ByteBuffer, Integer> find(List<@Nullable Object[]> keys, Map<Shard, Shard> parents)
            throws SQLException {
        Map<ByteBuffer, Integer> found = new HashMap<>();
        RowFilter filter = RowFilter.matching(parentKey, keys);
        for (Map.Entry<Shard, Shard> shard : parents.entrySet()) {
            filter.scan(bulk.connection(shard.getKey().node()), parentKey, shard.getValue(), "")
                    .forEach(key -> found.put(spelling(key), shard.getKey().index()));
        }
        return found;
    }

    private static ByteBuffer spelling(@Nullable Object[] key) throws SQLException {
        return ByteBuffer.wrap(RowLines.encode(key));
    }

    /** The error for a row that has {@link Rule#NO_SHARD}. */
    public SQLException orphan(@Nullable Object[] row) {
        return Errors.noShard(
                "The rows of %s with %s have no parent in %s, and so no shard. Give them one, or delete them."
                        .formatted(child.name(), format.describe(row, childKey.columns()), parent.name()));
    }
}
