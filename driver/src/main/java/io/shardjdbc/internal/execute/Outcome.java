package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** What an execution gave: rows or a count, perhaps with more results after it. Only open rows hold a connection. */
public final class Outcome implements AutoCloseable {
    private static final long[] NO_COUNTS = {};

    private @Nullable Cursor rows;
    private long updateCount;
    private long[] batchCounts = NO_COUNTS;
    private @Nullable StoredRows keys;
    private @Nullable SQLWarning warnings;
    private @Nullable Deque<Outcome> following;

    private Outcome(@Nullable Cursor rows, long updateCount) {
        this.rows = rows;
        this.updateCount = updateCount;
    }

    public static Outcome of(Cursor rows) {
        return new Outcome(rows, -1);
    }

    public static Outcome count(long count) {
        return new Outcome(null, count);
    }

    public static Outcome batch(long[] counts) {
        Outcome outcome = count(-1);
        outcome.batchCounts = counts;
        return outcome;
    }

    public Outcome withKeys(@Nullable StoredRows generated) {
        keys = generated;
        return this;
    }

    public Outcome withWarnings(@Nullable SQLWarning raised) {
        warnings = raised;
        return this;
    }

    public Outcome withRows(Cursor replacement) {
        rows = replacement;
        return this;
    }

    /** With its rows read off their connection, since a commit would end a result that a node is still sending. */
    public Outcome stored() throws SQLException {
        try (Cursor open = rows) {
            return open == null ? this : withRows(StoredRows.copyOf(open).cursor());
        }
    }

    public void append(Outcome next) {
        if (following == null) {
            following = new ArrayDeque<>();
        }
        following.add(next);
        if (next.following != null) {
            following.addAll(next.following);
        }
        if (warnings == null) {
            warnings = next.warnings;
        } else if (next.warnings != null) {
            warnings.setNextWarning(next.warnings);
        }
    }

    public @Nullable Cursor rows() {
        return rows;
    }

    /** -1 with rows, and after the last result. */
    public long updateCount() {
        return updateCount;
    }

    /** Moves to the next result, leaving the current rows to whoever took them. True if it is rows. */
    public boolean nextResult() {
        Outcome next = following == null ? null : following.poll();
        rows = next == null ? null : next.rows;
        updateCount = next == null ? -1 : next.updateCount;
        return rows != null;
    }

    public long[] batchCounts() {
        return batchCounts;
    }

    public @Nullable Cursor generatedKeys() throws SQLException {
        return keys == null ? null : keys.cursor();
    }

    public @Nullable SQLWarning warnings() {
        return warnings;
    }

    @Override
    public void close() throws SQLException {
        do {
            if (rows != null) {
                rows.close();
            }
            nextResult();
        } while (rows != null || updateCount >= 0);
        if (keys != null) {
            keys.close();
        }
    }
}
