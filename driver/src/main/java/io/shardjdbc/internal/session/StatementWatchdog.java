package io.shardjdbc.internal.session;

import io.shardjdbc.internal.dialect.transaction.SessionError;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stops a session's current statement on every node: on cancel, on timeout, or when it is lost on one. Thread-safe. */
final class StatementWatchdog implements Cancellation {
    private static final Logger LOG = LoggerFactory.getLogger(StatementWatchdog.class);

    /** A cancel that reaches a server before the statement does is ignored, so it is repeated. */
    private static final Duration REPEAT = Duration.ofMillis(250);

    private static final long SILENCE_GRACE_MILLIS = 3000;

    final SessionConnections connections = new SessionConnections(this);

    private final Nodes nodes;
    private final List<ConnectionSlot> slots = new CopyOnWriteArrayList<>();
    private int depth;
    private @Nullable Future<?> timeout;
    private int timeoutSeconds;
    private volatile long statement;

    /** Makes a fresh exception for each thread that must stop. */
    private volatile @Nullable Supplier<SQLException> reason;

    StatementWatchdog(Nodes nodes) {
        this.nodes = nodes;
    }

    /** Every slot of the session, helpers included. */
    List<ConnectionSlot> slots() {
        return slots;
    }

    /** The session's connections to the node's primary. */
    List<Link> linksTo(Node node) {
        return slots.stream()
                .filter(slot -> slot.node == node && slot.role != ConnectionSlot.Role.REPLICA)
                .flatMap(slot -> Stream.ofNullable(slot.link()))
                .toList();
    }

    /** Returns whether this begins a statement, as opposed to a part of one. */
    synchronized boolean begin(int seconds) {
        if (depth++ > 0) {
            return false;
        }
        long number = statement + 1;
        statement = number;
        timeoutSeconds = seconds;
        if (seconds > 0) {
            startTimeout(number, seconds);
        }
        return true;
    }

    private void startTimeout(long number, int seconds) {
        try {
            timeout = nodes.timer().schedule(() -> stop(number, () -> timedOut(seconds)), seconds, TimeUnit.SECONDS);
        } catch (RejectedExecutionException closed) {
            reason = () -> new SQLException("The data source has been closed.", "08003");
        }
    }

    /** Returns whether this ends a statement, as opposed to a part of one. */
    synchronized boolean end() {
        if (depth == 0 || --depth > 0) {
            return false;
        }
        if (timeout != null) {
            timeout.cancel(false);
            timeout = null;
        }
        if (reason != null) {
            reason = null;
        }
        return true;
    }

    /** For the session's own threads. */
    boolean isIdle() {
        return depth == 0;
    }

    /**
     * How long the current statement waits for a node that says nothing at all, since no cancel reaches one; 0 for ever.
     * It leaves a server that does hear the cancel as long to undo the statement as that has run.
     */
    int silenceMillis() {
        return depth == 0 || timeoutSeconds <= 0
                ? 0
                : (int) Math.min(timeoutSeconds * 2000L + SILENCE_GRACE_MILLIS, Integer.MAX_VALUE);
    }

    /** The number of the current statement, or else of the last. */
    long statement() {
        return statement;
    }

    void cancel() {
        stop(statement, () -> SessionError.CANCELLED.on(nodes.dialect(), "The statement was cancelled."));
    }

    /** Stops the rest of a statement whose transaction is lost, and makes every part report why. */
    void abandon(SQLException cause) {
        if (!isIdle()) {
            stop(statement, () -> copy(cause));
        }
    }

    static SQLException copy(SQLException original) {
        SQLException copy = Errors.of(
                String.valueOf(original.getMessage()),
                Objects.requireNonNullElse(original.getSQLState(), "HY000"),
                original.getErrorCode());
        copy.initCause(original);
        return copy;
    }

    private SQLException timedOut(int seconds) {
        return SessionError.TIMED_OUT.on(
                nodes.dialect(), "The statement was cancelled after its timeout of " + seconds + " s.");
    }

    /** After a statement has ended, this still stops the results that it is streaming. */
    private synchronized void stop(long number, Supplier<SQLException> why) {
        if (number != statement || reason != null) {
            return;
        }
        if (depth > 0) {
            reason = why;
        }
        try {
            for (ConnectionSlot slot : slots) {
                if (slot.isRunning()) {
                    nodes.workers().execute(() -> interrupt(slot, number));
                }
            }
        } catch (RejectedExecutionException closed) {
            LOG.debug("Nothing to cancel: the data source has been closed", closed);
        }
    }

    private void interrupt(ConnectionSlot slot, long number) {
        while (slot.cancel(number) && reason != null) {
            if (!nodes.ticker().sleep(REPEAT)) {
                return;
            }
        }
    }

    @Override
    public void check() throws SQLException {
        Supplier<SQLException> why = reason;
        if (why != null) {
            throw why.get();
        }
    }

    /** The reason why the statement was stopped, if it was; otherwise the node's own error. */
    SQLException explain(SQLException nodeError) {
        Supplier<SQLException> why = reason;
        if (why == null) {
            return nodeError;
        }
        SQLException stopped = why.get();
        stopped.addSuppressed(nodeError);
        return stopped;
    }
}
