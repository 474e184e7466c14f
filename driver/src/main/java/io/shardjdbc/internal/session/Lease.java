package io.shardjdbc.internal.session;

import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Presence;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The use of a session's connection to one node. Take and close leases on the session's thread; leases of different
 * nodes may {@link #run} on different threads at once.
 */
public final class Lease implements AutoCloseable {
    private final SessionState session;
    private final ConnectionSlot slot;
    private final Link link;
    private final Access access;
    private @Nullable Spillable stream;
    private @Nullable SQLException judged;
    private boolean boundsItself;
    private boolean streamsLocks;
    private boolean closed;

    Lease(SessionState session, ConnectionSlot slot, Link link, Access access) {
        this.session = session;
        this.slot = slot;
        this.link = link;
        this.access = access;
        slot.leases++;
        session.watchdog.connections.watchIfSeveral(slot, session.transactions.deadlocks);
    }

    /** Notes that the lease is for tables' rows, as opposed to the catalog or the value of an expression. */
    Lease forRows() throws SQLException {
        Branch branch = slot.branch;
        if (branch != null) {
            branch.noteUsesRows();
        }
        return this;
    }

    public Node node() {
        return slot.node;
    }

    /** The node driver's own connection. Leave its autocommit, isolation and other settings as they are. */
    public Connection connection() {
        return link.connection();
    }

    boolean isOn(Branch branch) {
        return slot.equals(branch.slot);
    }

    public Link link() {
        return link;
    }

    /** Frees the connection and brings it into the session's state and transaction. Cheap when it is there. */
    void ready() throws SQLException {
        slot.spill();
        session.requireUsable();
        if (!link.equals(slot.link())) {
            throw new SQLException("The connection to " + link.pool() + " has been lost.", "08003");
        }
        try {
            session.bringIn(slot, link, access);
        } catch (SQLException e) {
            throw failed(e);
        }
    }

    /**
     * Announces that the next {@link #run} leaves rows on the connection. They are spilled before anything else uses
     * it, unless this lease has been closed by then.
     */
    public void streaming(Spillable result) {
        stream = result;
    }

    /**
     * The text to send for the next {@link #run}, which must be one UPDATE or DELETE that the node's driver adds
     * nothing to. Where its waits for locks need a bound, the text may carry that, and so save two round trips.
     */
    public String withBoundedWaits(String sql) {
        Branch branch = slot.branch;
        String bounded = branch == null ? null : branch.withBoundedWaits(sql, access);
        boundsItself = bounded != null;
        return bounded == null ? sql : bounded;
    }

    /** Executes a statement of this connection, so that cancellation and the rules for errors apply to it. */
    public <T extends @Nullable Object> T run(Statement statement, SqlSupplier<T> execution) throws SQLException {
        Presence presence = statement instanceof CallableStatement ? link.presence() : null;
        if (presence != null) {
            presence.setInDoubt(true);
        }
        return execute(statement, execution, true);
    }

    /** Runs a statement that has no parameters, and whose answer does not matter. */
    public void execute(String sql) throws SQLException {
        try (Statement statement = connection().createStatement()) {
            run(statement, () -> statement.execute(sql));
        }
    }

    /** @param active whether this counts as the transaction's work, after which its isolation cannot change */
    <T extends @Nullable Object> T execute(@Nullable Statement statement, SqlSupplier<T> execution, boolean active)
            throws SQLException {
        ready();
        Branch branch = slot.branch;
        Spillable result = stream;
        boolean bounded = boundsItself;
        stream = null;
        boundsItself = false;
        T value;
        try {
            if (branch != null && active) {
                branch.beforeWork(access, bounded);
            }
            if (result != null) {
                boolean needsTransaction = branch == null && session.dialect.streamsOnlyInTransaction();
                // The application's own write must commit when it returns, not when its rows have been read.
                slot.stream(
                        this, result, needsTransaction && (!access.locks() || slot.role == ConnectionSlot.Role.HELPER));
            }
            if (statement != null) {
                slot.starting(statement, session.watchdog.statement());
            }
            session.watchdog.check();
            value = watched(execution, result != null && (access.locks() || (branch != null && branch.readsLock())));
        } catch (SQLException e) {
            slot.endStream();
            throw failed(e);
        } finally {
            if (result == null) {
                slot.finished();
            }
            noteAutoCommit();
        }
        SQLException deadlock = branch == null ? null : slot.activity.takeVerdict();
        if (deadlock != null) {
            // The wait ended by itself, or the statement does not fail when it is stopped.
            throw session.failures.rolledBack(deadlock);
        }
        if (branch != null && active) {
            branch.afterWork(access);
        }
        if (access != Access.WRITE) {
            // An interrupted SLEEP() returns a row instead of an error.
            session.watchdog.check();
        }
        return value;
    }

    /** @param locksAsItStreams whether the statement may still wait for locks while its rows are being read */
    private <T extends @Nullable Object> T watched(SqlSupplier<T> execution, boolean locksAsItStreams)
            throws SQLException {
        int silence = session.watchdog.silenceMillis();
        streamsLocks = false;
        slot.activity.begin();
        try {
            T value = silence == 0 ? execution.get() : link.within(silence, execution);
            streamsLocks = locksAsItStreams;
            return value;
        } finally {
            if (!streamsLocks) {
                slot.activity.end();
            }
        }
    }

    private void noteAutoCommit() {
        if (access == Access.WRITE && slot.branch == null) {
            slot.node.wrote();
        }
    }

    /** Applies the rules for errors to one met outside {@link #run}, and returns what to throw instead. */
    public SQLException failed(SQLException e) {
        if (!e.equals(judged) && !closed && link.equals(slot.link())) {
            SQLException verdict = session.failures.judge(slot, link, e);
            judged = verdict;
            return verdict;
        }
        return e;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            if (streamsLocks) {
                slot.activity.end();
            }
            noteAutoCommit();
            slot.leaseClosed(this);
        }
    }
}
