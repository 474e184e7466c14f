package io.shardjdbc.internal.transfer.verify;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.RowFormat;
import io.shardjdbc.internal.transfer.bulk.RowPlacer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Looks up the parent of each value that a foreign key's rows have, a page at a time. The database decides what is equal. */
public final class MissingParents {
    private static final int VALUES_AT_ONCE = 2000;

    private final BulkConnections bulk;
    private final Table child;
    private final Table parent;
    private final RowFormat values;
    private final RowFormat parentKey;
    private final List<Shard> parentShards;
    private final Set<String> named = new LinkedHashSet<>();

    public MissingParents(BulkConnections bulk, ForeignKey key, Table child, Table parent) throws SQLException {
        this.bulk = bulk;
        this.child = child;
        this.parent = parent;
        this.values = new RowFormat(bulk.dialect(), child.columns(key.childColumns()));
        this.parentKey = values.with(parent.columns(key.parentColumns()));
        this.parentShards = bulk.shards(parent.layout());
    }

    /** Names the first few values that have none. */
    public List<String> find() throws SQLException {
        List<@Nullable Object[]> page = new ArrayList<>();
        for (Shard shard : bulk.shards(child.layout())) {
            String distinct = "(SELECT DISTINCT %s FROM %s WHERE %s) v"
                    .formatted(
                            values.names(), shard.qualifiedName(), values.each(name -> name + " IS NOT NULL", " AND "));
            values.scan(bulk.scanner(shard.node()), distinct).forEach(row -> {
                page.add(row);
                if (page.size() * row.length >= VALUES_AT_ONCE) {
                    check(page);
                    page.clear();
                }
            });
        }
        check(page);
        return List.copyOf(named);
    }

    private void check(List<@Nullable Object[]> page) throws SQLException {
        if (named.size() >= Findings.MOST_NAMED) {
            return;
        }
        boolean placeable = parent.isSharded() && parent.rule().findsRows() && parentKey.indexOf(parent.key()) >= 0;
        RowPlacer placer = new RowPlacer(parent, parentKey);
        Map<Integer, List<@Nullable Object[]>> byShard =
                placeable ? page.stream().collect(Collectors.groupingBy(placer::indexOf)) : Map.of();
        Set<String> found = new HashSet<>();
        for (Shard shard : parentShards) {
            found.addAll(parentsIn(shard, placeable ? byShard.getOrDefault(shard.index(), List.of()) : page));
        }
        for (@Nullable Object[] row : page) {
            // The parent may spell it otherwise, as in another letter case.
            if (named.size() < Findings.MOST_NAMED
                    && !found.contains(Arrays.deepToString(row))
                    && !Each.any(
                            parentShards,
                            shard -> !parentsIn(shard, List.<@Nullable Object[]>of(row))
                                    .isEmpty())) {
                named.add(values.describe(row, values.columns()));
            }
        }
    }

    private List<String> parentsIn(Shard shard, List<@Nullable Object[]> rows) throws SQLException {
        List<String> found = new ArrayList<>();
        if (rows.isEmpty()) {
            return found;
        }
        StagingDialect staging = StagingDialect.of(bulk.dialect());
        List<ColumnType> types = Each.map(parentKey.columns(), Column::type);
        String one = "(" + Each.join(types, ", ", staging::placeholder) + ")";
        String from = "%s WHERE (%s) IN (%s)"
                .formatted(shard.qualifiedName(), parentKey.names(), Each.join(rows, ", ", row -> one));
        parentKey
                .scan(
                        bulk.connection(shard.node()),
                        from,
                        rows.stream().flatMap(row -> types.stream()).toList(),
                        rows.stream().flatMap(Arrays::stream).toList())
                .forEach(row -> found.add(Arrays.deepToString(row)));
        return found;
    }
}
