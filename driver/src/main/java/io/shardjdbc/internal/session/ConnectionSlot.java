package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.deadlock.ConnectionActivity;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's place for one physical connection to one node. It is filled while a lease, a transaction or a pin needs
 * it. One thread uses it at a time, but any may cancel its statement or abort it.
 */
final class ConnectionSlot {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionSlot.class);

    private static final int THAW_MILLIS = 15_000;

    enum Role {
        PRIMARY,
        REPLICA,
        HELPER
    }

    final Node node;
    final Role role;
    final ConnectionActivity activity = new ConnectionActivity();
    int leases;

    /** The session has left state on the connection that no other session may inherit, and that no other has. */
    boolean pinned;

    /** This node's part of the session's transaction, if it has one. */
    @Nullable
    Branch branch;

    /** Whether a statement is about to begin its own snapshot here, so that no branch must be. */
    boolean awaitsSnapshot;

    /** Whether the statement can do without this node, where its transaction had done nothing before. */
    boolean dispensable;

    /** Whether that branch has asked for a lock or a write. */
    boolean holdsLocks;

    /** The {@link TableBits} of the tables that it may have written, and of those that it moved a row out of. */
    long written;

    long moved;

    private final AtomicReference<@Nullable Link> link = new AtomicReference<>();
    private final Runnable onEmptied;
    private @Nullable Lease streamer;
    private @Nullable Spillable stream;
    private boolean streamHoldsTransaction;
    private boolean unfit;

    /** Whether the connection is in one statement's snapshot, and whether only a streaming result still needs that. */
    private boolean frozen;

    private boolean thawsAfterStream;
    private volatile @Nullable Statement running;
    private long runningFor;

    ConnectionSlot(Node node, Role role, Runnable onEmptied) {
        this.node = node;
        this.role = role;
        this.onEmptied = onEmptied;
    }

    @Nullable
    Link link() {
        return link.get();
    }

    void fill(Link borrowed) {
        unfit = false;
        thawsAfterStream = false;
        link.set(borrowed);
    }

    /** Notes that the transaction has no branch here any more. */
    void branchEnded() {
        branch = null;
        holdsLocks = false;
        written = TableBits.NONE;
        moved = TableBits.NONE;
        releaseIfUnused();
    }

    void releaseIfUnused() {
        if (leases == 0 && branch == null && !pinned) {
            empty(unfit || frozen ? Link::discard : Link::release);
        }
    }

    /** Ends the connection, and with it whatever it has not committed or prepared. */
    void discard() {
        stream = null;
        streamer = null;
        streamHoldsTransaction = false;
        finished();
        empty(Link::discard);
    }

    void abort() {
        empty(Link::abort);
    }

    private void empty(Consumer<Link> how) {
        Link held = link.getAndSet(null);
        if (held != null) {
            frozen = false;
            how.accept(held);
            onEmptied.run();
        }
    }

    /** Notes that the lease's statement will keep the connection busy after it returns. */
    void stream(Lease lease, Spillable result, boolean needsTransaction) throws SQLException {
        streamer = lease;
        stream = result;
        Link held = link();
        if (needsTransaction && !frozen && held != null) {
            held.setAutoCommit(false);
            streamHoldsTransaction = true;
        }
    }

    /** Frees the connection from a result that is streaming on it. */
    void spill() throws SQLException {
        Spillable result = stream;
        if (result != null) {
            stream = null;
            try {
                result.spill();
            } finally {
                endStream();
            }
        }
    }

    /** As {@link #spill}, for a caller that is about to undo what the result came from. */
    void spillQuietly() {
        SqlAction.attempt(this::spill, LOG, "An open result on node " + node + " could not be kept");
    }

    void leaseClosed(Lease lease) {
        if (lease.equals(streamer)) {
            endStream();
        }
        leases--;
        releaseIfUnused();
    }

    /** Notes that the connection is free again. */
    void endStream() {
        stream = null;
        streamer = null;
        finished();
        Link held = link();
        if (streamHoldsTransaction && held != null) {
            streamHoldsTransaction = false;
            try {
                held.setAutoCommit(true);
            } catch (SQLException e) {
                LOG.debug("Could not end a streaming read on node {}", node, e);
                unfit = true;
            }
        }
        if (thawsAfterStream) {
            thawWhenIdle();
        }
    }

    boolean isFrozen() {
        return frozen;
    }

    void freeze() {
        frozen = true;
    }

    /** Ends the statement's snapshot, if the connection is in one. */
    void thaw() throws SQLException {
        Link held = link();
        if (frozen && held != null) {
            Queries.execute(held.connection(), "ROLLBACK");
            frozen = false;
        }
    }

    /** Empties the slot at once, and has another thread end the snapshot, so that the statement need not wait. */
    void thawAndRelease(Executor workers) {
        empty(held -> {
            try {
                workers.execute(() -> thawAndRelease(held));
            } catch (RejectedExecutionException closing) {
                held.discard();
            }
        });
    }

    private void thawAndRelease(Link held) {
        try {
            held.setNetworkTimeout(THAW_MILLIS);
            Queries.execute(held.connection(), "ROLLBACK");
        } catch (SQLException e) {
            LOG.debug("Could not end a snapshot on node {}", node, e);
            held.discard();
            return;
        }
        held.release();
    }

    void thawWhenIdle() {
        thawsAfterStream = frozen && stream != null;
        try {
            if (!thawsAfterStream) {
                thaw();
            }
        } catch (SQLException e) {
            LOG.debug("Could not end a snapshot on node {}", node, e);
            discard();
        }
    }

    synchronized void starting(Statement statement, long logicalStatement) {
        runningFor = logicalStatement;
        running = statement;
    }

    /** Waits for a cancel that is under way, which would otherwise hit whatever the connection does next, if it has one still. */
    void finished() {
        if (link() == null) {
            running = null;
            return;
        }
        synchronized (this) {
            running = null;
        }
    }

    /** A hint: {@link #cancel} decides. */
    boolean isRunning() {
        return running != null;
    }

    /** Returns whether the slot was running a part of that logical statement. */
    synchronized boolean cancel(long logicalStatement) {
        Statement statement = running;
        if (statement == null || runningFor != logicalStatement) {
            return false;
        }
        try {
            statement.cancel();
        } catch (SQLException | RuntimeException e) {
            // Connector/J throws the latter once the connection has been aborted.
            LOG.debug("Could not cancel a statement on node {}", node, e);
        }
        return true;
    }
}
