package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.rows.ValueFile;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Feeds some columns of one physical table's rows to statements on any node, in flat memory. */
public record RowTransfer(Databases databases, Shard source, List<Column> columns, List<Column> notNull) {
    private static final int ROWS_PER_INSERT = 500;

    /** Each row of a DELETE is a branch of an OR, which planners weigh one by one. */
    private static final int ROWS_PER_DELETE = 50;

    /** The target's columns have the same names. */
    public void insertInto(Shard target) throws SQLException {
        String head = "INSERT INTO " + target.qualifiedName() + " (" + Each.join(columns, ", ", this::quoted) + ") ";
        if (target.node() == source.node()) {
            String sql = head + select(this::quoted);
            databases.access().writing(target.node(), databases.withAllRows(source, c -> {
                Queries.execute(c, sql);
                return true;
            }));
            return;
        }
        String row = "(" + Each.join(columns, ", ", this::placeholder) + ")";
        feed(target, ROWS_PER_INSERT, rows -> head + "VALUES " + repeat(row, rows, ", "));
    }

    /** Deletes the target's rows whose {@code matched} columns equal those of a source row. */
    public void deleteFrom(Shard target, List<Column> matched) throws SQLException {
        String head = "DELETE FROM " + target.qualifiedName() + " WHERE ";
        String row = "(" + Each.join(matched, " AND ", column -> quoted(column) + " = " + placeholder(column)) + ")";
        feed(target, ROWS_PER_DELETE, rows -> head + repeat(row, rows, " OR "));
    }

    /** The last {@code keyLength} columns find the target's row, and the others are assigned. */
    public void update(Shard target, int keyLength) throws SQLException {
        int assigned = columns.size() - keyLength;
        Each.Fallible<Column, String, SQLException> equality = column -> quoted(column) + " = " + placeholder(column);
        String sql = "UPDATE %s SET %s WHERE %s"
                .formatted(
                        target.qualifiedName(),
                        Each.join(columns.subList(0, assigned), ", ", equality),
                        Each.join(columns.subList(assigned, columns.size()), " AND ", equality));
        feed(target, 1, rows -> sql);
    }

    private void feed(Shard target, int rowsAtOnce, IntFunction<String> statement) throws SQLException {
        String select = select(column -> values().fetch(quoted(column), column.type()));
        // The rows rest in a file, since source and target may share a connection.
        try (ValueFile rows = new ValueFile()) {
            NodeAccess access = databases.access();
            access.on(source.node(), databases.withAllRows(source, c -> read(c, select, rows)));
            access.writing(target.node(), databases.withAllRows(target, c -> write(c, rows, rowsAtOnce, statement)));
        }
    }

    private boolean read(Connection connection, String select, ValueFile rows) throws SQLException {
        StagingDialect values = values();
        return Queries.anyStreamed(connection, select, result -> {
            @Nullable Object[] row = new Object[columns.size()];
            for (int i = 0; i < row.length; i++) {
                row[i] = values.read(result, i + 1, columns.get(i).type());
            }
            rows.add(row);
            return false;
        });
    }

    private boolean write(Connection connection, ValueFile rows, int rowsAtOnce, IntFunction<String> statement)
            throws SQLException {
        ValueFile.Reader reader = rows.reader();
        List<@Nullable Object[]> batch = new ArrayList<>();
        long left = rows.size();
        for (@Nullable Object[] row = reader.next(); row != null; row = reader.next()) {
            batch.add(row);
            if (--left == 0 || batch.size() == rowsAtOnce) {
                values().write(connection, statement.apply(batch.size()), Each.map(columns, Column::type), batch);
                batch.clear();
            }
        }
        return true;
    }

    private String select(Each.Fallible<Column, String, SQLException> item) throws SQLException {
        String where = Each.join(notNull, " AND ", column -> quoted(column) + " IS NOT NULL");
        return "SELECT " + Each.join(columns, ", ", item) + " FROM " + source.qualifiedName()
                + (where.isEmpty() ? "" : " WHERE " + where);
    }

    private StagingDialect values() {
        return StagingDialect.of(databases.layout().dialect());
    }

    private String placeholder(Column column) {
        return values().placeholder(column.type());
    }

    private String quoted(Column column) {
        return databases.layout().syntax().quote(column.name());
    }

    private static String repeat(String text, int times, String separator) {
        return String.join(separator, Collections.nCopies(times, text));
    }
}
