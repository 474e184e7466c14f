package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.rows.Cursor;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Rows that tell once when the application is done with them: at their end, or when they are closed. */
final class WatchedCursor implements Cursor {
    private final Cursor rows;
    private @Nullable Runnable whenDone;

    WatchedCursor(Cursor rows, Runnable whenDone) {
        this.rows = rows;
        this.whenDone = whenDone;
    }

    @Override
    public boolean next() throws SQLException {
        boolean found = rows.next();
        if (!found) {
            done();
        }
        return found;
    }

    @Override
    public ResultSet row() throws SQLException {
        return rows.row();
    }

    @Override
    public ResultSetMetaData columns() throws SQLException {
        return rows.columns();
    }

    @Override
    public @Nullable Object object(int column) throws SQLException {
        return rows.object(column);
    }

    @Override
    public void close() throws SQLException {
        try (rows) {
            done();
        }
    }

    private void done() {
        Runnable action = whenDone;
        whenDone = null;
        if (action != null) {
            action.run();
        }
    }
}
