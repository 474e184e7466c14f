package io.shardjdbc.internal.node;

import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;

/**
 * Looks at every host of the cluster several times a second, where any node has more than one. Thread-safe.
 *
 * <p>Nothing can stop an old primary from taking a write over a connection that is open already, so this is a lease: no
 * connection to such a node is lent unless the hosts were looked at within the {@link #TERM}, and a new primary is left
 * alone for as long. What gets past that is noticed as a lost commit.
 */
final class HostWatch {
    static final Duration TERM = Duration.ofSeconds(1);

    private static final Duration PAUSE = Duration.ofMillis(200);

    /** Enough to find that a host does not take a connection. */
    private static final Duration PATIENCE = Duration.ofSeconds(6);

    private final List<Hosts> nodes = new CopyOnWriteArrayList<>();
    private final Threads threads;
    private final Periodic rounds;
    private volatile long lookedAt;

    HostWatch(Threads threads) {
        this.threads = threads;
        this.rounds = new Periodic(threads, PAUSE, this::renew);
        this.lookedAt = threads.ticker.nanos() - TERM.toNanos();
    }

    void add(Hosts hosts) {
        nodes.add(hosts);
    }

    void remove(Hosts hosts) {
        nodes.remove(hosts);
    }

    /** No I/O, unless the process has only just started or has stood still. */
    void confirm() {
        if (threads.ticker.nanos() - lookedAt >= TERM.toNanos()) {
            lookNow();
            rounds.start();
        }
    }

    /** The first round may only wait for looks that began earlier. */
    void lookNow() {
        round(PATIENCE);
        long began = threads.ticker.nanos();
        round(PATIENCE);
        lookedAt = began;
    }

    /** A hasty round keeps the lease, but does not make up for a time in which nothing was looked at. */
    private void renew() {
        confirm();
        long began = threads.ticker.nanos();
        round(PAUSE);
        lookedAt = began;
    }

    /** @param patience for the hosts that answered last time */
    private void round(Duration patience) {
        Deadline briefly = threads.ticker.after(PAUSE);
        Deadline patiently = threads.ticker.after(patience);
        IdentityHashMap<Future<?>, Deadline> looks = new IdentityHashMap<>();
        for (Hosts hosts : nodes) {
            for (Host host : hosts.all) {
                Deadline deadline = host.last().failure() == null ? patiently : briefly;
                looks.put(host.look(hosts::take), deadline);
            }
        }
        looks.forEach((look, deadline) -> deadline.awaitQuietly(look));
        nodes.forEach(Hosts::choose);
    }
}
