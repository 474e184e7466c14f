package io.shardjdbc.internal.session;

import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Ends a session, so that nothing of it is left on any node but what a transaction manager has prepared. */
final class SessionClosing {
    private final SessionState session;
    private final ManagedResource resource;
    private final Queue<Runnable> callbacks = new ConcurrentLinkedQueue<>();
    private volatile boolean aborted;

    SessionClosing(SessionState session, ManagedResource resource) {
        this.session = session;
        this.resource = resource;
    }

    void onClose(Runnable callback) {
        callbacks.add(callback);
    }

    void close() {
        if (session.watchdog.isIdle()) {
            refuseFurtherUse();
            letGo();
        } else {
            abort();
        }
    }

    /** Touches only the connections, since the rest belongs to the thread that may be running a statement. */
    void abort() {
        aborted = true;
        refuseFurtherUse();
        session.watchdog.cancel();
        session.watchdog.slots().forEach(ConnectionSlot::abort);
    }

    /** That thread does the rest. */
    void statementEnded() {
        if (aborted) {
            letGo();
        }
    }

    private void refuseFurtherUse() {
        for (Runnable callback = callbacks.poll(); callback != null; callback = callbacks.poll()) {
            Transaction.quietly(callback);
        }
        session.unusable = new SQLException("The connection is closed.", "08003");
    }

    private void letGo() {
        // Spilling a result that nobody can read any more would be wasted work.
        session.watchdog.slots().stream().filter(slot -> slot.leases > 0).forEach(ConnectionSlot::discard);
        resource.leavePrepared();
        Transaction transaction = session.transaction;
        if (transaction != null) {
            transaction.abandon();
        }
        session.slots.unpinAll();
    }
}
