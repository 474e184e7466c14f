package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.Participant;
import io.shardjdbc.internal.commit.TransactionId;
import io.shardjdbc.internal.deadlock.DeadlockDetector;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.BranchName;
import io.shardjdbc.internal.dialect.transaction.Pipeline;
import io.shardjdbc.internal.dialect.transaction.SessionDialect;
import io.shardjdbc.internal.dialect.transaction.TwoPhaseDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Settings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One node's part of a transaction. */
final class Branch implements Participant {
    private static final Logger LOG = LoggerFactory.getLogger(Branch.class);

    private enum State {
        OPEN,
        PREPARED,
        ENDED
    }

    final Transaction transaction;
    final ConnectionSlot slot;
    final Link link;
    final long began = System.nanoTime();

    /** For {@link SerialOrder}. */
    boolean writesTicket;

    boolean isOrdered;

    private final SessionDialect dialect;
    private final TwoPhaseDialect twoPhase;

    /** Set from the start where a branch must announce that it may prepare, and otherwise when it does. */
    private @Nullable BranchName name;

    private State state = State.OPEN;
    private BranchSavepoints savepoints;

    /** Null when a rollback to a savepoint has left them in doubt. */
    private @Nullable Settings settings;

    private boolean wrote;
    private boolean worked;
    private boolean usesRows;
    private boolean readsLock;
    private volatile boolean reliesOnDetector;
    private boolean waitsAreBounded;
    private boolean lastWaitWasBounded;
    private long waitingSince;

    Branch(Transaction transaction, ConnectionSlot slot, Link link, @Nullable BranchName name) {
        this.transaction = transaction;
        this.slot = slot;
        this.link = link;
        this.name = name;
        this.dialect = transaction.session.dialect;
        this.twoPhase = transaction.transactions.twoPhase;
        this.savepoints = new BranchSavepoints(transaction.points.coveredByStart());
    }

    @Override
    public Node node() {
        return slot.node;
    }

    @Override
    public Connection connection() {
        return link.connection();
    }

    void start(Environment environment) throws SQLException {
        Mode mode = transaction.mode;
        // A server's default may be a REPEATABLE READ that has a snapshot for each table.
        int repeatable = transaction.transactions.sums.dialect.repeatableRead();
        boolean tooWeak = repeatable != Connection.TRANSACTION_REPEATABLE_READ
                && mode.isolation() == Link.DEFAULT_ISOLATION
                && link.pool().server().isolation() == Connection.TRANSACTION_REPEATABLE_READ;
        link.configure(
                environment.lasting(),
                tooWeak ? repeatable : mode.isolation(),
                mode.readOnly(),
                mode.writesForbidden());
        settings = environment.lasting();
        readsLock = dialect.serializesByLocks() && isSerializable();
        if (name != null) {
            twoPhase.start(connection(), name, link.serverId());
        } else {
            link.setAutoCommit(false);
        }
        for (String statement : transaction.preamble) {
            Queries.execute(connection(), statement);
        }
    }

    boolean isSerializable() throws SQLException {
        int level = transaction.mode.isolation();
        return (level == Link.DEFAULT_ISOLATION ? link.pool().server().isolation() : level)
                == Connection.TRANSACTION_SERIALIZABLE;
    }

    /** Undoes everything, and begins again on the same connection. */
    void restart(Environment environment) throws SQLException {
        endUnprepared(false);
        savepoints = new BranchSavepoints(transaction.points.coveredByStart());
        wrote = false;
        waitsAreBounded = false;
        start(environment);
    }

    void follow(Settings wanted) throws SQLException {
        if (!wanted.equals(settings)) {
            link.reconfigure(wanted);
            settings = wanted;
            waitsAreBounded = false;
        }
    }

    /** Notes that the application's own SET has given the connection these settings. */
    void has(Settings current) {
        settings = current;
        waitsAreBounded = false;
    }

