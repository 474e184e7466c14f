package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Share-locks rows by the values of a unique key, where a lock falls on whatever is scanned. Given a list of values,
 * MySQL may scan a whole index, and locks a gap for each value that belongs to another shard. So each value has a query
 * of its own on its own shard, and a node gets its queries as one union.
 */
record ParentLocks(StatementRun run, Table table, UniqueKey unique, List<Column> columns) {
    /** Returns the values that it could not find a row for, or could not route. */
    List<List<Binding>> lock(List<List<Binding>> values) throws SQLException {
        Map<Integer, @Nullable Object> shardKeys = new HashMap<>();
        if (unique.indexTable() != null) {
            Sql entries = new Sql();
            for (int i = 0; i < values.size(); i++) {
                String list = i + ", " + ColumnSql.fetchList(run, List.of(table.key()));
                List<Binding> value = values.get(i);
                List<Binding> own = Each.map(unique.columns(), column -> value.get(columns.indexOf(column)));
                add(entries, list, Lookups.indexTable(run, unique), unique.columns(), own);
            }
            read(
                    run.defaultNode(),
                    entries,
                    row -> shardKeys.put(
                            row.getInt(1),
                            run.cluster.staging.read(row, 2, table.key().type())));
        } else if (table.isSharded() && columns.contains(table.key())) {
            values.forEach(
                    value -> shardKeys.put(shardKeys.size(), KeyValues.of(value.get(columns.indexOf(table.key())))));
        }
        Map<Node, Sql> queries = new TreeMap<>(Comparator.comparingInt(Node::index));
        for (int i = 0; i < values.size(); i++) {
            Shard shard = shardOf(shardKeys.get(i));
            if (shard != null) {
                Sql union = queries.computeIfAbsent(shard.node(), first -> new Sql());
                add(union, String.valueOf(i), shard.qualifiedName(), columns, values.get(i));
            }
        }
        Set<Integer> found = new HashSet<>();
        for (Map.Entry<Node, Sql> query : queries.entrySet()) {
            read(query.getKey(), query.getValue(), row -> found.add(row.getInt(1)));
        }
        return IntStream.range(0, values.size())
                .filter(i -> !found.contains(i))
                .mapToObj(values::get)
                .toList();
    }

    private @Nullable Shard shardOf(@Nullable Object key) throws SQLException {
        if (!table.isSharded()) {
            return table.copies().get(0);
        }
        ShardSet shards = new Locator(run, Lookups.Trust.HINT).pruner(table).equalTo(key);
        return shards.only() >= 0 && run.cluster.catalog().existing(table, shards, run.session).length == 1
                ? table.shard(shards.only())
                : null;
    }

    private void add(Sql union, String list, String name, List<Column> key, List<Binding> value) {
        union.separate(union.length(), " UNION ALL ").add("(SELECT " + list + " FROM " + name + " WHERE ");
        ColumnSql.one(run, union, key, value).add(run.cluster.dialect.shareLock() + ")");
    }

    private void read(Node node, Sql query, Queries.RowAction action) throws SQLException {
        try (Lease lease = run.session.lease(node, Access.LOCK)) {
            NodeSender.query(run, lease, query, false, rows -> {
                while (rows.next()) {
                    action.accept(rows);
                }
                return true;
            });
        }
    }
}
