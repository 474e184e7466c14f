package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.transaction.SessionDialect;
import io.shardjdbc.internal.dialect.transaction.SessionDialect.Damage;
import io.shardjdbc.internal.dialect.transaction.SessionError;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Link;
import java.sql.SQLException;
import java.util.Set;

/** Decides what an error means for a session's connections and transaction. Called on any of a statement's threads. */
final class FailureHandler {
    /** Classes of errors that a server would have raised, as opposed to refusals and errors of the JDBC client. */
    private static final Set<String> SERVER_CLASSES = Set.of("21", "22", "23", "25", "2B", "3B", "42", "55", "57");

    private static final String CLIENT_PARAMETER_ERROR = "22023";

    private final SessionState session;
    private final SessionDialect dialect;
    private volatile boolean nodeHasSpoken;
    private volatile boolean replicaLost;

    FailureHandler(SessionState session) {
        this.session = session;
        this.dialect = session.dialect;
    }

    /** Forgets the errors so far, which are dealt with. */
    void reset() {
        if (nodeHasSpoken || replicaLost) {
            nodeHasSpoken = false;
            replicaLost = false;
        }
    }

    /** Whether the statement lost a replica that the transaction, if any, can do without. */
    boolean replicaWasLost() {
        return replicaLost;
    }

    /** Returns the error to report. */
    SQLException judge(ConnectionSlot slot, Link link, SQLException error) {
        if (link.isLost(error)) {
            return lost(slot, link, error);
        }
        SQLException deadlock = slot.activity.takeVerdict();
        if (deadlock != null) {
            return rolledBack(deadlock);
        }
        // One read-only transaction makes a node's whole session so, which a JDBC driver can see and act on.
        SQLException e = session.mode.onlyReads() ? error : dialect.asServerForbidsWrite(error);
        Branch branch = slot.branch;
        if (branch == null) {
            return session.watchdog.explain(e);
        }
        if (dialect.isLockTimeout(e) && branch.hasWaitedTooLong()) {
            return rolledBack(deadlock(slot, e));
        }
        if (dialect.isBarredInPreparable(e)) {
            return Errors.refused(
                    "This statement needs a temporary table on node " + slot.node + ", and MySQL allows one only"
                            + " on the node that a transaction used first. Begin the transaction with a statement on that node,"
                            + " or run this one outside it.");
        }
        Damage damage;
        try {
            damage = damage(link, e);
        } catch (SQLException unanswered) {
            return lost(slot, link, e);
        }
        if (damage == Damage.ROLLED_BACK) {
            return rolledBack(e);
        }
        SQLException reported = session.watchdog.explain(e);
        if (damage == Damage.FAILED) {
            branch.transaction.fail(Transaction.Failure.FAILED, reported);
            if (SqlState.isIn(e, "40")) {
                session.watchdog.abandon(e);
            }
        } else if (reported.equals(e)) {
            nodeHasSpoken = true;
        }
        return reported;
    }

    /** A batch goes on after its first error, and a later one may be the worse. */
    private Damage damage(Link link, SQLException e) throws SQLException {
        Damage damage = dialect.damage(link.connection(), e);
        SQLException next = e.getNextException();
        while (damage == Damage.NONE && next != null) {
            damage = dialect.damage(link.connection(), next);
            next = next.getNextException();
        }
        return damage;
    }

    private SQLException deadlock(ConnectionSlot slot, SQLException timeout) {
        SQLException deadlock = SessionError.DEADLOCK.on(
                session.transactions.nodes.dialect(),
                "Deadlock across nodes: the transaction waited too long for a lock on node " + slot.node
                        + " while it held locks on another. It was rolled back; try it again.");
        deadlock.addSuppressed(timeout);
        return deadlock;
    }

    /** Dooms the transaction, also if the error arose on a helper, and stops the rest of the statement. */
    SQLException rolledBack(SQLException e) {
        Transaction transaction = session.transaction;
        if (transaction != null) {
            transaction.fail(Transaction.Failure.ROLLED_BACK, e);
        }
        session.watchdog.abandon(e);
        return e;
    }

    private SQLException lost(ConnectionSlot slot, Link link, SQLException e) {
        SQLException named = link.pool().lost(e);
        Branch branch = slot.branch;
        session.lose(slot, named);
        if (slot.role == ConnectionSlot.Role.REPLICA) {
            slot.node.replicas().failed(link.pool(), named);
            if (branch == null || !branch.hasWorked()) {
                replicaLost = true;
                slot.branch = null;
                return named;
            }
        }
        if (branch != null && slot.dispensable) {
            branch.transaction.withdraw(branch);
        } else if (branch != null) {
            branch.transaction.fail(Transaction.Failure.LOST, named);
            session.watchdog.abandon(named);
        }
        return named;
    }

    /** Whether an error that ended a statement is the driver's own, and one that PostgreSQL would have raised. */
    boolean standsForServerError(SQLException e) {
        String state = e.getSQLState();
        return !nodeHasSpoken
                && state != null
                && state.length() == 5
                && SERVER_CLASSES.contains(state.substring(0, 2))
                && !state.equals(CLIENT_PARAMETER_ERROR);
    }
}