    /** Null if the statement needs no bound on its waits beyond the connection's, or cannot carry one. */
    @Nullable
    String withBoundedWaits(String sql, Access access) {
        return mayCloseCycle(access) && detector().isBlind() && !waitsAreBounded
                ? dialect.withShortLockWaits(sql, lockWaitSeconds())
                : null;
    }

    /** @param boundsItself whether the statement came from {@link #withBoundedWaits} */
    void beforeWork(Access access, boolean boundsItself) throws SQLException {
        if (access == Access.WRITE && !transaction.mode.onlyReads()) {
            wrote = true;
        }
        boolean mayCloseCycle = mayCloseCycle(access);
        if (mayCloseCycle && !waitsAreBounded && !boundsItself) {
            detector().tryRights(node(), connection());
            if (detector().isBlind()) {
                link.shortenLockWaits(lockWaitSeconds());
                waitsAreBounded = true;
            }
        }
        lastWaitWasBounded = waitsAreBounded || boundsItself;
        reliesOnDetector = mayCloseCycle && !lastWaitWasBounded;
        if (lastWaitWasBounded) {
            waitingSince = System.nanoTime();
        } else {
            link.restoreLockWaits();
        }
        protect(access);
    }

    /** Before the application's SET, which may fail or be rolled back, and must not see our own lock timeout. */
    void beforeSetting() throws SQLException {
        link.restoreLockWaits();
        waitsAreBounded = false;
        protect(Access.PRIMARY);
    }

    /** Sets the savepoints that work of this kind needs. */
    private void protect(Access access) throws SQLException {
        if (transaction.points.concern(access)) {
            savepoints.cover(transaction.points.open(), connection(), dialect);
        }
    }

    /**
     * A deadlock that no single node can see has a transaction in it that waits on an earlier node than one where it
     * holds locks. Where the detector cannot see the waits, only those are cut short, so of two that cross, one goes on.
     */
    private boolean mayCloseCycle(Access access) {
        if (readsLock) {
            return transaction.branches.stream().anyMatch(other -> other.node().index() > node().index());
        }
        return transaction.holdsLocksAfter(node()) && (access.locks() || dialect.readsHoldLocks());
    }

    /** Whether plain reads lock rows. */
    boolean readsLock() {
        return readsLock;
    }

    /** Whether nothing but the detector would end a cycle that the current statement has closed. */
    boolean reliesOnDetector() {
        return reliesOnDetector;
    }

    private DeadlockDetector detector() {
        return transaction.transactions.deadlocks;
    }

    /** The name under which the server lists its locks, if preparing has parted them from the connection. */
    @Nullable
    String detachedAs() {
        BranchName prepared = name;
        return isPrepared() && prepared != null && twoPhase.finishesInAutoCommit() ? prepared.joined() : null;
    }

    /** Runs a step of the commit that may wait for a lock. Its error must go through {@link #broken}. */
    public void whileWatched(SqlAction step) throws SQLException {
        slot.activity.begin();
        try {
            step.run();
        } finally {
            slot.activity.end();
        }
    }

    void noteUsesRows() throws SQLException {
        if (!usesRows) {
            usesRows = true;
            SerialOrder.extend(this);
        }
    }

    boolean usesRows() {
        return usesRows;
    }

    /** Differs between neighbours, so that two transactions that are both out of order do not give up together. */
    private int lockWaitSeconds() {
        return (int) DeadlockDetector.BOUND.toSeconds() + node().index() % 3;
    }

