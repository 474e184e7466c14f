package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.rows.ValueFile;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Feeds some columns of one physical table's rows to statements on any node, in flat memory. */
public record RowTransfer(Databases databases, Shard source, List<Column> columns, List<Column> notNull) {
    private static final int ROWS_PER_INSERT = 500;

    /** Each row of a condition is a branch of an OR, which planners weigh one by one. */
    private static final int ROWS_PER_CONDITION = 50;

    /** The statement for so many rows. */
    private interface Text {
        String of(Shard target, int rows) throws SQLException;
    }

    private interface PageWork {
        void run(Connection connection, Shard target, List<@Nullable Object[]> page) throws SQLException;
    }

    /** The target's columns have the same names. */
    public void insertInto(Shard target) throws SQLException {
        if (target.node() == source.node()) {
            String sql = insert(target) + select(this::quoted);
            databases.access().writing(target.node(), databases.withAllRows(source, c -> {
                Queries.execute(c, sql);
                return true;
            }));
        } else {
            feed(row -> target, ROWS_PER_INSERT, (to, rows) -> insert(to, rows));
        }
    }

    /**
     * Gives each row to its part. The columns must start with the entries' key.
     *
     * @param ending follows the values
     */
    void insertInto(IndexTable index, String ending) throws SQLException {
        if (index.parts().size() == 1 && ending.isEmpty()) {
            insertInto(index.parts().get(0));
        } else {
            feed(row -> partOf(index, row), ROWS_PER_INSERT, (to, rows) -> insert(to, rows) + ending);
        }
    }

    private static Shard partOf(IndexTable index, @Nullable Object[] row) {
        return Objects.requireNonNull(index.partOf(Arrays.asList(row)));
    }

    private String insert(Shard target) throws SQLException {
        return "INSERT INTO " + target.qualifiedName() + " (" + Each.join(columns, ", ", this::quoted) + ") ";
    }

    private String insert(Shard target, int rows) throws SQLException {
        return insert(target) + "VALUES " + repeat("(" + Each.join(columns, ", ", this::placeholder) + ")", rows, ", ");
    }

    /** Deletes the target's rows whose {@code matched} columns equal those of a source row. */
    public void deleteFrom(Shard target, List<Column> matched) throws SQLException {
        delete(row -> target, matched);
    }

    /** Deletes the entries that equal a source row. The columns must start with the entries' key. */
    void deleteFrom(IndexTable index) throws SQLException {
        delete(row -> partOf(index, row), columns);
    }

    private void delete(Function<@Nullable Object[], Shard> targets, List<Column> matched) throws SQLException {
        String one = "(" + Each.join(matched, " AND ", column -> quoted(column) + " = " + placeholder(column)) + ")";
        feed(
                targets,
                ROWS_PER_CONDITION,
                (target, rows) -> "DELETE FROM " + target.qualifiedName() + " WHERE " + repeat(one, rows, " OR "));
    }

    /** Whether each source row is an entry. The columns must start with the entries' key. */
    boolean areAllIn(IndexTable index) throws SQLException {
        String one = Each.join(
                columns,
                " AND ",
                column -> notNull.contains(column)
                        ? quoted(column) + " = " + placeholder(column)
                        : values().identical(quoted(column), column.type()));
        AtomicBoolean all = new AtomicBoolean(true);
        feed(row -> partOf(index, row), ROWS_PER_CONDITION, (connection, part, page) -> {
            String sql = "SELECT COUNT(*) FROM " + part.qualifiedName() + " WHERE " + repeat(one, page.size(), " OR ");
            if (all.get() && values().count(connection, sql, Each.map(columns, Column::type), page) < page.size()) {
                all.set(false);
            }
        });
        return all.get();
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
        feed(row -> target, 1, (to, rows) -> sql);
    }

    private void feed(Function<@Nullable Object[], Shard> targets, int rowsAtOnce, Text text) throws SQLException {
        feed(targets, rowsAtOnce, (connection, target, page) -> write(connection, target, text, page));
    }

    private void feed(Function<@Nullable Object[], Shard> targets, int rowsAtOnce, PageWork work) throws SQLException {
        // The rows rest in files, since source and target may share a connection.
        Map<Shard, ValueFile> files = new LinkedHashMap<>();
        try {
            forEach(row -> files.computeIfAbsent(targets.apply(row), first -> new ValueFile())
                    .add(row));
            for (Map.Entry<Shard, ValueFile> file : files.entrySet()) {
                Shard target = file.getKey();
                databases.access().writing(target.node(), databases.withAllRows(target, c -> {
                    inPages(file.getValue(), rowsAtOnce, page -> work.run(c, target, page));
                    return true;
                }));
            }
        } finally {
            for (ValueFile file : files.values()) {
                file.close();
            }
        }
    }

    /** The consumer gets values in transit, and must not use the source's connection. */
    private void forEach(SqlConsumer<@Nullable Object[]> consumer) throws SQLException {
        StagingDialect values = values();
        String select = select(column -> values.fetch(quoted(column), column.type()));
        Queries.RowReader<Boolean> reader = result -> {
            @Nullable Object[] row = new Object[columns.size()];
            for (int i = 0; i < row.length; i++) {
                row[i] = values.read(result, i + 1, columns.get(i).type());
            }
            consumer.accept(row);
            return false;
        };
        databases
                .access()
                .on(source.node(), databases.withAllRows(source, c -> Queries.anyStreamed(c, select, reader)));
    }

    private static void inPages(ValueFile rows, int size, SqlConsumer<List<@Nullable Object[]>> consumer)
            throws SQLException {
        ValueFile.Reader reader = rows.reader();
        List<@Nullable Object[]> page = new ArrayList<>();
        long left = rows.size();
        for (@Nullable Object[] row = reader.next(); row != null; row = reader.next()) {
            page.add(row);
            if (--left == 0 || page.size() == size) {
                consumer.accept(page);
                page.clear();
            }
        }
    }

    /** In autocommit, a page that meets a deadlock is sent row by row too, which holds no lock while it waits. */
    private void write(Connection connection, Shard target, Text text, List<@Nullable Object[]> page)
            throws SQLException {
        try {
            values().write(connection, text.of(target, page.size()), Each.map(columns, Column::type), page);
        } catch (SQLException e) {
            if (page.size() == 1 || !SqlState.isIn(e, "40") || !connection.getAutoCommit()) {
                throw e;
            }
            for (int i = 0; i < page.size(); i++) {
                write(connection, target, text, page.subList(i, i + 1));
            }
        }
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
