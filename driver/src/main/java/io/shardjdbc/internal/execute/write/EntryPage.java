package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.IndexTable;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.write.EntryDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.execute.ColumnSql;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.KeyedRows;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.rows.Binding;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Some entries that belong in one part of an index table, and the statements for them.
 *
 * @param index the key's own, or the one that it is being moved to
 * @param entries each has the values of the key's entry columns, or for a deletion at least those of its key
 */
record EntryPage(
        StatementRun run, Table table, UniqueKey key, IndexTable index, Shard part, List<List<Binding>> entries) {
    /** An entry that is gone each time that it is looked for is one that the column has rounded. */
    private static final int MOST_ATTEMPTS = 10;

    /** In the order for locking. */
    static List<EntryPage> of(
            StatementRun run, Table table, UniqueKey key, IndexTable index, List<List<Binding>> entries) {
        List<EntryPage> pages = new ArrayList<>();
        index.byPart(entries, entry -> entry.stream().map(Binding::value).toList())
                .forEach((part, own) -> ColumnSql.pages(own)
                        .forEach(page -> pages.add(new EntryPage(run, table, key, index, part, page))));
        return pages;
    }

    EntryPage slice(int from, int to) {
        return new EntryPage(run, table, key, index, part, entries.subList(from, to));
    }

    /** For the rows of a table that has the key's columns. */
    Sql condition() {
        return ColumnSql.anyOf(run, new Sql(" WHERE "), key.columns(), entries);
    }

    Sql deletion() throws SQLException {
        String hint = entries.size() == 1 ? "" : KeyedRows.hint(run, key);
        return new Sql(new EntryDialect(run.dialect()).deleteThrough(part.qualifiedName(), hint)).add(condition());
    }

    /** Leaves an entry that has been written since. */
    Sql deletionOf(long writer) throws SQLException {
        return deletion().add(" AND " + IndexTable.WRITER + " = ").value(Binding.of(writer));
    }

    private List<String> columns() {
        List<String> columns = Each.map(key.entryColumns(table.key()), run::quote);
        if (index.hasWriters()) {
            columns.add(IndexTable.WRITER);
        }
        return columns;
    }

    Sql insertion(long writer) throws SQLException {
        Sql sql = new Sql("INSERT INTO " + part.qualifiedName() + " (" + String.join(", ", columns()) + ") VALUES ");
        for (int i = 0; i < entries.size(); i++) {
            List<Binding> values = new ArrayList<>(entries.get(i));
            if (index.hasWriters()) {
                values.add(Binding.of(writer));
            }
            sql.separate(i, ", ").row(values);
        }
        return sql;
    }

    Sql replacement(long writer) throws SQLException {
        return insertion(writer)
                .add(new EntryDialect(run.dialect()).replacingExisting(Each.map(key.columns(), run::quote), columns()));
    }

    /** Inserts the entries, and fails with the database's error only for a key that a row has. Halving finds which are taken. */
    void insertOverSpares(long writer, SqlConsumer<Sql> send) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                send.accept(insertion(writer));
                return;
            } catch (SQLException e) {
                if (!run.cluster.dialect.isDuplicateKey(e) || !index.hasWriters() || table.hasRowSecurity()) {
                    throw e;
                } else if (entries.size() > 1) {
                    slice(0, entries.size() / 2).insertOverSpares(writer, send);
                    slice(entries.size() / 2, entries.size()).insertOverSpares(writer, send);
                    return;
                } else if (attempt == MOST_ATTEMPTS || !new TakenKey(this, writer).free()) {
                    throw e;
                }
            }
        }
    }
}
