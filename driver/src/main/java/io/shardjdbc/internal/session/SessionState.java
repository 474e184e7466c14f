package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.CommitObserver.Ending;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.transaction.SessionDialect;
import io.shardjdbc.internal.dialect.transaction.SessionError;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.sql.session.Characteristics;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A session's state, and the leasing of connections that are in that state. */
final class SessionState {
    final Transactions transactions;
    final SessionDialect dialect;
    final StatementWatchdog watchdog;
    final ConnectionSlots slots;
    final FailureHandler failures;

    boolean autoCommit = true;
    Mode mode = Mode.DEFAULT;
    Environment environment;

    /** From MySQL's SET TRANSACTION, for the next transaction only. */
    @Nullable
    Mode nextMode;

    /** Null in autocommit, and otherwise until the transaction first needs a node. */
    @Nullable
    Transaction transaction;

    /** Why the session is of no more use: it was closed, or a pinned connection went with its locks and tables. */
    volatile @Nullable SQLException unusable;

    /** Whether the current statement does, so that not even a hint may send it to a replica. */
    boolean leavesState;

    /** Whether a connection that has no branch is to stay out of the transaction. */
    private boolean withoutJoining;

    private int defaultIsolation = Link.DEFAULT_ISOLATION;

    /** Whether the current transaction, or statement, has used a node. */
    private boolean usedNode;

    SessionState(Transactions transactions) {
        this.transactions = transactions;
        this.dialect = SessionDialect.of(transactions.nodes.dialect());
        this.watchdog = new StatementWatchdog(transactions.nodes);
        this.slots = new ConnectionSlots(transactions.nodes, watchdog);
        this.failures = new FailureHandler(this);
        this.environment = Environment.initial(transactions.nodes.syntax());
    }

    boolean inTransaction() {
        return transaction != null || !autoCommit;
    }

    /** The mode of what runs next. */
    Mode currentMode() {
        if (transaction != null) {
            return transaction.mode;
        }
        return nextMode != null ? nextMode : mode;
    }

    /** The current transaction, begun now if there is none. */
    Transaction open() {
        if (transaction == null) {
            transaction = new Transaction(this, currentMode());
            nextMode = null;
        }
        return transaction;
    }

    void ended(Transaction ended, Ending ending) {
        transaction = null;
        usedNode = false;
        boolean undone = ending == Ending.ROLLED_BACK && dialect.rollsBackSettings();
        environment = undone ? ended.environmentAtStart : environment.withoutLocal();
    }

    void statementEnded() {
        leavesState = false;
        // In autocommit, each statement that uses a node is a transaction.
        if (transaction == null && usedNode) {
            nextMode = null;
            usedNode = false;
        }
    }

    private int defaultIsolation() throws SQLException {
        if (defaultIsolation == Link.DEFAULT_ISOLATION) {
            defaultIsolation = transactions.nodes.onAny(Node::server).isolation();
        }
        return defaultIsolation;
    }

    /** The isolation level of what runs next, as the application knows it. */
    int isolation() throws SQLException {
        int stored = currentMode().isolation();
        int level = stored == Link.DEFAULT_ISOLATION ? defaultIsolation() : stored;
        return level == transactions.sums.dialect.repeatableRead() ? Connection.TRANSACTION_REPEATABLE_READ : level;
    }

    /** Whether there is a transaction whose plain reads are all of one snapshot on each node. */
    boolean repeatsReads() throws SQLException {
        int level = inTransaction() ? isolation() : Connection.TRANSACTION_NONE;
        return level == Connection.TRANSACTION_REPEATABLE_READ
                || (level == Connection.TRANSACTION_SERIALIZABLE && has(Feature.LOCKS_WITHIN_SNAPSHOT));
    }

    /** Asking for the level that connections have anyway must not cost a round trip on each of them. */
    UnaryOperator<Mode> isolatedAt(int level) throws SQLException {
        int real = level == Connection.TRANSACTION_REPEATABLE_READ ? transactions.sums.dialect.repeatableRead() : level;
        int stored = real == defaultIsolation() ? Link.DEFAULT_ISOLATION : real;
        return before -> before.withIsolation(stored);
    }

    UnaryOperator<Mode> changeTo(Characteristics wanted) throws SQLException {
        Integer isolation = wanted.isolation();
        Boolean readOnly = wanted.readOnly();
        UnaryOperator<Mode> isolate = isolation == null ? UnaryOperator.identity() : isolatedAt(isolation);
        return readOnly == null ? isolate : before -> isolate.apply(before).withWritesForbidden(readOnly);
    }

    boolean has(Feature feature) {
        return transactions.nodes.dialect().has(feature);
    }

    void requireUsable() throws SQLException {
        SQLException why = unusable;
        if (why != null) {
            throw StatementWatchdog.copy(why);
        }
        if (transaction != null && transaction.detached) {
            throw Errors.of(
                    "The transaction manager has ended or suspended this connection's transaction.", "25000", 0);
        }
        if (transaction != null && transaction.failure() != null) {
            transaction.requireHealthy(transaction.failedIn(watchdog.statement()) && !watchdog.isIdle());
        }
    }

    /** A lease for work on rows. {@code tables} are the {@link TableBits} of those that it writes, if it may write. */
    Lease leaseForRows(Node node, Access access, long tables) throws SQLException {
        usedNode |= inTransaction() || !watchdog.isIdle();
        return writing(lease(node, access).forRows(), access, tables);
    }

