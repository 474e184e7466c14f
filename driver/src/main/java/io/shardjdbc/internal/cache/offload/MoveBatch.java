package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.session.Session;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Moves the values of a few rows of one shard in one transaction. Nothing that a reader sees of them changes. */
record MoveBatch(
        Offload offload,
        Session session,
        Table table,
        Shard shard,
        List<Column> columns,
        List<Column> key,
        boolean back) {
    private static final int ATTEMPTS = 10;

    /** Takes rows that start with a key in transit, and returns how many of them it changed. */
    int move(List<@Nullable Object[]> keys) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            session.begin(0);
            try {
                Objects.requireNonNullElse(offload.table(table.name()), table).requireWritable();
                return session.atomically(() -> moveLocked(keys));
            } catch (SQLException e) {
                // Class 40: the application's transaction and ours locked rows in opposite orders, and ours gave way.
                if (attempt == ATTEMPTS || !SqlState.isIn(e, "40")) {
                    throw e;
                }
            } finally {
                session.end();
            }
        }
    }

    private int moveLocked(List<@Nullable Object[]> keys) throws SQLException {
        List<@Nullable Object[]> rows = lock(keys);
        BitSet changed = new BitSet();
        for (int c = 0; c < columns.size(); c++) {
            Column column = columns.get(c);
            List<@Nullable Object[]> moved = new ArrayList<>();
            List<byte @Nullable []> contents = newContents(column, rows, key.size() + c);
            for (int r = 0; r < rows.size(); r++) {
                if (contents.get(r) != null) {
                    rows.get(r)[key.size() + c] = contents.get(r);
                    moved.add(rows.get(r));
                    changed.set(r);
                }
            }
            for (Shard copy : table.isBroadcast() ? table.copies() : List.of(shard)) {
                update(copy, column, moved, key.size() + c);
            }
        }
        return changed.cardinality();
    }

    /** For each row, what its column must hold instead, or null to leave it. */
    private List<byte @Nullable []> newContents(Column column, List<@Nullable Object[]> rows, int at)
            throws SQLException {
        ValueReferences references = offload.durable().references;
        ColumnType type = column.type();
        List<@Nullable Object[]> values = new ArrayList<>();
        ValueLoader loader = new ValueLoader(
                offload.durable(), offload.dialect, session, List.of(new OffloadedColumn(0, table, column)), false);
        for (@Nullable Object[] row : rows) {
            byte[] content = (byte[]) row[at];
            boolean misplaced =
                    content != null && content.length > 0 && back == (references.idIn(content, type) != null);
            @Nullable Object[] value = {misplaced ? content : null};
            loader.add(value);
            values.add(value);
        }
        loader.load();
        List<byte @Nullable []> contents = new ArrayList<>();
        for (@Nullable Object[] value : values) {
            byte[] content = (byte[]) value[0];
            if (content == null || back) {
                contents.add(references.idIn(content, type) == null ? content : null);
            } else {
                contents.add(offload.add(session, table, column, content));
            }
        }
        return contents;
    }

    /** Each row is its key in transit, then the content of each column. */
    private List<@Nullable Object[]> lock(List<@Nullable Object[]> keys) throws SQLException {
        StringJoiner items = new StringJoiner(", ");
        key.forEach(column -> items.add(offload.staging.fetch(offload.quote(column), column.type())));
        columns.forEach(column -> items.add(offload.quote(column)));
        String wanted = String.join(" OR ", Collections.nCopies(keys.size(), oneRow()));
        String sql = "SELECT " + items + " FROM " + shard.quotedName() + " WHERE " + wanted + " FOR UPDATE";
        return session.writing(shard.node(), connection -> {
            try (PreparedStatement query = connection.prepareStatement(sql)) {
                for (int r = 0; r < keys.size(); r++) {
                    bindKey(query, 1 + r * key.size(), keys.get(r));
                }
                try (ResultSet found = query.executeQuery()) {
                    List<@Nullable Object[]> rows = new ArrayList<>();
                    while (found.next()) {
                        rows.add(read(found));
                    }
                    return rows;
                }
            }
        });
    }

    private @Nullable Object[] read(ResultSet found) throws SQLException {
        @Nullable Object[] row = new Object[key.size() + columns.size()];
        for (int i = 0; i < row.length; i++) {
            row[i] = i < key.size()
                    ? offload.staging.read(found, i + 1, key.get(i).type())
                    : Contents.read(found, i + 1, columns.get(i - key.size()).type());
        }
        return row;
    }

    private void update(Shard copy, Column column, List<@Nullable Object[]> rows, int at) throws SQLException {
        StringJoiner assignments = new StringJoiner(", ").add(offload.quote(column) + " = ?");
        // Assigning a column keeps ON UPDATE CURRENT_TIMESTAMP from doing so.
        table.columns().stream()
                .filter(other -> other.onUpdateSql() != null)
                .forEach(other -> assignments.add(offload.quote(other) + " = " + offload.quote(other)));
        String sql = "UPDATE " + copy.quotedName() + " SET " + assignments + " WHERE " + oneRow();
        session.writing(copy.node(), connection -> {
            try (PreparedStatement update = connection.prepareStatement(sql)) {
                for (@Nullable Object[] row : rows) {
                    offload.dialect.bind(update, 1, column.type(), (byte[]) Objects.requireNonNull(row[at]));
                    bindKey(update, 2, row);
                    update.addBatch();
                }
                return update.executeBatch();
            }
        });
    }

    private String oneRow() {
        String equalities = Each.join(
                key, " AND ", column -> offload.quote(column) + " = " + offload.staging.placeholder(column.type()));
        return "(" + equalities + ")";
    }

    private void bindKey(PreparedStatement statement, int first, @Nullable Object[] row) throws SQLException {
        for (int i = 0; i < key.size(); i++) {
            offload.staging.bind(statement, first + i, key.get(i).type(), row[i]);
        }
    }
}
