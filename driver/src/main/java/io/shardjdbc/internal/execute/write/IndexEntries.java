package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.EntryWriters;
import io.shardjdbc.internal.catalog.IndexTable;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.write.EntryDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.EntryUse;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.RowChange;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a table's index tables in step with its rows, in the rows' transaction. Their unique keys are what rejects a duplicate. */
public final class IndexEntries {
    /** From this many on, entries are deleted and redirected by lists, for which MySQL may lock more than those. */
    private static final int MANY = 100;

    private final StatementRun run;
    private final Table table;
    private final long writer = EntryWriters.withRow();

    IndexEntries(StatementRun run, Table table) {
        this.run = run;
        this.table = table;
    }

    static List<UniqueKey> keys(Table table) {
        return Each.filter(table.uniqueKeys(), key -> key.indexTable() != null);
    }

    /** The parts that may get the entries of rows whose values are not all known yet. */
    public static Set<Shard> partsFor(UniqueKey key, List<NewRow> rows) {
        return key.indexTable() == null
                ? Set.of()
                : key.index().byPart(rows, row -> knownValues(row, key)).keySet();
    }

    private static List<@Nullable Object> knownValues(NewRow row, UniqueKey key) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Column column : key.columns()) {
            Binding value = row.image[column.position()];
            values.add(value == null ? null : value.value());
        }
        return values;
    }

    /** Removes the entries of values that go. That of a row which only moves stays, so that its lock holds. */
    void remove(List<RowChange> changes) throws SQLException {
        List<RowChange> existing = Each.filter(changes, change -> change.before() != null);
        for (UniqueKey key : keys(table)) {
            if (key.computed() != null) {
                removeComputed(key, existing);
                continue;
            }
            List<List<Binding>> gone = new ArrayList<>();
            List<List<Binding>> moved = new ArrayList<>();
            for (RowChange change : existing) {
                List<Binding> old = RowChange.key(change.before(), key.columns());
                if (old != null && change.changes(key.columns())) {
                    gone.add(old);
                } else if (old != null && change.changes(List.of(table.key()))) {
                    moved.add(RowChange.values(Objects.requireNonNull(change.after()), key.entryColumns(table.key())));
                }
            }
            for (IndexTable index = key.indexTable(); index != null; index = index.next()) {
                for (EntryPage page : EntryPage.of(run, table, key, index, gone)) {
                    delete(page);
                }
            }
            for (EntryPage page : EntryPage.of(run, table, key, key.index(), moved)) {
                redirect(page);
            }
            replaceInNext(key, moved);
        }
    }

    /** An entry that cannot be reached stays, and is spare once its row has gone. */
    private void delete(EntryPage page) throws SQLException {
        Node node = page.part().node();
        SqlSupplier<Boolean> deletion = () -> {
            SqlBatches batches = SqlBatches.ofEntries(run);
            int size = page.entries().size() < MANY ? 1 : page.entries().size();
            for (int from = 0; from < page.entries().size(); from += size) {
                batches.add(node, page.slice(from, from + size).deletion());
            }
            return EntryUse.locking(run, table, batches::send);
        };
        if (page.key().index().takesSpares(table)) {
            run.session.orElseIfDown(node, deletion, down -> false);
        } else if (page.index().equals(page.key().index())) {
            send(node, deletion);
        } else {
            deletion.get();
        }
    }

    private void redirect(EntryPage page) throws SQLException {
        if (page.entries().size() >= MANY && new EntryDialect(run.dialect()).showsOpenWrites()) {
            EntryUse.locking(run, table, () -> update(page.part().node(), page.replacement(writer)));
            return;
        }
        SqlBatches batches = SqlBatches.ofEntries(run);
        List<Column> columns = page.key().columns();
        for (List<Binding> entry : page.entries()) {
            Sql sql = new Sql("UPDATE " + page.part().qualifiedName() + " SET " + run.quote(table.key()) + " = ")
                    .value(entry.get(entry.size() - 1));
            if (page.index().hasWriters()) {
                sql.add(", " + IndexTable.WRITER + " = ").value(Binding.of(writer));
            }
            batches.add(page.part().node(), ColumnSql.one(run, sql.add(" WHERE "), columns, entry));
        }
        if (!send(page.part().node(), () -> EntryUse.locking(run, table, batches::send))
                && run.has(Feature.LOCKS_WITHIN_SNAPSHOT)
                && run.session.repeatsReads()) {
            // The entry is newer than the snapshot on its node, and would go on naming the old shard.
            throw run.session.doom(QueryDialect.concurrentUpdate());
        }
    }

    /** Sends writes that can be repeated. They may find no entry if their row has committed, and that is only prepared. */
    private boolean send(Node node, SqlSupplier<Boolean> writes) throws SQLException {
        if (writes.get()) {
            return true;
        }
        run.session.awaitPrepared(List.of(node));
        return writes.get();
    }

    /** Any change replaces the entry. Without a primary key, one of several identical entries is as good as another. */
    private void removeComputed(UniqueKey key, List<RowChange> changes) throws SQLException {
        List<Column> columns = key.entryColumns(table.key());
        Shard part = key.index().parts().get(0);
        SqlBatches batches = SqlBatches.ofEntries(run);
        for (RowChange change : Each.filter(changes, each -> each.changes(columns))) {
            @Nullable Binding[] before = Objects.requireNonNull(change.before());
            Sql sql = new Sql("DELETE FROM " + part.qualifiedName());
            if (key.entryKey().isEmpty()) {
                String identical = Each.join(
                        columns, " AND ", column -> run.cluster.staging.identical(run.quote(column), column.type()));
                sql.add(
                        run.cluster.staging.oneRowWhere(part.qualifiedName(), identical),
                        RowChange.values(before, columns));
            } else {
                ColumnSql.one(run, sql.add(" WHERE "), key.entryKey(), RowChange.values(before, key.entryKey()));
            }
            batches.add(part.node(), sql);
        }
        batches.send();
    }

    void add(List<RowChange> changes, List<UniqueKey> keys) throws SQLException {
        for (UniqueKey key : keys) {
            List<List<Binding>> entries = newEntries(table, key, changes);
            for (EntryPage page : EntryPage.of(run, table, key, key.index(), entries)) {
                page.insertOverSpares(writer, sql -> insert(page, sql));
            }
            replaceInNext(key, entries);
        }
    }

    static List<List<Binding>> newEntries(Table table, UniqueKey key, List<RowChange> changes) {
        List<Column> columns = key.entryColumns(table.key());
        List<Column> replacing = key.plain() ? key.columns() : columns;
        List<List<Binding>> entries = new ArrayList<>();
        for (RowChange change : changes) {
            @Nullable Binding[] after = change.after();
            if (after != null && change.changes(replacing) && RowChange.key(after, key.entryKey()) != null) {
                entries.add(RowChange.values(after, columns));
            }
        }
        return entries;
    }

    /** The transaction must outlive a duplicate, which may be a spare. */
    private void insert(EntryPage page, Sql sql) throws SQLException {
        SqlSupplier<Long> insert = () -> update(page.part().node(), sql);
        if (page.index().hasWriters() && run.dialect().errorFailsTransaction()) {
            run.session.attempt(insert);
        } else {
            insert.get();
        }
    }

    /** While the index table is being moved, its new parts may or may not have been given the old entry. */
    private void replaceInNext(UniqueKey key, List<List<Binding>> entries) throws SQLException {
        IndexTable next = key.index().next();
        for (EntryPage page : next == null ? List.<EntryPage>of() : EntryPage.of(run, table, key, next, entries)) {
            update(page.part().node(), page.replacement(writer));
        }
    }

    private long update(Node node, Sql sql) throws SQLException {
        try (Lease lease = run.session.lease(node, Access.WRITE, TableBits.NONE)) {
            return NodeSender.update(run, lease, sql.text(), sql.bindings());
        }
    }
}
