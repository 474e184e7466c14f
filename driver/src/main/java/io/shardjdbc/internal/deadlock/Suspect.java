package io.shardjdbc.internal.deadlock;

import io.shardjdbc.internal.deadlock.WatchedSession.HeldConnection;
import io.shardjdbc.internal.dialect.transaction.LockWaitDialect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A session that was running something, and its connections at that moment. */
record Suspect(WatchedSession session, List<HeldConnection> connections) {
    private static final long EPOCH_NANOS =
            TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime();
    private static final int RANDOM_BITS = 10;

    static boolean hasRunFor(HeldConnection connection, Duration time) {
        Long running = connection.running();
        return running != null && System.nanoTime() - running >= time.toNanos();
    }

    boolean hasRunFor(Duration time) {
        return connections.stream().anyMatch(connection -> hasRunFor(connection, time));
    }

    /** Whether what the servers have said of its connections since that moment is true of this very statement. */
    boolean isUnchanged() {
        return session.connections().equals(connections);
    }

    /**
     * Names the transaction to all processes, by the microsecond in which it began. Clocks that differ, and the wrap
     * every three days, change only which transaction is taken for the younger.
     */
    long tag() {
        long began = connections.stream().mapToLong(HeldConnection::began).min().orElseThrow();
        long micros = TimeUnit.NANOSECONDS.toMicros(EPOCH_NANOS + began);
        long random = Math.floorMod(System.identityHashCode(session), 1 << RANDOM_BITS);
        return Math.floorMod(micros << RANDOM_BITS | random, 1L << LockWaitDialect.TAG_BITS);
    }
}
