package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rows.Forwarders.Receives;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Scrolls over a {@link RowList}. Rows are numbered from 1, including those that were gone before it was filled. */
abstract class StoredResultSet extends StoredGetters {
    private static final Forwarder FORWARDER = Forwarders.load(Forwarder.class);

    private final Columns columns;
    private final RowList rows;
    private final long gone;
    private final long last;
    private long position;
    private @Nullable Object @Nullable [] row;
    private @Nullable ColumnFinder labels;
    private boolean closed;

    interface Forwarder {
        StoredResultSet create(Columns columns, RowList rows, long gone) throws SQLException;
    }

    StoredResultSet(Columns columns, RowList rows, long gone) {
        this.columns = columns;
        this.rows = rows;
        this.gone = gone;
        this.last = gone + rows.size();
        this.position = gone;
    }

    static ResultSet over(Columns columns, RowList rows, long gone) throws SQLException {
        return FORWARDER.create(columns, rows, gone);
    }

    @Override
    @Nullable
    Object stored(int column) throws SQLException {
        if (row == null) {
            throw Errors.of("The result set is not on a row", "24000", 0);
        }
        Columns.checkIndex(column, columns.getColumnCount());
        return row[column - 1];
    }

    private boolean moveTo(long target) throws SQLException {
        if (gone > 0 && target <= gone) {
            throw Errors.of("Cannot go back in a forward-only result. Ask for TYPE_SCROLL_INSENSITIVE.", "24000", 0);
        }
        position = Math.max(0, Math.min(target, last + 1));
        row = position > 0 && position <= last ? rows.get(position - gone - 1) : null;
        return row != null;
    }

    @Override
    public int findColumn(String label) throws SQLException {
        if (labels == null) {
            labels = new ColumnFinder(columns);
        }
        int column = labels.find(label);
        if (column == ColumnFinder.ABSENT) {
            throw Errors.of("The result has no column labelled " + label, "42S22", 0);
        }
        return column;
    }

    @Override
    public boolean next() throws SQLException {
        return moveTo(position + 1);
    }

    @Override
    public boolean previous() throws SQLException {
        return moveTo(position - 1);
    }

    @Override
    public boolean first() throws SQLException {
        return moveTo(1);
    }

    @Override
    public boolean last() throws SQLException {
        return moveTo(last);
    }

    @Override
    public void beforeFirst() throws SQLException {
        moveTo(0);
    }

    @Override
    public void afterLast() throws SQLException {
        moveTo(last + 1);
    }

    @Override
    public boolean absolute(int number) throws SQLException {
        return moveTo(number < 0 ? last + 1 + number : number);
    }

    @Override
    public boolean relative(int count) throws SQLException {
        return moveTo(position + count);
    }

    @Override
    public int getRow() {
        return row == null ? 0 : (int) position;
    }

    @Override
    public boolean isBeforeFirst() {
        return last > 0 && position == 0;
    }

    @Override
    public boolean isAfterLast() {
        return last > 0 && position > last;
    }

    @Override
    public boolean isFirst() {
        return row != null && position == 1;
    }

    @Override
    public boolean isLast() {
        return row != null && position == last;
    }

    @Override
    public ResultSetMetaData getMetaData() {
        return columns;
    }

    /** A copy has no statement and no warnings, fetches nothing, and none of its rows changes. */
    @Receives({"getStatement", "(get|clear)Warnings", "getFetchSize", "setFetch.*", "row(Updated|Inserted|Deleted)"})
    final @Nullable Object nothing(Invocation call) {
        return ZEROS.get(call.method().getReturnType());
    }

    @Override
    public int getType() {
        return TYPE_SCROLL_INSENSITIVE;
    }

    @Override
    public int getConcurrency() {
        return CONCUR_READ_ONLY;
    }

    @Override
    public int getHoldability() {
        return HOLD_CURSORS_OVER_COMMIT;
    }

    @Override
    public int getFetchDirection() {
        return FETCH_FORWARD;
    }

    @Override
    public boolean isClosed() {
        return closed;
    }

    @Override
    public void close() throws SQLException {
        closed = true;
        row = null;
        rows.close();
    }
}
