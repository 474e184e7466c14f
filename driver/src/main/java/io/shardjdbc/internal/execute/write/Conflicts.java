package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyedRows;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.locate.Pruner;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.rules.ShardSet;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds and locks the stored rows that share a unique key with new ones. */
record Conflicts(StatementRun run, Insertion plan, Table table, Locator locator) {
    /** A key's columns, and the values of it that the new rows have. */
    private record Wanted(List<Column> columns, List<List<Binding>> values) {}

    Conflicts(StatementRun run, Insertion plan) throws SQLException {
        this(run, plan, plan.target().table(), new Locator(run, Lookups.Trust.HINT));
    }

    /**
     * The rows with all their columns.
     *
     * @param hopeful looks before it locks: on MySQL, two who lock the same absent key deadlock when both insert it
     */
    FetchedRows lock(List<NewRow> rows, boolean hopeful) throws SQLException {
        boolean looksFirst = hopeful && !run.has(Feature.LOCKS_WITHIN_SNAPSHOT);
        List<Wanted> wanted = new ArrayList<>();
        List<ShardSet> shards = new ArrayList<>();
        int entries = 0;
        for (UniqueKey key : table.uniqueKeys()) {
            if (key.computed() != null) {
                List<@Nullable Binding[]> stored = new Collisions(run, table, key, key.computed()).with(rows);
                wanted.add(new Wanted(key.entryKey(), Each.map(stored, row -> RowChange.values(row, key.entryKey()))));
                for (@Nullable Binding[] row : stored) {
                    Binding shardKey = Objects.requireNonNull(row[table.key().position()]);
                    shards.add(locator.pruner(table).holding(shardKey.value()));
                }
                entries += stored.size();
                continue;
            }
            Wanted values = wanted(rows, key.columns());
            wanted.add(values);
            if (key.indexTable() != null) {
                List<ShardSet> known = lookUp(key, values, hopeful);
                shards.addAll(known);
                entries += known.size();
            } else if (table.isSharded() && !values.values().isEmpty()) {
                rows.forEach(row -> shards.add(ShardSet.of(row.shard)));
            }
        }
        if (!plan.matchedBy().isEmpty()
                && wanted.stream().noneMatch(each -> each.columns().equals(plan.matchedBy()))) {
            wanted.add(wanted(rows, plan.matchedBy()));
            shards.add(ShardSet.all());
        }
        wanted.removeIf(each -> each.values().isEmpty());
        FetchedRows found =
                new FetchedRows(table.columns().stream().map(Column::type).toList());
        for (Shard shard : wanted.isEmpty() ? List.<Shard>of() : places(Pruner.union(shards))) {
            Sql condition = new Sql(" FROM " + shard.qualifiedName() + " WHERE ");
            for (int i = 0; i < wanted.size(); i++) {
                ColumnSql.anyOf(
                        run,
                        condition.separate(i, " OR "),
                        wanted.get(i).columns(),
                        wanted.get(i).values());
            }
            lock(
                    shard.node(),
                    condition,
                    looksFirst && entries == 0,
                    result -> found.read(run, result, shard.index(), Long.MAX_VALUE));
        }
        return found;
    }

    private static Wanted wanted(List<NewRow> rows, List<Column> columns) {
        List<List<Binding>> values = rows.stream()
                .map(row -> RowChange.key(row.image, columns))
                .filter(Objects::nonNull)
                .toList();
        return new Wanted(columns, values);
    }

    private void lock(Node node, Sql condition, boolean looksFirst, SqlFunction<ResultSet, Boolean> reader)
            throws SQLException {
        Sql look = new Sql("SELECT 1").add(condition).add(run.cluster.dialect.limit(1));
        Sql lock = new Sql("SELECT " + ColumnSql.fetchList(run, table.columns()))
                .add(condition)
                .add(run.cluster.dialect.updateLock());
        if (!looksFirst || new LatestRows(run).on(node, lease -> NodeSender.finds(run, lease, look))) {
            try (Lease lease = run.session.lease(node, Access.LOCK)) {
                NodeSender.query(run, lease, lock, false, reader);
            }
        }
    }

    /** The shards of each entry that there is. */
    private List<ShardSet> lookUp(UniqueKey key, Wanted wanted, boolean hopeful) throws SQLException {
        if (wanted.values().isEmpty()) {
            return List.of();
        }
        KeyedRows rows = KeyedRows.of(run, table, key, wanted.values(), locator.pruner(table));
        List<ShardSet> entries = rows.lockRows(run.cluster.dialect.updateLock());
        return entries != null && hopeful ? entries : rows.lockEntries(run.cluster.dialect.updateLock());
    }

    private List<Shard> places(ShardSet shards) throws SQLException {
        int[] numbers = table.isSharded() ? run.cluster.catalog().existing(table, shards, run.session) : new int[] {0};
        return IntStream.of(numbers)
                .mapToObj(table::shard)
                .sorted(Comparator.comparingInt(shard -> shard.node().index()))
                .toList();
    }
}
