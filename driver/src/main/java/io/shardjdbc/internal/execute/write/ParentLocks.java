package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.write.ParentLockDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.LatestRows;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyValues;
import io.shardjdbc.internal.locate.KeyedRows;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.locate.Pruner;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.rules.ShardSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Share-locks rows by the values of a unique key, with one request for each node, and takes no other lock: none on an
 * entry, which is only a hint here, and none on a shard that a value does not belong to.
 *
 * @param columns include those of the key
 */
record ParentLocks(StatementRun run, Table table, UniqueKey unique, List<Column> columns) {
    /** The values of the columns, and their {@link KnownParents#sameness}. */
    record Wanted(List<Binding> values, List<Object> sameness) {}

    /** Returns the values that it could not find a row for, or could not route. */
    List<Wanted> lock(List<Wanted> values) throws SQLException {
        Map<Node, Map<Shard, List<Wanted>>> byNode = new TreeMap<>(Comparator.comparingInt(Node::index));
        Map<List<Object>, Object> shardKeys = unique.indexTable() == null ? Map.of() : lookUp(values);
        int keyAt = table.isSharded() ? columns.indexOf(table.key()) : -1;
        Pruner pruner = table.isSharded() ? new Locator(run, Lookups.Trust.NONE).pruner(table) : null;
        for (Wanted value : values) {
            Object shardKey = keyAt >= 0
                    ? KeyValues.of(value.values.get(keyAt))
                    : shardKeys.get(sameness(unique.columns(), ofKey(value)));
            Shard shard = pruner == null
                    ? table.shard(0)
                    : only(shardKey == null ? ShardSet.all() : pruner.holding(shardKey));
            if (shard != null) {
                byNode.computeIfAbsent(shard.node(), first -> new LinkedHashMap<>())
                        .computeIfAbsent(shard, first -> new ArrayList<>())
                        .add(value);
            }
        }
        Set<List<Object>> found = new HashSet<>();
        for (Map.Entry<Node, Map<Shard, List<Wanted>>> node : byNode.entrySet()) {
            try (Lease lease = run.session.lease(node.getKey(), Access.LOCK)) {
                found.addAll(lock(lease, node.getValue()));
            }
        }
        return Each.filter(values, value -> !found.contains(value.sameness));
    }

    /** The sameness of those found. */
    private List<List<Object>> lock(Lease lease, Map<Shard, List<Wanted>> byShard) throws SQLException {
        List<List<Object>> all = new ArrayList<>();
        byShard.values().forEach(wanted -> all.addAll(Each.map(wanted, Wanted::sameness)));
        // No value has two rows, unless other tables inherit from this one.
        if (!table.layout().isLocal() && count(lease, byShard) == all.size()) {
            return all;
        }
        List<List<Object>> found = new ArrayList<>();
        for (Sql query : queries(ColumnSql.fetchList(run, columns), byShard)) {
            read(lease, query, columns).forEach(row -> found.add(sameness(columns, row)));
        }
        return found;
    }

    private int count(Lease lease, Map<Shard, List<Wanted>> byShard) throws SQLException {
        int all = 0;
        for (Sql query : queries("1", byShard)) {
            all += NodeSender.query(run, lease, query, false, result -> {
                int rows = 0;
                while (result.next()) {
                    rows++;
                }
                return rows;
            });
        }
        return all;
    }

    private List<Binding> ofKey(Wanted value) {
        return Each.map(unique.columns(), column -> value.values.get(columns.indexOf(column)));
    }

    private List<Object> sameness(List<Column> of, List<Binding> values) {
        return KnownParents.sameness(run, of, values);
    }

    /** The shard keys that the latest entries have. A part that is down gives none. */
    private Map<List<Object>, Object> lookUp(List<Wanted> values) throws SQLException {
        List<Column> entry = unique.entryColumns(table.key());
        Map<List<Object>, Object> shardKeys = new HashMap<>();
        Map<Shard, List<List<Binding>>> byPart = unique.index()
                .byPart(Each.map(values, this::ofKey), key -> KnownParents.stored(run, unique.columns(), key));
        for (Map.Entry<Shard, List<List<Binding>>> part : byPart.entrySet()) {
            Node node = part.getKey().node();
            SqlSupplier<List<List<Binding>>> read = () -> {
                Sql query = select(
                        ColumnSql.fetchList(run, entry), part.getKey().qualifiedName() + KeyedRows.hint(run, unique));
                ColumnSql.anyOf(run, query, unique.columns(), part.getValue());
                return new LatestRows(run).on(node, lease -> read(lease, query, entry));
            };
            for (List<Binding> row : run.session.orElseIfDown(node, read, down -> List.of())) {
                shardKeys.put(sameness(unique.columns(), row), KeyValues.of(row.get(row.size() - 1)));
            }
        }
        return shardKeys;
    }

    private @Nullable Shard only(ShardSet shards) throws SQLException {
        return shards.only() >= 0 && run.cluster.catalog().existing(table, shards, run.session).length == 1
                ? table.shard(shards.only())
                : null;
    }

    private List<Sql> queries(String selectList, Map<Shard, List<Wanted>> byShard) throws SQLException {
        List<Sql> queries = new ArrayList<>();
        for (Map.Entry<Shard, List<Wanted>> shard : byShard.entrySet()) {
            queries.addAll(queries(selectList, shard.getKey().qualifiedName(), shard.getValue()));
        }
        QueryDialect.Cast term = new ParentLockDialect(run.dialect()).inUnion();
        if (term == null || queries.size() == 1) {
            return queries;
        }
        Sql union = new Sql();
        for (Sql query : queries) {
            union.separate(union.length(), " UNION ALL ")
                    .add(term.before())
                    .add(query)
                    .add(term.after());
        }
        return List.of(union);
    }

    /** Given a list of values, MySQL may scan and lock a whole index, so there each value is looked for by itself. */
    private List<Sql> queries(String selectList, String shard, List<Wanted> wanted) {
        ParentLockDialect locks = new ParentLockDialect(run.dialect());
        List<List<Object>> keys = Each.map(wanted, Wanted::sameness);
        if (keys.size() > 1
                && locks.takesIntegers(unique.primary())
                && !Each.any(keys, key -> Each.any(key, value -> !(value instanceof Long)))
                && !Each.any(columns, column -> column.type().kind() != ColumnType.Kind.INTEGER)) {
            ParentLockDialect.ListQuery query =
                    locks.byIntegers(selectList, shard, Each.map(columns, run::quote), keys);
            return List.of(new Sql().add(query.sql(), Each.map(query.parameters(), Binding::of)));
        }
        QueryDialect dialect = run.cluster.dialect;
        List<List<Binding>> values = Each.map(wanted, Wanted::values);
        return Each.map(
                dialect.locksWhatItScans() ? Each.map(values, List::of) : List.of(values),
                some -> ColumnSql.anyOf(run, select(selectList, shard), columns, some)
                        .add(dialect.shareLock()));
    }

    private static Sql select(String list, String from) {
        return new Sql("SELECT " + list + " FROM " + from + " WHERE ");
    }

    private List<List<Binding>> read(Lease lease, Sql query, List<Column> list) throws SQLException {
        return NodeSender.query(run, lease, query, false, result -> {
            List<List<Binding>> rows = new ArrayList<>();
            while (result.next()) {
                List<Binding> row = new ArrayList<>(list.size());
                for (Column column : list) {
                    row.add(run.inTransit(
                            column.type(), run.cluster.staging.read(result, row.size() + 1, column.type())));
                }
                rows.add(row);
            }
            return rows;
        });
    }
}
