package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.transaction.SessionError;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Begins, ends and partly undoes a session's transactions, by each database's own rules. */
final class TransactionControl {
    private final SessionState session;

    /** Whether these are PostgreSQL's rules, under which an error fails the transaction until it is rolled back. */
    private final boolean strict;

    /** How many calls of {@link #atomically} are under way. */
    private int nesting;

    TransactionControl(SessionState session) {
        this.session = session;
        this.strict = session.transactions.nodes.dialect().errorFailsTransaction();
    }

    <T extends @Nullable Object> T atomically(RollbackPoint.PointKind kind, SqlSupplier<T> work) throws SQLException {
        settle();
        session.requireUsable();
        boolean own = !session.inTransaction();
        Transaction transaction = session.open();
        RollbackPoint point = own ? null : transaction.points.push(transaction, kind, null);
        T result;
        nesting++;
        try {
            result = work.get();
            session.watchdog.check();
            transaction.requireHealthy(true);
        } catch (SQLException | RuntimeException | Error e) {
            undo(transaction, point, e);
            throw e;
        } finally {
            nesting--;
            if (point != null) {
                transaction.points.forget(point);
            }
        }
        if (own && transaction.equals(session.transaction)) {
            transaction.commit();
        }
        return result;
    }

    private void undo(Transaction transaction, @Nullable RollbackPoint point, Throwable cause) {
        if (!transaction.equals(session.transaction)) {
            return;
        }
        if (point == null) {
            transaction.abandon();
            return;
        }
        boolean repairs = point.kind() == RollbackPoint.PointKind.ATTEMPT && !transaction.isDoomed();
        if (!transaction.points.contains(point) || (transaction.failure() != null && !repairs)) {
            // Whoever rolls back further, as someone now must, undoes this too.
            return;
        }
        try {
            transaction.rollBackTo(point);
            if (repairs) {
                session.failures.reset();
            }
        } catch (SQLException e) {
            cause.addSuppressed(e);
        }
    }

    /**
     * Between statements, follows up on what their threads could only take note of: a transaction that can no longer
     * commit gives up its locks at once.
     */
    void settle() {
        Transaction transaction = session.transaction;
        if (transaction == null || transaction.failure() == null || nesting > 0 || !session.watchdog.isIdle()) {
            return;
        }
        if (transaction.failure() == Transaction.Failure.ROLLED_BACK && !strict && !transaction.managed) {
            transaction.abandon();
        } else if (transaction.isDoomed() || !transaction.points.hasSavepoint()) {
            transaction.rollBackBranches();
        }
    }

    /** An error of the driver's own ended a statement. */
    void failed(SQLException e) {
        if (strict && session.inTransaction() && session.failures.standsForServerError(e)) {
            session.open().fail(Transaction.Failure.FAILED, e);
        }
        settle();
    }

    void begin(UnaryOperator<Mode> characteristics) throws SQLException {
        Transaction previous = session.transaction;
        if (session.has(Feature.BEGIN_COMMITS) && previous != null && previous.hasWorked()) {
            commit();
        }
        session.requireUsable();
        changeTransaction(session.open(), characteristics);
    }

    /** Changes the mode of a transaction, which is too late once it has done any work. */
    void changeTransaction(Transaction transaction, UnaryOperator<Mode> change) throws SQLException {
        Mode wanted = change.apply(transaction.mode);
        if (wanted.equals(transaction.mode)) {
            return;
        }
        if (transaction.hasWorked()) {
            throw SessionError.TRANSACTION_IS_ACTIVE.on(
                    session.transactions.nodes.dialect(),
                    "The isolation level and read-only mode cannot be changed in the middle of a transaction.");
        }
        transaction.restartAs(wanted);
    }

    /** Changes the mode of the transactions to come, and of one that has done nothing yet. */
    void changeSession(UnaryOperator<Mode> change) throws SQLException {
        Transaction transaction = session.transaction;
        if (transaction != null && !transaction.hasWorked() && transaction.failure() == null) {
            changeTransaction(transaction, change);
        }
        session.mode = change.apply(session.mode);
        session.nextMode = session.nextMode == null ? null : change.apply(session.nextMode);
    }

    void setAutoCommit(boolean on) throws SQLException {
        if (isManaged()) {
            if (on) {
                requireUnmanaged();
            }
        } else if (on != session.autoCommit) {
            if (on) {
                try {
                    commit();
                } finally {
                    session.autoCommit = true;
                }
            }
            session.autoCommit = on;
        }
    }

    /** Does nothing if there is no transaction. */
    void commit() throws SQLException {
        requireUnmanaged();
        settle();
        Transaction transaction = session.transaction;
        if (transaction == null) {
            return;
        }
        if (transaction.failure() == Transaction.Failure.FAILED) {
            // As PostgreSQL does: the error has been reported, and COMMIT now means ROLLBACK.
            transaction.abandon();
        } else {
            transaction.commit();
        }
    }

    void rollback() throws SQLException {
        requireUnmanaged();
        if (session.transaction != null) {
            session.transaction.abandon();
        }
    }

    boolean isManaged() {
        return session.transaction != null && session.transaction.managed;
    }

    private void requireUnmanaged() throws SQLException {
        if (isManaged()) {
            throw Errors.of("Only the transaction manager can end this transaction.", "2D000", 0);
        }
    }

    /** PostgreSQL refuses in autocommit what the others ignore. */
    void requireTransaction(String what) throws SQLException {
        if (strict && !session.inTransaction()) {
            throw Errors.of("Cannot " + what + " in autocommit mode.", "25P01", 0);
        }
    }

    Savepoint setSavepoint(@Nullable String name) throws SQLException {
        requireTransaction("set a savepoint");
        settle();
        session.requireUsable();
        // In autocommit the savepoint ends with its own statement.
        Transaction transaction = session.inTransaction() ? session.open() : new Transaction(session, session.mode);
        RollbackPoint namesake = name == null || strict ? null : find(name);
        if (namesake != null) {
            transaction.points.forget(namesake);
        }
        return transaction.points.push(transaction, RollbackPoint.PointKind.SAVEPOINT, name);
    }

    private @Nullable RollbackPoint find(String name) {
        Transaction transaction = session.transaction;
        return transaction == null
                ? null
                : transaction.points.find(point ->
                        point.name() != null && session.environment.syntax().sameColumn(name, point.name()));
    }

    Savepoint savepointNamed(String name) throws SQLException {
        requireTransaction("use a savepoint");
        settle();
        RollbackPoint point = find(name);
        if (point == null) {
            throw noSuchSavepoint(name);
        }
        return point;
    }

    void rollbackTo(Savepoint savepoint) throws SQLException {
        RollbackPoint point = openPoint(savepoint);
        point.transaction().rollBackTo(point);
        session.failures.reset();
    }

    void release(Savepoint savepoint) throws SQLException {
        RollbackPoint point = openPoint(savepoint);
        session.requireUsable();
        point.transaction().points.close(point);
    }

    private RollbackPoint openPoint(Savepoint savepoint) throws SQLException {
        settle();
        if (savepoint instanceof RollbackPoint point
                && point.transaction().equals(session.transaction)
                && point.transaction().points.contains(point)
                && !point.transaction().isDoomed()) {
            return point;
        }
        throw noSuchSavepoint(String.valueOf(savepoint));
    }

    private SQLException noSuchSavepoint(String name) {
        SQLException e = SessionError.NO_SUCH_SAVEPOINT.on(
                session.transactions.nodes.dialect(), "SAVEPOINT " + name + " does not exist");
        failed(e);
        return e;
    }
}
