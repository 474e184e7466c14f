package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.Commit;
import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.commit.CommitObserver.Ending;
import io.shardjdbc.internal.commit.Committable;
import io.shardjdbc.internal.commit.Participant;
import io.shardjdbc.internal.commit.TransactionId;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.transaction.BranchName;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One logical transaction: its branches, its rollback points, and whether it can still commit. */
final class Transaction implements Committable {
    private static final Logger LOG = LoggerFactory.getLogger(Transaction.class);

    /** From the mildest up. */
    enum Failure {
        /** PostgreSQL's state after an error, which a rollback to a savepoint repairs. */
        FAILED,
        /** A node rolled its branch back, so all must. */
        ROLLED_BACK,
        /** A branch went with its connection. Nothing more is accepted until the application rolls back. */
        LOST
    }

    private record Fault(Failure failure, SQLException cause, long statement) {}

    final Transactions transactions;
    final SessionState session;
    final RollbackPoints points;
    final Environment environmentAtStart;
    final List<Branch> branches = new ArrayList<>(2);

    /** Statements that every branch runs first. */
    final List<String> preamble = new ArrayList<>(0);

    final List<CommitObserver> observers = new ArrayList<>(0);
    final List<Runnable> afterwards = new ArrayList<>(0);
    Mode mode;
    boolean changedSettings;
    boolean mayHoldCatalog;

    /** Whether the default node's branch has done what a transaction cannot be prepared with. */
    boolean defaultNodeMustDecide;

    /** Whether a transaction manager decides the ending, so that every branch must be able to prepare. */
    boolean managed;

    /** Whether its manager has ended or suspended it, so that it accepts no statement. */
    boolean detached;

    @Nullable
    TransactionId id;

    /** Null until it reads under REPEATABLE READ. */
    @Nullable
    TransactionSnapshot snapshot;

    private volatile @Nullable Fault fault;
    private int lastNodeWithLocks = -1;

    Transaction(SessionState session, Mode mode) {
        this.transactions = session.transactions;
        this.session = session;
        this.mode = mode;
        this.environmentAtStart = session.environment;
        this.points = new RollbackPoints(transactions.nodes.dialect().errorFailsTransaction());
    }

    Environment environment() {
        return session.environment;
    }

    /** Makes the slot's connection a part of this transaction, if it is not yet. */
    void enlist(ConnectionSlot slot, Link link, Access access) throws SQLException {
        Branch branch = slot.branch;
        if (branch == null) {
            branch = new Branch(this, slot, link, nameInAdvance(slot));
            try {
                branch.start(environment());
            } catch (SQLException e) {
                // It may be half begun, or in the wrong mode. The transaction has lost nothing by it.
                if (!link.isLost(e)) {
                    session.lose(slot, e);
                }
                throw e;
            }
            branches.add(branch);
            slot.branch = branch;
        }
        branch.follow(environment().effective());
        slot.holdsLocks |= access.locks();
        if (slot.node.index() > lastNodeWithLocks && (access.locks() || session.dialect.readsHoldLocks())) {
            lastNodeWithLocks = slot.node.index();
        }
    }

    /**
     * On MySQL a branch can prepare only if it says so before its first statement, at the price of round trips. The
     * first branch does not: it will be the one that commits the decision, and a transaction on one node pays nothing.
     */
    private @Nullable BranchName nameInAdvance(ConnectionSlot slot) throws SQLException {
        if (!transactions.twoPhase.needsStart() || slot.role != ConnectionSlot.Role.PRIMARY) {
            return null;
        }
        if (id == null) {
            if (branches.isEmpty() || !transactions.atomic || mode.onlyReads()) {
                return null;
            }
            id = transactions.newId(branches.get(0).node());
        }
        return id.branchOn(slot.node);
    }

    /** Takes back a branch that has done nothing that a commit would keep. */
    void withdraw(Branch branch) {
        branch.end(false);
        branches.remove(branch);
        branch.slot.branchEnded();
    }

    boolean holdsLocksAfter(Node node) {
        return lastNodeWithLocks > node.index();
    }

    @Override
    public @Nullable TransactionId id() {
        return id;
    }

    @Override
    public Participant branchOn(Node node) throws SQLException {
        ConnectionSlot slot = session.slots.primary(node);
        if (slot.branch == null) {
            session.lease(node, Access.PRIMARY).close();
        }
        return Objects.requireNonNull(slot.branch);
    }

    @Override
    public List<Participant> writers() {
        List<Participant> writers = new ArrayList<>(branches.size());
        for (Branch branch : branches) {
            if (branch.wrote()) {
                writers.add(branch);
            }
        }
        return writers;
    }

    @Override
    public long writtenOn(Node node) {
        return session.slots.primary(node).written;
    }

    @Override
    public long movedFrom(Node node) {
        return session.slots.primary(node).moved;
    }

