package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.monitor.NodeTraffic;
import io.shardjdbc.internal.node.KeptStatements;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.session.Spillable;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One node's result set, with the statement and the lease that it needs. It exists first, so that it can free them. */
public final class NodeCursor implements Cursor, Spillable {
    public final Lease lease;
    private final boolean ownsLease;
    private @Nullable Statement statement;
    private @Nullable StatementRelease release;
    private @Nullable ResultSet rows;
    private NodeTraffic.@Nullable Requests tally;
    private boolean streaming;
    private boolean onRow;
    private boolean exhausted;

    /** Set until the query's warnings have been read. */
    private @Nullable ReadWarnings listener;

    private int listenersStatement;

    private interface StatementRelease extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    public NodeCursor(Lease lease, boolean ownsLease) {
        this.lease = lease;
        this.ownsLease = ownsLease;
    }

    Statement own(Statement opened, StatementRun run) {
        return hold(opened, opened::close, run);
    }

    Statement borrow(KeptStatements.KeptStatement kept, StatementRun run) {
        return hold(kept.statement, kept::putBack, run);
    }

    private Statement hold(Statement opened, StatementRelease howToRelease, StatementRun run) {
        statement = opened;
        release = howToRelease;
        if (ReadWarnings.areKeptFor(run)) {
            listener = run.dispatcher.readWarnings;
            listenersStatement = listener.statement();
        }
        return opened;
    }

    void read(ResultSet result, boolean streams, NodeTraffic.Requests countedIn) {
        tally = countedIn;
        rows = result;
        streaming = streams;
    }

    /** Asking MySQL for them is a statement, which would end a stream. */
    @Nullable
    SQLWarning warnings() throws SQLException {
        SQLWarning warnings = Objects.requireNonNull(statement).getWarnings();
        if (listener != null) {
            listener.addAnswered(warnings);
            listener = null;
        }
        return warnings;
    }

    private void reportWarnings() throws SQLException {
        if (listener != null
                && listener.statement() == listenersStatement
                && statement != null
                && !statement.isClosed()) {
            warnings();
        }
    }

    @Override
    public boolean next() throws SQLException {
        try {
            onRow = nextCounted();
            exhausted = !onRow;
            if (exhausted) {
                reportWarnings();
            }
            return onRow;
        } catch (SQLException e) {
            throw lease.failed(e);
        }
    }

    private boolean nextCounted() throws SQLException {
        NodeTraffic.Requests counted = tally;
        boolean timed = counted != null && counted.isItemised();
        long start = timed ? System.nanoTime() : 0;
        boolean found = row().next();
        if (counted != null) {
            counted.read(found ? 1 : 0, timed ? System.nanoTime() - start : 0);
        }
        return found;
    }

    @Override
    public ResultSet row() {
        return Objects.requireNonNull(rows);
    }

    @Override
    public ResultSetMetaData columns() throws SQLException {
        return row().getMetaData();
    }

    /** A stream may be swapped for stored rows at any moment, so nobody else may hold it. */
    @Override
    public @Nullable ResultSet whole() {
        return streaming ? null : rows;
    }

    @Override
    public void spill() throws SQLException {
        if (rows == null || release == null || exhausted) {
            return;
        }
        boolean current = onRow;
        ResultSet stored = StoredRows.copyOf(this, current).resultSet();
        release.close();
        release = null;
        statement = null;
        rows = stored;
        tally = null;
        onRow = current && stored.next();
    }

    @Override
    public void close() throws SQLException {
        StatementRelease open = release;
        release = null;
        boolean unread = !exhausted && tally != null && tally.isItemised();
        exhausted = true;
        try (open) {
            if (rows != null) {
                // The node has sent the rows past a merge's limit too.
                while (unread) {
                    unread = nextCounted();
                }
                rows.close();
                reportWarnings();
            }
        } catch (SQLException e) {
            throw lease.failed(e);
        } finally {
            statement = null;
            if (ownsLease) {
                lease.close();
            }
        }
    }
}
