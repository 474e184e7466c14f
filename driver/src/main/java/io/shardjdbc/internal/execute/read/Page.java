package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import java.sql.ResultSet;
import java.sql.SQLException;

/** The rows of a cursor that an offset and a limit leave, under the columns that the application expects. */
public final class Page implements Cursor {
    private final Cursor rows;
    private final Columns columns;
    private long toSkip;
    private long left;

    public Page(Cursor rows, Columns columns, long offset, long count) {
        this.rows = rows;
        this.columns = columns;
        this.toSkip = offset;
        this.left = count;
    }

    @Override
    public boolean next() throws SQLException {
        boolean found = left > 0 && rows.next();
        for (; found && toSkip > 0; toSkip--) {
            found = rows.next();
        }
        left = found ? left - 1 : 0;
        if (!found) {
            rows.close();
        }
        return found;
    }

    @Override
    public ResultSet row() throws SQLException {
        return rows.row();
    }

    @Override
    public Columns columns() {
        return columns;
    }

    @Override
    public void close() throws SQLException {
        rows.close();
    }
}
