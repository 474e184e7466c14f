package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Ticker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this process's snapshot of the catalog at most {@link #TERM} old. Under load the version is asked for in the
 * background before the term ends; after a pause the first statement waits for the answer.
 *
 * <p>While the default node does not answer, the last snapshot stays in use, so that statements for other nodes go on:
 * nobody can change the catalog without that node.
 */
final class VersionLease {
    static final Duration TERM = Duration.ofMillis(400);
    private static final Duration RENEW_AFTER = Duration.ofMillis(250);
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final int MOST_REPEATS = 3;
    private static final Logger LOG = LoggerFactory.getLogger(VersionLease.class);

    private final Layout layout;
    private final Membership membership;
    private final Readers readers;
    final Ticker ticker;
    private final AtomicLong versions = new AtomicLong();
    private final Object reading = new Object();

    private volatile Snapshot snapshot;
    private volatile long askedAt;
    private volatile boolean unreachable;
    private volatile boolean changeExpected;
    private volatile @Nullable SQLException misconfigured;
    private Future<?> renewal = CompletableFuture.completedFuture(true);

    VersionLease(Layout layout, Membership membership, Readers readers, Records records) {
        this.layout = layout;
        this.membership = membership;
        this.readers = readers;
        this.ticker = layout.nodes().ticker();
        this.snapshot = new Snapshot(nextVersion(), records, layout);
        this.askedAt = ticker.nanos() - TERM.toNanos();
    }

    long nextVersion() {
        return versions.incrementAndGet();
    }

    Snapshot current() throws SQLException {
        if (ticker.nanos() - askedAt >= RENEW_AFTER.toNanos()) {
            renew();
            // An answer that was long on its way may be out of date as it arrives.
            for (int again = 0; again < MOST_REPEATS && !unreachable && hasExpired(); again++) {
                renew();
            }
        }
        SQLException fault = misconfigured;
        if (fault != null) {
            throw Errors.configuration(String.valueOf(fault.getMessage()), fault);
        }
        return snapshot;
    }

    /** However old it is. */
    Snapshot last() {
        return snapshot;
    }

    long askedAt() {
        return askedAt;
    }

    boolean isUnreachable() {
        return unreachable;
    }

    private boolean hasExpired() {
        return ticker.nanos() - askedAt >= TERM.toNanos();
    }

    private void renew() throws SQLException {
        Future<?> running;
        boolean started;
        synchronized (this) {
            started = renewal.isDone();
            if (started) {
                renewal = layout.nodes().workers().submit(this::renewQuietly);
            }
            running = renewal;
        }
        if (!hasExpired()) {
            return;
        }
        if (!unreachable) {
            if (!await(running, PATIENCE)) {
                unreachable = true;
            }
        } else if (started) {
            // The node may have come back, and the catalog changed, while this process was idle.
            await(running, TERM);
        }
    }

    /** False if the renewal did not end in time. */
    private boolean await(Future<?> running, Duration patience) throws SQLException {
        try {
            boolean ended = ticker.after(patience).await(running);
            if (!ended && Thread.currentThread().isInterrupted()) {
                throw Locks.interrupted();
            }
            return ended;
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        }
    }

    private void renewQuietly() {
        try {
            try {
                refresh();
            } catch (SQLException first) {
                // An idle connection that the server has closed says nothing about the node.
                refresh();
            }
            misconfigured = null;
        } catch (SQLException e) {
            failed(e);
        }
    }

    private void failed(SQLException e) {
        askedAt = ticker.nanos();
        if (SqlState.CONFIGURATION.equals(e.getSQLState())) {
            misconfigured = e;
        } else if (!unreachable) {
            unreachable = true;
            LOG.warn("Cannot read the catalog's version; going on with the last one: {}", e.getMessage());
        }
    }

    /** Reads the version now, and the records if it has changed. */
    Snapshot refresh() throws SQLException {
        synchronized (reading) {
            long now = ticker.nanos();
            readers.renewIfDue();
            if (token() != snapshot.records.token() || changeExpected) {
                changeExpected = false;
                snapshot = new Snapshot(nextVersion(), membership.reread(), layout);
            }
            askedAt = now;
            unreachable = false;
            return snapshot;
        }
    }

    private long token() throws SQLException {
        try {
            return Databases.committed(layout).store().token();
        } catch (SQLException e) {
            if (layout.ddl().isMissingObject(e)) {
                return Records.NONE.token();
            }
            throw e;
        }
    }

    /** Gives the next renewal a new version, whatever it finds. */
    void expectChange() {
        changeExpected = true;
    }

    /** Forgets all that was read from the nodes. */
    void invalidate() {
        synchronized (reading) {
            try {
                refresh();
            } catch (SQLException e) {
                failed(e);
            }
            snapshot = new Snapshot(nextVersion(), snapshot.records, layout);
        }
    }
}
