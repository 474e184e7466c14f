package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.ManagedCommit;
import io.shardjdbc.internal.commit.ManagerXid;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.error.SqlState;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A session as one resource of a transaction manager, however many nodes it uses. Like the databases' own resources, it
 * serves one transaction at a time, from its start to its completion.
 */
final class ManagedResource implements XAResource, ManagedCommit.Preparer {
    private final SessionState session;
    private final TransactionControl control;
    private final Transactions transactions;
    private @Nullable ManagerXid current;
    private @Nullable ManagedCommit prepared;

    ManagedResource(SessionState session, TransactionControl control) {
        this.session = session;
        this.control = control;
        this.transactions = session.transactions;
    }

    @Override
    public synchronized void start(Xid xid, int flags) throws XAException {
        if (flags == TMJOIN || flags == TMRESUME) {
            unprepared(xid).detached = false;
            return;
        }
        if (flags != TMNOFLAGS) {
            throw error(XAException.XAER_INVAL, "Unknown flags " + flags + ".");
        }
        if (control.isManaged()) {
            throw error(
                    isCurrent(xid) ? XAException.XAER_DUPID : XAException.XAER_PROTO,
                    "This connection's last transaction has not been completed.");
        }
        if (session.transaction != null && session.transaction.hasWorked()) {
            throw error(XAException.XAER_OUTSIDE, "This connection is in the middle of a local transaction.");
        }
        try {
            control.commit();
            session.requireUsable();
        } catch (SQLException e) {
            throw error(XAException.XAER_RMFAIL, e);
        }
        Transaction transaction = session.open();
        transaction.managed = true;
        transaction.id = transactions.newId(transactions.nodes.defaultNode());
        current = ManagerXid.of(xid);
    }

    @Override
    public synchronized void end(Xid xid, int flags) throws XAException {
        Transaction transaction = unprepared(xid);
        transaction.detached = true;
        if (flags == TMFAIL) {
            transaction.fail(
                    Transaction.Failure.ROLLED_BACK,
                    new SQLException("The transaction manager marked the transaction as failed.", "40000"));
        }
    }

    private boolean isCurrent(Xid xid) {
        return control.isManaged() && ManagerXid.of(xid).equals(current);
    }

    private Transaction unprepared(Xid xid) throws XAException {
        Transaction transaction = session.transaction;
        if (transaction == null || !isCurrent(xid)) {
            throw unknown();
        }
        if (prepared != null) {
            throw error(XAException.XAER_PROTO, "The transaction has been prepared.");
        }
        return transaction;
    }

    @Override
    public synchronized int prepare(Xid xid) throws XAException {
        Transaction transaction = unprepared(xid);
        if (transaction.writers().isEmpty()) {
            commitInOnePhase(transaction);
            return XA_RDONLY;
        }
        transaction.detached = true;
        ManagedCommit commit = new ManagedCommit(transactions, transaction);
        try {
            commit.prepare(ManagerXid.of(xid));
        } catch (SQLException e) {
            throw rolledBack(e);
        }
        prepared = commit;
        transactions.preparedFor.put(ManagerXid.of(xid).text(), this);
        return XA_OK;
    }

    private static void commitInOnePhase(Transaction transaction) throws XAException {
        transaction.detached = false;
        try {
            transaction.commit();
        } catch (SQLException e) {
            throw SqlState.UNKNOWN_OUTCOME.equals(e.getSQLState()) ? error(XAException.XAER_RMFAIL, e) : rolledBack(e);
        }
    }

    @Override
    public void commit(Xid xid, boolean onePhase) throws XAException {
        if (onePhase) {
            synchronized (this) {
                commitInOnePhase(unprepared(xid));
            }
        } else {
            finish(xid, true);
        }
    }

    @Override
    public void rollback(Xid xid) throws XAException {
        synchronized (this) {
            if (isCurrent(xid) && prepared == null) {
                unprepared(xid).abandon();
                return;
            }
        }
        finish(xid, false);
    }

    /** Through the connection that prepared it if that is open, since MariaDB lets no other. */
    private void finish(Xid xid, boolean commit) throws XAException {
        ManagerXid name = ManagerXid.of(xid);
        ManagedCommit.Preparer owner = transactions.preparedFor.get(name.text());
        try {
            if ((owner == null || !owner.finishOwn(name, commit))
                    && !ManagedCommit.finishLeft(transactions, name, commit)) {
                throw unknown();
            }
        } catch (SQLException e) {
            throw error(XAException.XAER_RMFAIL, e);
        }
    }

    @Override
    public synchronized boolean finishOwn(ManagerXid xid, boolean commit) throws SQLException, XAException {
        ManagedCommit held = xid.equals(current) ? takePrepared() : null;
        if (held != null && !held.finish(commit)) {
            throw error(
                    commit ? XAException.XA_HEURRB : XAException.XA_HEURCOM,
                    "The transaction had already been decided the other way.");
        }
        return held != null;
    }

    private @Nullable ManagedCommit takePrepared() {
        ManagedCommit held = prepared;
        prepared = null;
        if (held != null && current != null) {
            transactions.preparedFor.remove(current.text());
        }
        return held;
    }

    /** The session is closing, and a prepared transaction must outlive it. */
    synchronized void leavePrepared() {
        ManagedCommit held = takePrepared();
        if (held != null) {
            held.leave();
        }
    }

    @Override
    public Xid[] recover(int flags) throws XAException {
        if ((flags & TMSTARTRSCAN) == 0) {
            return new Xid[0];
        }
        try {
            return ManagedCommit.waiting(transactions);
        } catch (SQLException e) {
            throw error(XAException.XAER_RMFAIL, e);
        }
    }

    /** Nothing is ever completed heuristically, so there is nothing to forget. */
    @Override
    public void forget(Xid xid) {}

    /** Two connections cannot share a transaction's branches. */
    @Override
    public boolean isSameRM(XAResource other) {
        return equals(other);
    }

    @Override
    public int getTransactionTimeout() {
        return 0;
    }

    @Override
    public boolean setTransactionTimeout(int seconds) {
        return false;
    }

    private static XAException unknown() {
        return error(XAException.XAER_NOTA, "There is no such transaction.");
    }

    private static XAException rolledBack(SQLException e) {
        return error(SqlState.isIn(e, "23") ? XAException.XA_RBINTEGRITY : XAException.XA_RBROLLBACK, e);
    }

    private static XAException error(int code, SQLException cause) {
        XAException e = error(code, String.valueOf(cause.getMessage()));
        e.initCause(cause);
        return e;
    }

    private static XAException error(int code, String message) {
        XAException e = new XAException(message);
        e.errorCode = code;
        return e;
    }
}
