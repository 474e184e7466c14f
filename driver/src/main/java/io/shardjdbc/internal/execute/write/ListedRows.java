package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A page's deletes and inserts as statements that each list many rows, which is several times faster than a batch. */
final class ListedRows {
    /** @param columns the key of a delete, or those that an insert gives */
    private record Target(Shard shard, String verb, List<Column> columns) {}

    private static final String DELETE = "DELETE FROM ";

    private final StatementRun run;
    private final Map<Target, List<List<Binding>>> rows = new LinkedHashMap<>();

    ListedRows(StatementRun run) {
        this.run = run;
    }

    void delete(Shard shard, List<Column> key, List<Binding> values) {
        add(new Target(shard, DELETE, key), values);
    }

    void insert(Shard shard, String verb, List<Column> columns, List<Binding> values) {
        add(new Target(shard, verb, columns), values);
    }

    private void add(Target target, List<Binding> values) {
        rows.computeIfAbsent(target, first -> new ArrayList<>()).add(values);
    }

    /** In the order of the nodes. False if some row was not written. */
    boolean send() throws SQLException {
        List<Target> targets = new ArrayList<>(rows.keySet());
        targets.sort(Comparator.comparingInt(target -> target.shard().node().index()));
        boolean found = true;
        for (Target target : targets) {
            for (List<List<Binding>> page : ColumnSql.pages(rows.getOrDefault(target, List.of()))) {
                Sql sql = statement(target, page);
                try (Lease lease = NodeChoice.take(run, target.shard().node())) {
                    found &= NodeSender.update(run, lease, sql.text(), sql.bindings()) == page.size();
                }
            }
        }
        return found;
    }

    private Sql statement(Target target, List<List<Binding>> page) throws SQLException {
        Sql sql = new Sql(target.verb() + target.shard().qualifiedName());
        if (target.verb().equals(DELETE)) {
            return ColumnSql.anyOf(run, sql.add(" WHERE "), target.columns(), page);
        }
        sql.add(ColumnSql.columnList(run, target.columns()) + " VALUES ");
        for (int i = 0; i < page.size(); i++) {
            sql.separate(i, ", ").row(page.get(i));
        }
        return sql;
    }
}
