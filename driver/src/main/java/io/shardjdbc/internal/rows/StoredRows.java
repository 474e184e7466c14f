package io.shardjdbc.internal.rows;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows detached from any connection, whose getters answer as the node's driver did. They are kept in memory, and past a
 * few megabytes in a private temporary file.
 */
public final class StoredRows implements AutoCloseable {
    private static final int FORMAT_VERSION = 1;

    private final Columns columns;
    private final ValueFile rows;

    private StoredRows(Columns columns, ValueFile rows) {
        this.columns = columns;
        this.rows = rows;
    }

    /** Reads the rows after the current one, and leaves the result set open. */
    public static StoredRows copyOf(ResultSet remainingRows) throws SQLException {
        return copyOf(Cursor.of(remainingRows), false);
    }

    /** Reads the rows after the current one, without hidden columns, and leaves the cursor open. */
    public static StoredRows copyOf(Cursor cursor) throws SQLException {
        return copyOf(cursor, false);
    }

    /** As {@link #copyOf(Cursor)}, starting with the row that the cursor is on if {@code withCurrent}. */
    public static StoredRows copyOf(Cursor cursor, boolean withCurrent) throws SQLException {
        Columns columns = Columns.copyOf(cursor.columns());
        ValueFile rows = new ValueFile();
        try {
            for (boolean onRow = withCurrent || cursor.next(); onRow; onRow = cursor.next()) {
                rows.add(currentRow(cursor, columns.getColumnCount()));
            }
        } catch (SQLException | RuntimeException e) {
            rows.close();
            throw e;
        }
        return new StoredRows(columns, rows);
    }

    /** Rows of plain Java values or {@link Cell}s. */
    public static StoredRows of(Columns columns, List<? extends List<? extends @Nullable Object>> values)
            throws SQLException {
        ValueFile rows = new ValueFile();
        for (List<? extends @Nullable Object> row : values) {
            rows.add(row.toArray());
        }
        return new StoredRows(columns, rows);
    }

    /** Takes over a file whose rows are plain Java values or {@link Cell}s. */
    public static StoredRows of(Columns columns, ValueFile rows) {
        return new StoredRows(columns, rows);
    }

    /** The first {@code count} columns of the row that a cursor is on, as {@link Cell#read} gives them. */
    public static @Nullable Object[] currentRow(Cursor cursor, int count) throws SQLException {
        @Nullable Object[] row = new Object[count];
        for (int i = 1; i <= count; i++) {
            row[i - 1] = Cell.read(cursor, i);
        }
        return row;
    }

    public Columns columns() {
        return columns;
    }

    /** The number of rows. */
    public long size() {
        return rows.size();
    }

    /** A cursor before the first row. Closing it frees the file. */
    public Cursor cursor() throws SQLException {
        return Cursor.of(resultSet());
    }

    /** A scrollable result set before the first row. Closing it frees the file. */
    public ResultSet resultSet() throws SQLException {
        return resultSetAfter(0);
    }

    /** These rows as the end of a longer result, whose first {@code gone} rows count but cannot be returned to. */
    public ResultSet resultSetAfter(long gone) throws SQLException {
        return StoredResultSet.over(columns, rows.reader(), gone);
    }

    /** The columns and rows in a versioned format. Time values hold for the JVM time zone in which they were read. */
    public byte[] toBytes() throws SQLException {
        ValueWriter out = new ValueWriter().number(FORMAT_VERSION).number(columns.getColumnCount());
        columns.list().forEach(column -> write(column, out));
        rows.writeTo(out);
        return out.toBytes();
    }

    public static StoredRows fromBytes(byte[] bytes) throws SQLException {
        try {
            ValueReader in = new ValueReader(bytes);
            long version = in.number();
            if (version != FORMAT_VERSION) {
                throw new IllegalArgumentException("format version " + version + " is unknown to this release");
            }
            List<ResultColumn> columns = new ArrayList<>();
            for (long left = in.number(); left > 0; left--) {
                columns.add(readColumn(in));
            }
            return new StoredRows(Columns.of(columns), ValueFile.readFrom(in));
        } catch (RuntimeException e) {
            throw ValueFile.damaged(e);
        }
    }

    @Override
    public void close() throws SQLException {
        rows.close();
    }

    private static void write(ResultColumn column, ValueWriter out) {
        ResultColumn.Origin origin = column.origin();
        ResultColumn.Type type = column.type();
        out.value(column.label());
        out.value(origin.catalog()).value(origin.schema()).value(origin.table()).value(origin.column());
        out.number(type.jdbcType()).value(type.name()).value(type.className());
        out.number(type.precision()).number(type.scale()).number(type.displaySize());
        out.number(column.nullable()).number(column.traits());
    }

    private static ResultColumn readColumn(ValueReader in) {
        return new ResultColumn(
                name(in),
                new ResultColumn.Origin(name(in), name(in), name(in), name(in)),
                new ResultColumn.Type(
                        (int) in.number(), name(in), name(in), (int) in.number(), (int) in.number(), (int) in.number()),
                (int) in.number(),
                (int) in.number());
    }

    private static String name(ValueReader in) {
        return in.value() instanceof String name ? name : "";
    }
}