    Lease writing(Lease lease, Access access, long tables) {
        if (access == Access.WRITE && transaction != null) {
            slots.primary(lease.node()).written |= tables;
            if (tables == TableBits.ALL) {
                // It may be a schema change, which would wait for a result that streams on a second connection.
                watchdog.slots().stream().filter(ConnectionSlot::isFrozen).forEach(ConnectionSlot::spillQuietly);
            }
        }
        return lease;
    }

    /** The branch through which such a read would go, begun now if there is none. */
    Branch branchFor(Node node, Access access) throws SQLException {
        try (Lease lease = leaseForRows(node, access, TableBits.NONE)) {
            return Objects.requireNonNull(slots.of(lease).branch);
        }
    }

    /** The connection through which such a read would go, with no branch begun on it. */
    Lease leaseWithoutJoining(Node node, Access access) throws SQLException {
        return withoutJoining(() -> leaseForRows(node, access, TableBits.NONE));
    }

    /** Runs work that begins no branch. */
    <T> T withoutJoining(SqlSupplier<T> work) throws SQLException {
        boolean before = withoutJoining;
        withoutJoining = true;
        try {
            return work.get();
        } finally {
            withoutJoining = before;
        }
    }

    Lease lease(Node node, Access access) throws SQLException {
        requireUsable();
        ConnectionSlot slot = slots.primary(node);
        if (!node.replicas().isEmpty() && mayUseReplica(slot, access)) {
            Lease lease = leaseReplica(node, access);
            if (lease != null) {
                return lease;
            }
        }
        Link link = slot.link();
        return lease(slot, link != null ? link : slots.fillPrimary(slot), access);
    }

    private boolean mayUseReplica(ConnectionSlot primary, Access access) {
        // A connection that is already held may have the state, such as a temporary table, that the read is after.
        boolean wanted = access == Access.REPLICA
                || (access == Access.READ
                        && transactions.config.readFromReplicas()
                        && primary.link() == null
                        && !primary.pinned);
        return wanted
                && !leavesState
                && currentMode().isolation() != Connection.TRANSACTION_SERIALIZABLE
                && (!inTransaction() || (currentMode().onlyReads() && primary.branch == null));
    }

    private @Nullable Lease leaseReplica(Node node, Access access) throws SQLException {
        ConnectionSlot slot = slots.replica(node);
        Link link = slot.link();
        if (link != null && slot.branch == null && access == Access.READ) {
            // An older result holds this connection, and the process may have written since.
            return null;
        }
        if (link == null && !slots.fillReplica(slot, access == Access.READ)) {
            return null;
        }
        try {
            return lease(slot, Objects.requireNonNull(slot.link()), access);
        } catch (SQLException e) {
            if (!failures.replicaWasLost()) {
                throw e;
            }
            failures.reset();
            return null;
        }
    }

    Lease lease(ConnectionSlot slot, Link link, Access access) throws SQLException {
        Lease lease = new Lease(this, slot, link, access);
        try {
            lease.ready();
            return lease;
        } catch (SQLException | RuntimeException e) {
            lease.close();
            throw e;
        }
    }

    /** Gives the connection the session's settings, and makes it a part of the transaction if there is one. */
    void bringIn(ConnectionSlot slot, Link link, Access access) throws SQLException {
        boolean helper = slot.role == ConnectionSlot.Role.HELPER;
        if (slot.isFrozen() && !access.locks()) {
            return;
        }
        slot.thaw();
        if (!helper && inTransaction() && (slot.branch != null || !(withoutJoining || slot.awaitsSnapshot))) {
            Transaction current = open();
            if (current.branches.isEmpty() && transactions.twoPhase.needsStart()) {
                beginOnPinned(current, slot);
            }
            current.enlist(slot, link, access);
        } else {
            Mode now = helper ? Mode.DEFAULT : currentMode();
            link.configure(environment.effective(), now.isolation(), now.readOnly(), now.writesForbidden());
            link.leaveTransactions();
        }
    }

    /** MySQL allows temporary tables only in the first branch, since the others are XA transactions. */
    private void beginOnPinned(Transaction current, ConnectionSlot wanted) throws SQLException {
        ConnectionSlot onDefault = slots.primary(transactions.nodes.defaultNode());
        Link pinned = onDefault.pinned ? onDefault.link() : null;
        if (pinned != null && wanted.role == ConnectionSlot.Role.PRIMARY && !wanted.equals(onDefault)) {
            onDefault.spill();
            current.enlist(onDefault, pinned, Access.PRIMARY);
        }
    }

    /** Rolls the transaction back, since a commit that it depends on is stuck on its way to the node. */
    SQLException giveUpOn(Node node) {
        return rollBackFor("Another transaction's commit has not yet reached node " + node
                + ", and this one depends on what it wrote. It was rolled back; try it again.");
    }

    /** Has the transaction, if any, rolled back for a reason that another try may not meet. Returns the error. */
    SQLException rollBackFor(String reason) {
        SQLException e = SessionError.DEADLOCK.on(transactions.nodes.dialect(), reason);
        Transaction current = transaction;
        if (current != null) {
            current.fail(Transaction.Failure.ROLLED_BACK, e);
        }
        return e;
    }

    /** Ends a connection that is broken or in a doubtful state. */
    void lose(ConnectionSlot slot, SQLException why) {
        if (slot.pinned && unusable == null) {
            unusable = new SQLException(
                    "The session's locks and temporary tables on node " + slot.node + " are gone. " + why.getMessage(),
                    "08003",
                    why);
        }
        slot.discard();
    }
}
