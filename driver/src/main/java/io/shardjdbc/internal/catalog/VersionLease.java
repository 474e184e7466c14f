package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Ticker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this process's snapshot of the catalog at most {@link #TERM} old. That decides only how soon it learns of a
 * change: one that it must obey waits for it in a {@link RollCall}. So while the default node does not answer, the last
 * snapshot stays in use, and statements for other nodes go on.
 */
final class VersionLease {
    static final Duration TERM = Duration.ofMillis(400);
    private static final Duration RENEW_AFTER = Duration.ofMillis(250);
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final Duration SILENCE = Duration.ofSeconds(15);
    private static final Logger LOG = LoggerFactory.getLogger(VersionLease.class);

    private final Layout layout;
    private final Membership membership;
    private final Epochs epochs;
    private final Ticker ticker;
    private final AtomicLong readingsBegun = new AtomicLong();
    private final Object reading = new Object();

    private long lastReadingDone;
    private volatile @Nullable Deadline readingIsLate;
    private volatile Records records;
    private volatile long askedAt;
    private volatile boolean unreachable;

    /** The last reading took so long that statements do not wait for the next. */
    private volatile boolean slow;

    private volatile boolean changeExpected;
    private volatile @Nullable SQLException misconfigured;
    private Future<?> renewal = CompletableFuture.completedFuture(true);

    VersionLease(Layout layout, Membership membership, Epochs epochs) {
        this.layout = layout;
        this.membership = membership;
        this.epochs = epochs;
        this.ticker = layout.nodes().ticker();
        this.records = epochs.snapshot().records;
        this.askedAt = ticker.nanos() - TERM.toNanos();
        this.unreachable = layout.startedFrom() != null;
    }

    Snapshot current() throws SQLException {
        if (ticker.nanos() - askedAt >= RENEW_AFTER.toNanos()) {
            renew();
        }
        SQLException fault = misconfigured;
        if (fault != null) {
            throw Errors.configuration(String.valueOf(fault.getMessage()), fault);
        }
        return last();
    }

    /** However old it is. */
    Snapshot last() {
        return epochs.snapshot();
    }

    /** The calls that were open at the last reading. The snapshot is no older than they are. */
    List<ChangeNotice> calls() {
        return records.all(RecordKind.CALL).entrySet().stream()
                .map(call -> new ChangeNotice(call.getKey(), call.getValue()))
                .toList();
    }

    boolean isUnreachable() {
        return unreachable;
    }

    /** Whether {@link #refresh} would only wait behind a reading that the default node does not answer. */
    boolean isSilent() {
        Deadline late = readingIsLate;
        return unreachable && late != null && late.hasPassed();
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
                renewal = layout.nodes().workers().submit(() -> renewQuietly(true));
            }
            running = renewal;
        }
        if (!hasExpired() || slow) {
            return;
        }
        if (!unreachable) {
            if (!await(running, PATIENCE)) {
                unreachable = true;
                layout.defaultNode().noteDown(true);
            }
        } else if (started) {
            // The node may have come back, and the catalog changed, while this process was idle.
            await(running, TERM);
        }
    }

    /** False if the renewal did not end in time. */
    private boolean await(Future<?> running, Duration patience) throws SQLException {
        boolean ended = ticker.after(patience).awaitQuietly(running);
        if (!ended && Thread.currentThread().isInterrupted()) {
            throw ChangeWait.interrupted();
        }
        return ended;
    }

    /** @param founds whether to found the cluster anew if its records are gone, which only a statement should bring about */
    void renewQuietly(boolean founds) {
        try {
            try {
                refresh(founds);
            } catch (SQLException first) {
                // An idle connection that the server has closed says nothing about the node.
                refresh(founds);
            }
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
        refresh(true);
        return last();
    }

    private void refresh(boolean founds) throws SQLException {
        if (layout.isForeseen()) {
            askedAt = ticker.nanos();
            return;
        }
        long earlier = readingsBegun.get();
        synchronized (reading) {
            // Those who wait together share the next reading.
            if (lastReadingDone <= earlier) {
                readingIsLate = ticker.after(TERM);
                try {
                    read(founds);
                } finally {
                    readingIsLate = null;
                }
            }
        }
    }

    private void read(boolean founds) throws SQLException {
        long number = readingsBegun.incrementAndGet();
        long now = ticker.nanos();
        Map<String, Long> sighted = epochs.ahead();
        long token = token();
        if (token == Records.NONE.token() && token != records.token() && !founds) {
            return;
        }
        boolean anew = changeExpected;
        Records read = token != records.token() || anew ? membership.reread() : records;
        Map<String, Long> free = unfenced(read);
        if (!free.isEmpty() && token() != read.token()) {
            read = membership.reread();
        }
        if (anew) {
            changeExpected = false;
        }
        epochs.read(read, free, sighted, anew);
        records = read;
        askedAt = now;
        slow = ticker.nanos() - now > PATIENCE.toNanos();
        unreachable = false;
        layout.defaultNode().noteDown(false);
        // Last, so that a process which may run no statement still answers calls.
        membership.verify(read);
        misconfigured = null;
        lastReadingDone = number;
    }

    /** Those of the unsettled epochs whose tables' fences are free now. */
    private Map<String, Long> unfenced(Records read) throws SQLException {
        Map<String, Long> free = new HashMap<>(read.epochs());
        free.keySet().retainAll(Set.copyOf(epochs.unsettledIn(read)));
        if (!free.isEmpty()) {
            Function<String, String> fence = table -> Locks.name(layout, membership.clusterId(), "fence", table);
            List<String> names = free.keySet().stream().map(fence).toList();
            List<String> held =
                    layout.defaultNode().withControl(SILENCE, c -> layout.ddl().locked(c, names));
            free.keySet().removeIf(table -> held.contains(fence.apply(table)));
        }
        return free;
    }

    private long token() throws SQLException {
        Node node = layout.defaultNode();
        try {
            return node.withControl(
                    SILENCE, c -> Databases.on(layout, node, c).store().token());
        } catch (SQLException e) {
            if (layout.ddl().isMissingObject(e)) {
                return Records.NONE.token();
            }
            throw e;
        }
    }

    /** Goes on from a copy, until the default node answers again. */
    void adopt(RecordCopy copy) {
        expectChange();
        epochs.read(copy);
    }

    /** Gives the next renewal a new version, whatever it finds. */
    void expectChange() {
        changeExpected = true;
    }

    /** Forgets all that was read from the nodes. */
    void invalidate() {
        try {
            refresh();
        } catch (SQLException e) {
            failed(e);
        }
        epochs.forgetTables();
    }
}
