package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.LandingCommits;
import io.shardjdbc.internal.commit.OwedCommits;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.dialect.transaction.SnapshotDialect;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives a session's reads one state of the cluster: that of the {@link TransactionSnapshot} under REPEATABLE READ, and
 * otherwise a {@link StatementSnapshot} for each statement that sends more than one query.
 */
public final class Snapshots {
    /** A statement is tried so often even if that outlasts the patience. */
    private static final int LEAST_ATTEMPTS = 5;

    /** What the work has read so far is not of one state. */
    static final class StartAgain extends SQLException {
        private static final long serialVersionUID = 1;
    }

    private final SessionState session;
    private final TransactionControl control;
    private @Nullable StatementSnapshot statement;

    /** Whether work is under way that can be started again. */
    private boolean repeatable;

    Snapshots(SessionState session, TransactionControl control) {
        this.session = session;
        this.control = control;
    }

    /** Whether reads are now those of a statement's own snapshot. */
    public boolean hasStatementSnapshot() {
        return statement != null;
    }

    /**
     * Whether the statement's snapshot does not cover the node, as when the transaction has written its tables there. The
     * rows that it keeps must then come from one query.
     */
    public boolean isLive(Node node) {
        return statement != null && session.transactions.config.atomicSnapshot() && statement.isLive(node);
    }

    /** The first node whose snapshot a REPEATABLE READ transaction has read, if any. */
    public @Nullable Node firstRead() {
        Transaction transaction = session.transaction;
        TransactionSnapshot snapshot = transaction == null ? null : transaction.snapshot;
        List<BranchView> used = snapshot == null ? List.of() : snapshot.used();
        return used.isEmpty() ? null : used.get(0).node;
    }

    /** What work in {@link #inOneState} throws to be run again. */
    public static SQLException startAgain() {
        return new StartAgain();
    }

    /** For a statement that would send one query to each of these nodes. Null if it should use {@link #inOneState}. */
    public @Nullable CarriedSums carry(Footprint footprint, List<Node> nodes) throws SQLException {
        control.settle();
        boolean fits = !repeatable
                && session.transactions.sums.areChecked()
                && session.isolation() != Connection.TRANSACTION_SERIALIZABLE
                && needsHelp()
                && !session.repeatsReads()
                && footprint.habits.isBrief()
                && footprint.habits.triesCarrying();
        CarriedSums sums = fits ? CarriedSums.of(session, footprint, nodes) : null;
        return sums == null ? null : sums.betweenCommits(session.transactions.gate, footprint.reads);
    }

    /**
     * For work in {@link #inOneState} whose last queries are to be one on each of these nodes. Unless this is null they must
     * carry the sums, and the work must {@link #startAgain} if those do not agree.
     */
    public @Nullable CarriedSums carryLast(List<Node> nodes) throws SQLException {
        return statement == null ? null : statement.carryLast(nodes);
    }

    /**
     * Runs work whose plain reads must see one state, as often as that takes, and closes the results that it drops. Inside
     * other such work it just runs.
     *
     * @param locks whether it takes locks too
     */
    public <T> T inOneState(Footprint footprint, boolean locks, SqlSupplier<T> work) throws SQLException {
        control.settle();
        if (repeatable || !needsHelp()) {
            return work.get();
        }
        repeatable = true;
        try {
            return session.repeatsReads() ? inTransaction(work) : onItsOwn(footprint, locks, work);
        } finally {
            repeatable = false;
        }
    }

    /** Dirty reads ask for parts of transactions, and reads that all take locks cannot see any. */
    private boolean needsHelp() throws SQLException {
        return switch (session.isolation()) {
            case Connection.TRANSACTION_READ_UNCOMMITTED -> !session.transactions.sums.dialect.hasDirtyReads();
            case Connection.TRANSACTION_SERIALIZABLE -> !session.inTransaction() || session.repeatsReads();
            default -> true;
        };
    }

    private <T> T inTransaction(SqlSupplier<T> work) throws SQLException {
        Transaction transaction = session.open();
        List<BranchView> usedBefore = transaction.snapshot == null ? List.of() : transaction.snapshot.used();
        while (true) {
            try {
                return work.get();
            } catch (StartAgain e) {
                TransactionSnapshot snapshot = Objects.requireNonNull(transaction.snapshot);
                if (!snapshot.releaseAllBut(usedBefore)) {
                    throw snapshot.overtaken();
                }
            }
        }
    }

