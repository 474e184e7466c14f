package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.ForwardingCursor;
import io.shardjdbc.internal.rows.StoredRows;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A query's rows, counted as the application reads them, in case FOUND_ROWS() follows. */
final class CountingCursor extends ForwardingCursor {
    private final Diagnostics owner;
    private final boolean streams;
    private long size = Diagnostics.UNKNOWN;
    private boolean copied;

    CountingCursor(Diagnostics owner, Cursor rows, boolean streams) {
        super(rows);
        this.owner = owner;
        this.streams = streams;
    }

    @Override
    protected void atEnd() {
        size = seen;
    }

    /** The number of rows, of a cursor that is open. It stays on its row. */
    long size(NodeDriver driver) throws SQLException {
        if (size != Diagnostics.UNKNOWN) {
            return size;
        }
        ResultSet whole = rows.whole();
        if (whole != null
                && (whole.getType() != ResultSet.TYPE_FORWARD_ONLY || (!streams && driver.scrollsAnyResult()))) {
            size = sizeByScrolling(whole);
            return size;
        }
        boolean onRow = seen > 0;
        try (Cursor source = rows) {
            StoredRows rest = StoredRows.copyOf(source, onRow);
            size = rest.size() + (onRow ? seen - 1 : 0);
            rows = rest.cursor();
            copied = true;
        }
        if (onRow) {
            rows.next();
        }
        return size;
    }

    private static long sizeByScrolling(ResultSet whole) throws SQLException {
        boolean afterLast = whole.isAfterLast();
        int at = whole.getRow();
        int last = whole.last() ? whole.getRow() : 0;
        whole.absolute(afterLast ? last + 1 : at);
        return last;
    }

    /** Counts the rows that were not read only if they are in the heap, since closing must stay quick. */
    private long sizeAtClose() throws SQLException {
        ResultSet whole = size != Diagnostics.UNKNOWN || streams ? null : rows.whole();
        if (whole == null || whole.isClosed()) {
            return size;
        } else if (whole.isAfterLast()) {
            return sizeByScrolling(whole);
        }
        long count = whole.getRow();
        while (whole.next()) {
            count++;
        }
        return count;
    }

    @Override
    public @Nullable ResultSet whole() throws SQLException {
        return copied ? null : rows.whole();
    }

    @Override
    public void close() throws SQLException {
        long found = Diagnostics.UNKNOWN;
        try {
            found = owner.isCounting(this) ? sizeAtClose() : found;
        } catch (SQLException ignored) {
            // The connection is gone, which is no reason for closing to fail. FOUND_ROWS() is refused.
        } finally {
            owner.closed(this, found);
            rows.close();
        }
    }
}
