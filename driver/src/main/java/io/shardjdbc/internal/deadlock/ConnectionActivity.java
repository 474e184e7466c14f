package io.shardjdbc.internal.deadlock;

import io.shardjdbc.internal.error.SqlAction;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What one of a session's connections is running. A statement cannot end while the detector is stopping it, so the
 * blow never falls on whatever the connection does next. Thread-safe.
 */
public final class ConnectionActivity {
    private @Nullable Thread thread;
    private long since;
    private boolean woken;
    private @Nullable SQLException verdict;

    public synchronized void begin() {
        thread = Thread.currentThread();
        since = System.nanoTime();
        verdict = null;
    }

    /** Does nothing if nothing is running. */
    public synchronized void end() {
        thread = null;
        if (woken) {
            woken = false;
            Thread.interrupted();
        }
    }

    /** The deadlock for which the last statement was stopped, if it was. Only the first caller is told. */
    public synchronized @Nullable SQLException takeVerdict() {
        SQLException taken = verdict;
        verdict = null;
        return taken;
    }

    /** When the last statement began, by {@link System#nanoTime}. */
    public synchronized long since() {
        return since;
    }

    /** As {@link #since}, or null if that statement has ended. */
    public synchronized @Nullable Long running() {
        return thread == null ? null : since;
    }

    /** Does nothing unless the statement that began then is still running. */
    synchronized void stop(@Nullable Long began, SQLException why, SqlAction how) throws SQLException {
        if (began != null && began.equals(running())) {
            verdict = why;
            how.run();
        }
    }

    /** Ends the wait of a database that runs in the statement's own thread. Returns false if it does not. */
    synchronized boolean wake() {
        // At any other time an interrupt could close the database's file.
        if (thread == null || thread.getState() != Thread.State.TIMED_WAITING) {
            return false;
        }
        woken = true;
        thread.interrupt();
        return true;
    }
}