    @Override
    public void requireCommittable() throws SQLException {
        for (Branch branch : branches) {
            branch.slot.spill();
        }
        requireHealthy(true);
        // A manager ends a transaction before it prepares it.
        boolean wasDetached = detached;
        detached = false;
        try {
            for (int i = 0; i < observers.size(); i++) {
                observers.get(i).verify();
            }
        } finally {
            detached = wasDetached;
        }
    }

    @Override
    public boolean isAwaited() {
        return Each.any(observers, CommitObserver::needsDecision);
    }

    @Override
    public void tellObservers() throws SQLException {
        for (CommitObserver observer : observers) {
            observer.beforeCommit();
        }
    }

    boolean hasWorked() {
        return Each.any(branches, Branch::hasWorked);
    }

    /** Changes the mode of a transaction that has done nothing yet. */
    void restartAs(Mode wanted) throws SQLException {
        mode = wanted;
        snapshot = null;
        for (Branch branch : branches) {
            onBranch(branch, () -> branch.restart(environment()));
        }
    }

    void rollBackTo(RollbackPoint point) throws SQLException {
        points.closeInside(point);
        preamble.subList(point.preambleSize(), preamble.size()).clear();
        if (session.dialect.rollsBackSettings()) {
            session.environment = point.environment();
        }
        observers.forEach(CommitObserver::partlyUndone);
        if (snapshot != null) {
            snapshot.partlyUndone();
        }
        for (Branch branch : branches) {
            onBranch(branch, () -> branch.rollBackTo(point, environment()));
        }
        repair();
    }

    /** A branch that cannot be brought to where the others are is the end of the transaction. */
    private void onBranch(Branch branch, SqlAction step) throws SQLException {
        try {
            step.run();
        } catch (SQLException e) {
            SQLException reported = branch.broken(e);
            fail(Failure.LOST, reported);
            throw reported;
        }
    }

    synchronized void fail(Failure failure, SQLException cause) {
        Fault known = fault;
        if (known == null || failure.compareTo(known.failure()) > 0) {
            fault = new Fault(failure, cause, session.watchdog.statement());
        }
    }

    private synchronized void repair() {
        if (failure() == Failure.FAILED) {
            fault = null;
        }
    }

    @Nullable
    Failure failure() {
        Fault known = fault;
        return known == null ? null : known.failure();
    }

    boolean failedIn(long statement) {
        Fault known = fault;
        return known != null && known.statement() == statement;
    }

    /** Whether not even a savepoint can save it. */
    boolean isDoomed() {
        return fault != null && failure() != Failure.FAILED;
    }

    /** @param sameStatement whether the caller belongs to the statement that failed, and so should report its error */
    void requireHealthy(boolean sameStatement) throws SQLException {
        Fault known = fault;
        if (known == null) {
            return;
        }
        if (sameStatement) {
            throw StatementWatchdog.copy(known.cause());
        }
        boolean lost = known.failure() == Failure.LOST;
        SQLException e = Errors.of(
                lost
                        ? "The transaction was lost and must be rolled back. "
                                + known.cause().getMessage()
                        : "ERROR: current transaction is aborted, commands ignored until end of transaction block",
                lost ? "08003" : "25P02",
                0);
        e.initCause(known.cause());
        throw e;
    }

    /** Rolls back every branch and gives up their connections. */
    void rollBackBranches() {
        branches.forEach(branch -> branch.slot.spillQuietly());
        transactions.parallel.each(branches, branch -> branch.end(false));
        releaseBranches();
        points.clear();
    }

    /** A branch that is still prepared loses its connection, after which its server keeps it for recovery. */
    private void releaseBranches() {
        for (Branch branch : branches) {
            if (branch.isPrepared() && branch.isConnected()) {
                session.lose(branch.slot, new SQLException("A prepared transaction was left to recovery."));
            }
            branch.slot.branchEnded();
        }
        branches.clear();
    }

    /** The transaction is over when this returns or throws. */
    void commit() throws SQLException {
        new Commit(transactions, this).run();
    }

    void abandon() {
        rollBackBranches();
        complete(Ending.ROLLED_BACK);
    }

    @Override
    public void complete(Ending ending) {
        List<Branch> open = new ArrayList<>(branches);
        open.removeIf(branch -> !branch.isOpen());
        transactions.parallel.each(open, branch -> branch.end(ending == Ending.COMMITTED && !branch.wrote()));
        if (ending == Ending.UNKNOWN) {
            transactions.noteDoubt();
        }
        if (ending != Ending.ROLLED_BACK) {
            for (Branch branch : branches) {
                if (branch.wrote()) {
                    branch.node().wrote();
                }
            }
        }
        releaseBranches();
        points.clear();
        session.ended(this, ending);
        for (CommitObserver observer : observers) {
            quietly(() -> observer.ended(ending));
        }
        afterwards.forEach(Transaction::quietly);
    }

    static void quietly(Runnable callback) {
        try {
            callback.run();
        } catch (RuntimeException e) {
            LOG.warn("A callback failed at the end of a transaction or session", e);
        }
    }
}
