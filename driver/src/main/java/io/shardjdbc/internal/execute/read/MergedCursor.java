package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.query.SortKeys;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.session.ReadHabits;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Interleaves cursors that are each in order. With no keys, it reads them one after another. No row is copied. */
final class MergedCursor implements Cursor {
    private static final int MANY_ROWS = 500;

    record SortColumn(int column, SortKeys.JavaOrder<?> type, boolean descending, boolean nullsFirst) {}

    private final class Head implements Comparable<Head> {
        final Cursor cursor;
        final int rank;
        final @Nullable Object[] values = new Object[keys.size()];

        Head(Cursor cursor, int rank) {
            this.cursor = cursor;
            this.rank = rank;
        }

        boolean advance() throws SQLException {
            if (!cursor.next()) {
                cursor.close();
                return false;
            }
            for (int i = 0; i < values.length; i++) {
                values[i] = keys.get(i).type().read(cursor.row(), keys.get(i).column());
            }
            return true;
        }

        @Override
        public int compareTo(Head other) {
            for (int i = 0; i < values.length; i++) {
                int order = compare(keys.get(i), values[i], other.values[i]);
                if (order != 0) {
                    return order;
                }
            }
            return Integer.compare(rank, other.rank);
        }
    }

    private final List<Cursor> parts;
    private final List<SortColumn> keys;
    private final Columns columns;
    private final @Nullable ReadHabits habits;
    private final PriorityQueue<Head> waiting = new PriorityQueue<>();
    private @Nullable Head current;
    private boolean started;
    private long given;

    /** {@code habits} is told how many rows there were. */
    MergedCursor(List<Cursor> parts, List<SortColumn> keys, Columns columns, @Nullable ReadHabits habits) {
        this.habits = habits;
        this.parts = parts;
        this.keys = keys;
        this.columns = columns;
    }

    private static int compare(SortColumn key, @Nullable Object first, @Nullable Object second) {
        if (first == null || second == null) {
            return Boolean.compare(second == null, first == null) * (key.nullsFirst() ? 1 : -1);
        }
        return key.descending() ? key.type().compare(second, first) : key.type().compare(first, second);
    }

    /** Sees the first row of a part. */
    interface FirstRow {
        void see(int part, ResultSet row) throws SQLException;
    }

    /** Moves each part to its first row, which {@link #next} otherwise does. */
    void start(FirstRow observer) throws SQLException {
        started = true;
        for (int i = 0; i < parts.size(); i++) {
            Head head = new Head(parts.get(i), i);
            if (head.advance()) {
                observer.see(i, head.cursor.row());
                waiting.add(head);
            }
        }
        if (habits != null) {
            habits.hadFewRowsEverywhere(waiting.size() == parts.size());
        }
    }

    @Override
    public boolean next() throws SQLException {
        if (!started) {
            start((part, row) -> {});
        }
        if (++given == MANY_ROWS && habits != null) {
            habits.hadFewRowsEverywhere(false);
        }
        if (current != null && current.advance()) {
            if (waiting.isEmpty() || current.compareTo(waiting.element()) < 0) {
                return true;
            }
            waiting.add(current);
        }
        current = waiting.poll();
        return current != null;
    }

    @Override
    public ResultSet row() throws SQLException {
        return Objects.requireNonNull(current).cursor.row();
    }

    @Override
    public Columns columns() {
        return columns;
    }

    @Override
    public void close() throws SQLException {
        SQLException first = null;
        for (Cursor part : parts) {
            try {
                part.close();
            } catch (SQLException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