    private <T> T onItsOwn(Footprint footprint, boolean locks, SqlSupplier<T> work) throws SQLException {
        SnapshotDialect dialect = session.transactions.sums.dialect;
        Deadline deadline = session.transactions.nodes.ticker().after(Agreement.PATIENCE);
        List<Node> earlier = null;
        boolean patient = false;
        for (int attempt = 1; attempt <= LEAST_ATTEMPTS || !deadline.hasPassed(); attempt++) {
            StatementSnapshot snapshot = new StatementSnapshot(session, footprint, locks, earlier, patient);
            statement = snapshot;
            T result = null;
            try (snapshot) {
                result = work.get();
                leave();
                // Outside a transaction, the patient attempt served only to wait.
                if (!patient || session.inTransaction()) {
                    return result;
                }
                patient = false;
                discard(result);
            } catch (SQLException e) {
                discard(result);
                if (snapshot.hasGuessed() && Connecting.isUnreachable(e)) {
                    // It may not need that node this time.
                    footprint.habits.needed(List.of());
                    continue;
                }
                boolean waited = statement != null && snapshot.isFrozen() && dialect.isTableWait(e);
                if (!(e instanceof StartAgain) && !waited && !(snapshot.isFrozen() && dialect.isRebuilt(e))) {
                    throw e;
                }
                patient |= waited;
            } finally {
                statement = null;
            }
            earlier = snapshot.nodes();
        }
        throw session.rollBackFor("Could not serialize access: transactions that span nodes kept changing what this"
                + " statement reads. Try it again, or set snapshot: per-node.");
    }

    private static void discard(@Nullable Object result) throws SQLException {
        try {
            if (result instanceof AutoCloseable open) {
                open.close();
            }
        } catch (Exception e) {
            throw e instanceof SQLException known ? known : new SQLException(e);
        }
    }

    /** Ends a statement's own snapshot early, for work that has read all it will. That may have it started again. */
    public void leave() throws SQLException {
        StatementSnapshot snapshot = statement;
        if (snapshot != null) {
            snapshot.verify();
            snapshot.close();
            statement = null;
        }
    }

    /**
     * Call it before a statement reads or locks rows on these nodes.
     *
     * @param onlyQueries whether the statement sends one query to each of them, and reads nothing else
     */
    public void enter(Collection<Node> nodes, Access access, Footprint footprint, boolean onlyQueries)
            throws SQLException {
        control.settle();
        if (statement != null) {
            statement.enter(nodes, access, onlyQueries);
        } else if (concernsTransaction(access, footprint)) {
            Transaction transaction = session.open();
            if (transaction.snapshot == null) {
                transaction.snapshot = new TransactionSnapshot(transaction, footprint);
            }
            if (!transaction.snapshot.enter(nodes, access, footprint)) {
                throw repeatable ? new StartAgain() : transaction.snapshot.overtaken();
            }
        }
    }

    /**
     * Runs plain reads whose rows are only hints. Under READ COMMITTED a node that the transaction has not used shows it
     * nothing special, and needs no commit if it stays out. MySQL would take as many requests to return to autocommit.
     */
    public <T> T forHints(SqlSupplier<T> reads) throws SQLException {
        control.settle();
        return session.has(Feature.LOCKS_WITHIN_SNAPSHOT) && !session.repeatsReads()
                ? session.withoutJoining(reads)
                : reads.get();
    }

    /** Call it before a read of this node alone. See {@link LandingCommits}. */
    public void awaitLandingCommits(Node node, Access access, Footprint footprint) {
        // A REPEATABLE READ transaction that has begun to read compares the sums.
        boolean isCompared = firstRead() != null;
        if (!access.locks() && access != Access.REPLICA && !isCompared && session.transactions.sums.areChecked()) {
            session.transactions.landing.await(node, footprint.reads);
        }
    }

    /** Call it before a statement's snapshot of the node begins. See {@link OwedCommits}. */
    public void finishOwedCommits(Node node, Access access, Footprint footprint) throws SQLException {
        Transactions transactions = session.transactions;
        boolean waitsForItsRows = access.locks() && !transactions.twoPhase.hidesPreparedInserts();
        if (access != Access.REPLICA && !waitsForItsRows) {
            Deadline deadline = transactions.nodes.ticker().after(Agreement.PATIENCE);
            if (!transactions.owed.finish(node, footprint.reads, deadline, session.watchdog)) {
                throw session.giveUpOn(node);
            }
        }
    }

    /** Has the transaction's locks so far count as plain reads. Fails, and rolls back, if those are not of one state. */
    public void countAsRead(Footprint footprint) throws SQLException {
        TransactionSnapshot snapshot = session.open().snapshot;
        if (snapshot != null && !snapshot.countAsRead(footprint)) {
            throw snapshot.overtaken();
        }
    }

    private boolean concernsTransaction(Access access, Footprint footprint) throws SQLException {
        return footprint.reads != TableBits.NONE
                && (access != Access.WRITE || session.has(Feature.LOCKS_WITHIN_SNAPSHOT))
                && session.transactions.sums.areChecked()
                && session.repeatsReads();
    }

    /** The connection for a statement's work on a node that it has entered. */
    public Lease lease(Node node, Access access, Footprint footprint) throws SQLException {
        return statement != null && !access.locks()
                ? statement.lease(node, access)
                : session.leaseForRows(node, access, footprint.writes);
    }
}
