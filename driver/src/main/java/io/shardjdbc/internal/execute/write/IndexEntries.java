package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps a table's index tables in step with its rows. Their unique keys are what rejects a duplicate. */
record IndexEntries(StatementRun run, Table table) {
    private static final int PER_INSERT = 1000;

    private List<UniqueKey> keys() {
        return table.uniqueKeys().stream()
                .filter(key -> key.indexTable() != null)
                .toList();
    }

    /** Removes the entries of values that go. That of a row which only moves stays, so that its lock holds. */
    void remove(List<RowChange> changes) throws SQLException {
        for (UniqueKey key : keys()) {
            SqlBatches batches = SqlBatches.ofEntries(run);
            for (RowChange change : changes) {
                if (key.computed() != null) {
                    removeComputed(key, change, batches);
                    continue;
                }
                List<Binding> old = RowChange.key(change.before(), key.columns());
                @Nullable Binding[] after = change.after();
                Sql sql = null;
                if (change.changes(key.columns())) {
                    sql = new Sql("DELETE FROM " + Lookups.indexTable(run, key));
                } else if (after != null && change.changes(List.of(table.key()))) {
                    sql = new Sql("UPDATE " + Lookups.indexTable(run, key) + " SET " + run.quote(table.key()) + " = ")
                            .value(RowChange.values(after, List.of(table.key())).get(0));
                }
                if (old != null && sql != null) {
                    batches.add(run.defaultNode(), ColumnSql.one(run, sql.add(" WHERE "), key.columns(), old));
                }
            }
            batches.send();
        }
    }

    /** Any change replaces the entry. Without a primary key, one of several identical entries is as good as another. */
    private void removeComputed(UniqueKey key, RowChange change, SqlBatches batches) throws SQLException {
        List<Column> columns = key.entryColumns(table.key());
        @Nullable Binding[] before = change.before();
        if (before == null || !change.changes(columns)) {
            return;
        }
        String entries = Lookups.indexTable(run, key);
        Sql sql = new Sql("DELETE FROM " + entries);
        if (key.entryKey().isEmpty()) {
            String identical = Each.join(
                    columns, " AND ", column -> run.cluster.staging.identical(run.quote(column), column.type()));
            sql.add(run.cluster.staging.oneRowWhere(entries, identical), RowChange.values(before, columns));
        } else {
            ColumnSql.one(run, sql.add(" WHERE "), key.entryKey(), RowChange.values(before, key.entryKey()));
        }
        batches.add(run.defaultNode(), sql);
    }

    void add(List<RowChange> changes) throws SQLException {
        for (UniqueKey key : keys()) {
            List<Column> columns = key.entryColumns(table.key());
            List<Column> replacing = key.plain() ? key.columns() : columns;
            List<List<Binding>> entries = new ArrayList<>();
            for (RowChange change : changes) {
                @Nullable Binding[] after = change.after();
                if (after != null && change.changes(replacing) && RowChange.key(after, key.entryKey()) != null) {
                    entries.add(RowChange.values(after, columns));
                }
            }
            for (int from = 0; from < entries.size(); from += PER_INSERT) {
                insert(key, columns, entries.subList(from, Math.min(entries.size(), from + PER_INSERT)));
            }
        }
    }

    private void insert(UniqueKey key, List<Column> columns, List<List<Binding>> entries) throws SQLException {
        Sql sql = new Sql(
                "INSERT INTO " + Lookups.indexTable(run, key) + ColumnSql.columnList(run, columns) + " VALUES ");
        for (int i = 0; i < entries.size(); i++) {
            sql.separate(i, ", ").row(entries.get(i));
        }
        try (Lease lease = run.session.lease(run.defaultNode(), Access.WRITE, TableBits.NONE)) {
            NodeSender.update(run, lease, sql.text(), sql.bindings());
        }
    }
}
