package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.dialect.driver.Misuse;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Admits callers to one connection's session: one thread at a time, only while it is open, and nothing but an {@link
 * SQLException} on the way out, since frameworks translate no other. A race in a session could hand a physical
 * connection to two borrowers. The hot paths use {@link #enter} and {@link #leave} to save a lambda.
 */
final class SessionGate {
    private final ReentrantLock lock;
    private final NodeDriver driver;
    private volatile boolean closed;

    SessionGate(ReentrantLock lock, NodeDriver driver) {
        this.lock = lock;
        this.driver = driver;
    }

    static SQLException unexpected(RuntimeException e) {
        return new SQLException("The statement failed inside the driver: " + e, "XX000", e);
    }

    <T> T call(SqlSupplier<T> work) throws SQLException {
        enter();
        try {
            checkOpen();
            return work.get();
        } catch (RuntimeException e) {
            throw unexpected(e);
        } finally {
            leave();
        }
    }

    void run(SqlAction work) throws SQLException {
        call(() -> {
            work.run();
            return true;
        });
    }

    void enter() {
        lock.lock();
    }

    void leave() {
        lock.unlock();
    }

    boolean isUsedByAnotherThread() {
        return lock.isLocked() && !lock.isHeldByCurrentThread();
    }

    void checkOpen() throws SQLException {
        if (closed) {
            throw driver.error(Misuse.CLOSED_CONNECTION, "The connection is closed");
        }
    }

    boolean isClosed() {
        return closed;
    }

    /** True for the one caller that closed it. */
    synchronized boolean close() {
        boolean wasOpen = !closed;
        closed = true;
        return wasOpen;
    }
}
