package io.shardjdbc.internal.failover;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Sightings;
import io.shardjdbc.internal.dialect.transaction.FailoverDialect;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.HostReport;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Parallel;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this process's {@link Sightings}. Shortly after a write to a node that has replicas, it reads the node's position; and it
 * leaves what it has seen on two nodes, so that this outlives both the process and any one node. Writers only set a flag.
 * Thread-safe.
 */
final class Witness {
    private static final Logger LOG = LoggerFactory.getLogger(Witness.class);
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final Duration BETWEEN_STORES = Duration.ofSeconds(1);
    private static final Duration SILENCE = Duration.ofSeconds(3);
    private static final int KEEPERS = 2;

    private final Catalog catalog;
    private final Nodes nodes;

    /** The nodes that have had replicas, while their primaries are trusted. */
    private final Map<Node, HostReport> followed = new ConcurrentHashMap<>();

    private final Set<Node> replicated = ConcurrentHashMap.newKeySet();
    private final Set<Node> written = ConcurrentHashMap.newKeySet();
    private final Map<Node, Sightings.LogPosition> positions = new ConcurrentHashMap<>();
    private final Map<Node, Synchrony> synchronies = new ConcurrentHashMap<>();
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile Future<?> rounds = CompletableFuture.completedFuture(true);
    private volatile boolean closing;

    // Only the rounds use these two.
    private Sightings stored = Sightings.NONE;
    private Deadline nextStore;

    Witness(Catalog catalog) {
        this.catalog = catalog;
        this.nodes = catalog.layout().nodes();
        this.nextStore = nodes.ticker().after(Duration.ZERO);
    }

    /** For a primary that nobody doubts. */
    void follow(Node node, HostReport primary) {
        if (primary.isReplicated() || node.hosts().areSeveral()) {
            replicated.add(node);
        }
        if (replicated.contains(node)) {
            followed.put(node, primary);
            node.onWrite(() -> wrote(node));
        }
    }

    /** Until the node is followed again, nothing replaces what was seen of it. */
    synchronized void leave(Node node) {
        followed.remove(node);
    }

    synchronized void forget(Node node) {
        positions.remove(node);
    }

    Sightings sightings() {
        Sightings seen = Sightings.NONE;
        for (Map.Entry<Node, Sightings.LogPosition> position : positions.entrySet()) {
            seen = seen.with(position.getKey(), position.getValue());
        }
        for (Map.Entry<String, Catalog.Draw> draw : catalog.draws().entrySet()) {
            seen = seen.with(draw.getKey(), draw.getValue());
        }
        return seen;
    }

    private void wrote(Node node) {
        if (followed.containsKey(node) && !written.contains(node)) {
            written.add(node);
            start();
        }
    }

    private void start() {
        if (running.compareAndSet(false, true)) {
            rounds = nodes.inBackground(this::keepUp);
        }
    }

    private void keepUp() {
        try {
            boolean last;
            do {
                last = closing;
                List<Node> due = List.copyOf(written);
                due.forEach(written::remove);
                var unused = new Parallel(nodes.workers()).each(due, this::look);
                if (last || nextStore.hasPassed()) {
                    store();
                }
            } while (!last
                    && nodes.ticker().sleep(PAUSE)
                    && !(written.isEmpty() && sightings().equals(stored)));
        } finally {
            running.set(false);
        }
        if (!written.isEmpty()) {
            start();
        }
    }

    private void look(Node node) throws SQLException {
        HostReport primary = followed.get(node);
        if (primary == null || node.isDown()) {
            return;
        }
        FailoverDialect dialect = primary.dialect();
        Synchrony synchrony = synchronies.computeIfAbsent(node, first -> new Synchrony(nodes.ticker()));
        String position = node.withControl(SILENCE, connection -> {
            String now = dialect.position(connection);
            // It may be past commits that still wait for a replica, and that nobody has been told of.
            if (synchrony.isOn(() -> dialect.isSynchronous(connection))
                    && nodes.ticker().sleep(PAUSE)) {
                dialect.position(connection);
            }
            return now;
        });
        synchronized (this) {
            HostReport still = followed.get(node);
            if (still != null && still.run().equals(primary.run()) && !position.isEmpty()) {
                positions.put(node, new Sightings.LogPosition(primary.run(), position));
            }
        }
    }

    private void store() {
        Sightings earlier = stored;
        Sightings seen = sightings();
        if (seen.equals(earlier)) {
            return;
        }
        List<Node> keepers = nodes.all().stream()
                .filter(node -> !node.isDown())
                .limit(KEEPERS)
                .toList();
        SQLException failure = new Parallel(nodes.workers())
                .each(
                        keepers,
                        node -> node.withControl(SILENCE, connection -> {
                            seen.store(earlier, catalog.layout(), node, connection);
                            return true;
                        }));
        if (failure != null) {
            LOG.debug("Could not store how far the nodes have come", failure);
        }
        stored = seen;
        nextStore = nodes.ticker().after(BETWEEN_STORES);
    }

    /** Stores what has been seen since the last time. */
    void close() {
        closing = true;
        nodes.ticker().after(SILENCE).awaitQuietly(rounds);
    }
}