    /** Whether a lock timeout that has just come was ours, and not the application's own or its NOWAIT. */
    boolean hasWaitedTooLong() {
        long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - waitingSince);
        return lastWaitWasBounded && waited >= dialect.shortenedWaitMillis(lockWaitSeconds()) * 95 / 100;
    }

    void afterWork(Access access) {
        worked = true;
        // A transaction that is read-only in name alone has written only if a write was accepted.
        wrote |= access == Access.WRITE;
    }

    boolean hasWorked() {
        return worked;
    }

    boolean isOpen() {
        return state == State.OPEN;
    }

    boolean isPrepared() {
        return state == State.PREPARED;
    }

    boolean wrote() {
        return wrote || writesTicket;
    }

    @Override
    public boolean isConnected() {
        return link.equals(slot.link());
    }

    void rollBackTo(RollbackPoint point, Environment environment) throws SQLException {
        if (!isConnected() || !savepoints.hasWorkWithin(point)) {
            return;
        }
        slot.spillQuietly();
        if (savepoints.startsWithin(point)) {
            restart(environment);
            return;
        }
        savepoints.rollBackTo(point, connection());
        if (dialect.rollsBackSettings()) {
            settings = transaction.changedSettings ? null : settings;
            waitsAreBounded = false;
        }
    }

    @Override
    public boolean canPrepare() {
        return name != null || !twoPhase.needsStart();
    }

    @Override
    public boolean mustDecide() {
        return transaction.defaultNodeMustDecide || slot.pinned;
    }

    @Override
    public void beforeDecision() throws SQLException {
        // The last statement may have left the connection's clock stopped.
        follow(transaction.environment().effective());
        actAsLogin();
    }

    /** So that recovery, which has no other user, may finish the branch, and the driver's tables are within reach. */
    private void actAsLogin() throws SQLException {
        if (twoPhase.changesUser(transaction.environment().effective().values())) {
            twoPhase.actAsLogin(connection());
        }
    }

    @Override
    public void prepare(TransactionId id, Pipeline last) throws SQLException {
        BranchName branch = id.branchOn(node());
        actAsLogin();
        try {
            whileWatched(() -> twoPhase.prepare(connection(), branch, last));
        } catch (SQLException e) {
            throw twoPhase.isUnpreparable(e) ? unpreparable(broken(e)) : broken(e);
        }
        name = branch;
        state = State.PREPARED;
    }

    private SQLException unpreparable(SQLException e) {
        SQLException refusal =
                Errors.refused(("The transaction was rolled back on all nodes, because an atomic commit must"
                                + " prepare it on node %s: %s. Only one node of a transaction, and none under a transaction manager,"
                                + " can do that, in a trigger or otherwise. Write to one node at a time, do it in a transaction of its own,"
                                + " or give up atomic commits with commit: per-node.")
                        .formatted(node(), e.getMessage()));
        refusal.initCause(e);
        return refusal;
    }

    @Override
    public void commit() throws SQLException {
        try {
            whileWatched(() -> endUnprepared(true));
            state = State.ENDED;
        } catch (SQLException e) {
            throw broken(e);
        }
    }

    private void endUnprepared(boolean commit) throws SQLException {
        if (name != null) {
            twoPhase.endUnprepared(connection(), name, commit);
        } else if (commit) {
            connection().commit();
        } else {
            connection().rollback();
        }
        twoPhase.afterEnd(connection());
    }

    @Override
    public boolean end(boolean commit) {
        if (state == State.ENDED) {
            return true;
        }
        if (!isConnected()) {
            return state == State.OPEN;
        }
        try {
            if (state == State.PREPARED && name != null) {
                finishPrepared(name, commit);
            } else {
                endUnprepared(commit);
            }
            state = State.ENDED;
            return true;
        } catch (SQLException e) {
            LOG.debug("Could not end a transaction on node {}", node(), e);
            transaction.session.lose(slot, e);
            return state == State.OPEN;
        }
    }

    private void finishPrepared(BranchName branch, boolean commit) throws SQLException {
        if (twoPhase.changesUser(transaction.environment().lasting().values())) {
            link.configurePlain();
        } else if (twoPhase.finishesInAutoCommit()) {
            link.setAutoCommit(true);
        }
        twoPhase.finishOwn(connection(), branch, commit);
    }

    /** A connection that may still be inside a transaction must serve nobody else. */
    @Override
    public SQLException broken(SQLException e) {
        if (link.isLost(e)) {
            SQLException named = link.pool().lost(e);
            transaction.session.lose(slot, named);
            return named;
        }
        SQLException deadlock = slot.activity.takeVerdict();
        end(false);
        return deadlock != null ? deadlock : e;
    }
}
