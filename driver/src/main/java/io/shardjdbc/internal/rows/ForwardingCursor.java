package io.shardjdbc.internal.rows;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Passes another cursor's rows on one by one, counts them, and notices their end. */
public abstract class ForwardingCursor implements Cursor {
    protected Cursor rows;
    protected long seen;

    protected ForwardingCursor(Cursor rows) {
        this.rows = rows;
    }

    /** Called whenever {@link #next} finds no row. */
    protected abstract void atEnd();

    @Override
    public final boolean next() throws SQLException {
        boolean found = rows.next();
        if (found) {
            seen++;
        } else {
            atEnd();
        }
        return found;
    }

    @Override
    public final ResultSet row() throws SQLException {
        return rows.row();
    }

    @Override
    public final ResultSetMetaData columns() throws SQLException {
        return rows.columns();
    }

    @Override
    public final @Nullable Object object(int column) throws SQLException {
        return rows.object(column);
    }
}
