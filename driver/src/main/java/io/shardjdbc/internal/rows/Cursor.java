package io.shardjdbc.internal.rows;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of an answer, read once from first to last. Not thread-safe. */
public interface Cursor extends AutoCloseable {
    boolean next() throws SQLException;

    /**
     * A result set positioned on the current row, so that the node's driver does the conversions. It may be another
     * object for each row, and may have hidden columns after those of {@link #columns()}.
     */
    ResultSet row() throws SQLException;

    /** The columns that the application sees; their labels and types win over those of {@link #row()}. */
    ResultSetMetaData columns() throws SQLException;

    /** The result set that is the entire answer, if there is one; scrolling and labels are then left to it. */
    default @Nullable ResultSet whole() throws SQLException {
        return null;
    }

    /** A value of the current row, of the class that {@link #columns()} promises even where a UNION widened it. */
    default @Nullable Object object(int column) throws SQLException {
        ResultSet row = row();
        return row == whole() ? row.getObject(column) : DeclaredClass.read(row, columns(), column);
    }

    @Override
    void close() throws SQLException;

    /** A cursor over all of a result set, which it closes. */
    static Cursor of(ResultSet rows) {
        return new WholeCursor(rows);
    }

    /** A cursor over rows in the heap, of plain Java values or {@link Cell}s. They may be wider than the columns. */
    static Cursor of(Columns columns, List<@Nullable Object[]> rows) throws SQLException {
        return of(StoredResultSet.over(columns, RowList.of(rows), 0));
    }
}
