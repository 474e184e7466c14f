package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.Forwarders.Receives;
import io.shardjdbc.internal.rows.SelfWrapper;
import io.shardjdbc.internal.rows.StoredRows;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Moves a result set over a {@link Cursor}. Going forward it only counts rows. Anything more is left to a scroller: the
 * node's own result set if that is the whole answer and can scroll, else a copy of the rows that are left.
 */
abstract class ResultNavigation extends SelfWrapper implements ResultSet {
    final LogicalConnection connection;
    private final int type;
    private Cursor cursor;
    private @Nullable ResultSet scroller;
    private RowPosition place = RowPosition.BEFORE;
    private long rowsSeen;

    private enum RowPosition {
        BEFORE,
        /** The cursor is on the first row, which the application has yet to ask for. */
        PEEKED,
        ON_ROW,
        AFTER,
        CLOSED
    }

    ResultNavigation(LogicalConnection connection, Cursor cursor, int type) throws SQLException {
        this.connection = connection;
        this.cursor = cursor;
        this.type = type;
        if (type != TYPE_FORWARD_ONLY) {
            scroller();
        }
    }

    final Cursor cursor() throws SQLException {
        if (isClosed()) {
            throw connection.misuse(Misuse.CLOSED_RESULT, "The result set is closed");
        }
        return cursor;
    }

    /** The result set that holds the current row. */
    final ResultSet row() throws SQLException {
        Cursor open = cursor();
        // Before its first row an updatable result may be on the insert row.
        if (place == RowPosition.ON_ROW || scroller != null || (place == RowPosition.BEFORE && open.whole() != null)) {
            return open.row();
        }
        throw connection.misuse(Misuse.NOT_ON_ROW, "The result set is not on a row; call next() first");
    }

    /** Copies the rows that are left, which frees the nodes' connections. */
    final ResultSet store() throws SQLException {
        return connection.gate().call(() -> {
            boolean withCurrent = place == RowPosition.ON_ROW || place == RowPosition.PEEKED;
            try (Cursor source = cursor) {
                StoredRows rows = StoredRows.copyOf(source, withCurrent);
                ResultSet stored = rows.resultSetAfter(place == RowPosition.ON_ROW ? rowsSeen - 1 : rowsSeen);
                if (place == RowPosition.ON_ROW || place == RowPosition.AFTER) {
                    stored.next();
                }
                cursor = Cursor.of(stored);
                scroller = stored;
                return stored;
            }
        });
    }

    /** Makes the rows independent of the statement's next result. */
    final void keep() throws SQLException {
        if (scroller == null) {
            store();
        }
    }

    @Override
    public boolean next() throws SQLException {
        Cursor open = cursor();
        if (scroller != null) {
            return scroller.next();
        }
        boolean found = place == RowPosition.PEEKED || (place != RowPosition.AFTER && advance(open));
        place = found ? RowPosition.ON_ROW : RowPosition.AFTER;
        if (found) {
            rowsSeen++;
        }
        return found;
    }

    private boolean advance(Cursor open) throws SQLException {
        connection.gate().enter();
        try {
            return open.next();
        } catch (RuntimeException e) {
            throw SessionGate.unexpected(e);
        } finally {
            connection.gate().leave();
        }
    }

    private ResultSet scroller() throws SQLException {
        ResultSet whole = cursor().whole();
        if (scroller == null
                && whole != null
                && (whole.getType() != TYPE_FORWARD_ONLY || connection.driver().scrollsAnyResult())) {
            if (place == RowPosition.PEEKED) {
                whole.beforeFirst();
            }
            scroller = whole;
        }
        return scroller != null ? scroller : store();
    }

    @Receives({"previous", "first", "last", "absolute", "relative", "beforeFirst", "afterLast"})
    final ResultSet scrolled() throws SQLException {
        if (type == TYPE_FORWARD_ONLY && !connection.driver().skipsAhead()) {
            throw connection.misuse(
                    Misuse.FORWARD_ONLY, "The result set is forward-only. Ask for TYPE_SCROLL_INSENSITIVE.");
        }
        return scroller();
    }

    @Override
    public boolean isBeforeFirst() throws SQLException {
        Cursor open = cursor();
        if (scroller != null) {
            return scroller.isBeforeFirst();
        }
        // Applications ask this to learn whether there are rows, which must not cost a copy of them all.
        if (place == RowPosition.BEFORE) {
            place = advance(open) ? RowPosition.PEEKED : RowPosition.AFTER;
        }
        return place == RowPosition.PEEKED;
    }

    @Override
    public boolean isAfterLast() throws SQLException {
        cursor();
        return scroller != null ? scroller.isAfterLast() : place == RowPosition.AFTER && rowsSeen > 0;
    }

    @Override
    public boolean isFirst() throws SQLException {
        return getRow() == 1;
    }

    @Override
    public boolean isLast() throws SQLException {
        ResultSet whole = cursor().whole();
        return getRow() > 0 && (whole != null ? whole : scroller()).isLast();
    }

    @Override
    public int getRow() throws SQLException {
        cursor();
        if (scroller != null) {
            return scroller.getRow();
        }
        return place == RowPosition.ON_ROW ? (int) rowsSeen : 0;
    }

    @Override
    public int getType() throws SQLException {
        cursor();
        return type;
    }

    @Override
    public final boolean isClosed() {
        return place == RowPosition.CLOSED || connection.isClosed();
    }

    /** Closes the cursor; false if it was closed already. */
    final boolean release() throws SQLException {
        connection.gate().enter();
        try {
            if (place == RowPosition.CLOSED) {
                return false;
            }
            place = RowPosition.CLOSED;
            cursor.close();
            return true;
        } catch (RuntimeException e) {
            throw SessionGate.unexpected(e);
        } finally {
            connection.gate().leave();
        }
    }
}
