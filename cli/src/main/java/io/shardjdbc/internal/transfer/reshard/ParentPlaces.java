package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Places the rows of a table under a {@code parent} rule, by where the copies of their parents are. */
final class ParentPlaces {
    private final BulkConnections bulk;
    private final TableMove child;
    private final RowCopier parent;
    private final RowFormat childKey;
    private final RowFormat parentKey;

    ParentPlaces(BulkConnections bulk, TableMove child, RowCopier parent) throws SQLException {
        this.bulk = bulk;
        this.child = child;
        this.parent = parent;
        String name = Objects.requireNonNull(child.parentRule()).column();
        Column column = parent.move.to.configuredColumn(name);
        if (column == null || parent.move.read.indexOf(column) < 0) {
            throw Errors.configuration("The rule of %s names the column %s, which %s does not store."
                    .formatted(child.name(), name, parent.move.name()));
        }
        childKey = child.read.with(List.of(child.to.key()));
        parentKey = child.read.with(List.of(column));
    }

    /** For each row the number of its shard, or {@link Rule#NO_SHARD}. */
    List<Integer> of(List<@Nullable Object[]> rows) throws SQLException {
        List<@Nullable Object[]> keys = child.read.project(rows, childKey);
        Map<String, @Nullable Object[]> distinct = new HashMap<>();
        keys.stream().filter(key -> key[0] != null).forEach(key -> distinct.put(Checkpoints.encode(key), key));
        Map<String, Integer> found = new HashMap<>();
        for (List<@Nullable Object[]> some : RowFilter.inPortions(List.copyOf(distinct.values()))) {
            found.putAll(find(some));
        }
        for (Map.Entry<String, @Nullable Object[]> key : distinct.entrySet()) {
            if (!found.containsKey(key.getKey())) {
                // The parent may spell it otherwise, as in another letter case.
                find(List.<@Nullable Object[]>of(key.getValue()))
                        .values()
                        .forEach(shard -> found.put(key.getKey(), shard));
            }
        }
        return Each.map(
                keys,
                key -> key[0] == null ? Rule.NO_SHARD : found.getOrDefault(Checkpoints.encode(key), Rule.NO_SHARD));
    }

    private Map<String, Integer> find(List<@Nullable Object[]> keys) throws SQLException {
        Map<String, Integer> found = new HashMap<>();
        RowFilter filter = RowFilter.matching(parentKey, keys);
        for (Map.Entry<Shard, Shard> shard : parent.shards.withRows().entrySet()) {
            filter.scan(bulk.connection(shard.getKey().node()), parentKey, shard.getValue(), "")
                    .forEach(key ->
                            found.put(Checkpoints.encode(key), shard.getKey().index()));
        }
        return found;
    }

    /** The identities of the children that are not in the shard to which their parent has just been written. */
    List<@Nullable Object[]> strays(Map<Shard, List<@Nullable Object[]>> parents, NewShards children)
            throws SQLException {
        List<@Nullable Object[]> strays = new ArrayList<>();
        for (Map.Entry<Shard, Shard> shard : children.withRows().entrySet()) {
            List<@Nullable Object[]> elsewhere = new ArrayList<>();
            parents.forEach((place, rows) ->
                    elsewhere.addAll(place.index() == shard.getKey().index() ? List.of() : rows));
            for (List<@Nullable Object[]> keys : RowFilter.inPortions(parent.move.read.project(elsewhere, parentKey))) {
                strays.addAll(RowFilter.matching(childKey, keys)
                        .list(bulk.connection(shard.getKey().node()), child.identity, shard.getValue(), ""));
            }
        }
        return strays;
    }

    SQLException orphan(@Nullable Object[] row) {
        return Errors.noShard(
                "The rows of %s with %s have no parent in %s, and so no shard. Give them one, or delete them."
                        .formatted(child.name(), child.read.describe(row, childKey.columns()), parent.move.name()));
    }
}
