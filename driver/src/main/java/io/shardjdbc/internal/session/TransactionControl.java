package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.transaction.SessionFeature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.SqlSupplier;
import io.shardjdbc.internal.session.CommitObserver.Ending;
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
        this.strict = session.cluster.dialect.errorFailsTransaction();
    }

    <T extends @Nullable Object> T atomically(RollbackPoint.Kind kind, SqlSupplier<T> work) throws SQLException {
        settle();
        session.requireUsable();
        boolean own = !session.inTransaction();
        Transaction transaction = session.open();
        RollbackPoint scope = own ? null : transaction.scopes.push(transaction, kind, null);
        T result;
        nesting++;
        try {
            result = work.get();
            session.watch.check();
            transaction.requireHealthy(true);
        } catch (SQLException | RuntimeException | Error e) {
            undo(transaction, scope, e);
            throw e;
        } finally {
            nesting--;
            if (scope != null) {
                transaction.scopes.forget(scope);
            }
        }
        if (own && transaction.equals(session.transaction)) {
            new Commit(transaction).run();
        }
        return result;
    }

    private void undo(Transaction transaction, @Nullable RollbackPoint scope, Throwable cause) {
        if (!transaction.equals(session.transaction)) {
            return;
        }
        if (scope == null) {
            abandon(transaction);
            return;
        }
        boolean repairs = scope.kind() == RollbackPoint.Kind.ATTEMPT && !transaction.isDoomed();
        if (!transaction.scopes.contains(scope) || (transaction.failure() != null && !repairs)) {
            // Whoever rolls back further, as someone now must, undoes this too.
            return;
        }
        try {
            transaction.rollBackTo(scope);
            if (repairs) {
                session.faults.reset();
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
        if (transaction == null || transaction.failure() == null || nesting > 0 || !session.watch.isIdle()) {
            return;
        }
        if (transaction.failure() == Transaction.Failure.ROLLED_BACK && !strict && !transaction.managed) {
            abandon(transaction);
        } else if (transaction.isDoomed() || !transaction.scopes.hasSavepoint()) {
            transaction.rollBackBranches();
        }
    }

    /** An error of the driver's own ended a statement. */
    void failed(SQLException e) {
        if (strict && session.inTransaction() && session.faults.standsForServerError(e)) {
            session.open().fail(Transaction.Failure.FAILED, e);
        }
        settle();
    }

    void begin(UnaryOperator<Mode> characteristics) throws SQLException {
        Transaction previous = session.transaction;
        if (session.has(SessionFeature.BEGIN_COMMITS) && previous != null && previous.hasWorked()) {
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
            throw session.dialect
                    .transactionIsActive()
                    .exception(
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
            abandon(transaction);
        } else {
            new Commit(transaction).run();
        }
    }

    void rollback() throws SQLException {
        requireUnmanaged();
        if (session.transaction != null) {
            abandon(session.transaction);
        }
    }

    static void abandon(Transaction transaction) {
        transaction.rollBackBranches();
        transaction.complete(Ending.ROLLED_BACK);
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
        Transaction transaction =
                session.inTransaction() ? session.open() : new Transaction(session.cluster, session, session.mode);
        RollbackPoint namesake = name == null || strict ? null : find(name);
        if (namesake != null) {
            transaction.scopes.forget(namesake);
        }
        return transaction.scopes.push(transaction, RollbackPoint.Kind.SAVEPOINT, name);
    }

    private @Nullable RollbackPoint find(String name) {
        Transaction transaction = session.transaction;
        return transaction == null
                ? null
                : transaction.scopes.find(scope ->
                        scope.name() != null && session.environment.syntax().sameColumn(name, scope.name()));
    }

    Savepoint savepointNamed(String name) throws SQLException {
        requireTransaction("use a savepoint");
        settle();
        RollbackPoint scope = find(name);
        if (scope == null) {
            throw noSuchSavepoint(name);
        }
        return scope;
    }

    void rollbackTo(Savepoint savepoint) throws SQLException {
        RollbackPoint scope = openScope(savepoint);
        scope.transaction().rollBackTo(scope);
        session.faults.reset();
    }

    void release(Savepoint savepoint) throws SQLException {
        RollbackPoint scope = openScope(savepoint);
        session.requireUsable();
        scope.transaction().scopes.close(scope);
    }

    private RollbackPoint openScope(Savepoint savepoint) throws SQLException {
        settle();
        if (savepoint instanceof RollbackPoint scope
                && scope.transaction().equals(session.transaction)
                && scope.transaction().scopes.contains(scope)
                && !scope.transaction().isDoomed()) {
            return scope;
        }
        throw noSuchSavepoint(String.valueOf(savepoint));
    }

    private SQLException noSuchSavepoint(String name) {
        SQLException e = session.dialect.noSuchSavepoint().exception("SAVEPOINT " + name + " does not exist");
        failed(e);
        return e;
    }
}
