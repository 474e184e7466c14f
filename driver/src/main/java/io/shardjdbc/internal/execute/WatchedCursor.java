package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ForwardingCursor;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Rows that tell once when the application is done with them: at their end, or when they are closed. */
final class WatchedCursor extends ForwardingCursor {
    private @Nullable Runnable whenDone;

    WatchedCursor(Cursor rows, Runnable whenDone) {
        super(rows);
        this.whenDone = whenDone;
    }

    @Override
    public void close() throws SQLException {
        try {
            atEnd();
        } finally {
            rows.close();
        }
    }

    @Override
    protected void atEnd() {
        Runnable action = whenDone;
        whenDone = null;
        if (action != null) {
            action.run();
        }
    }
}
