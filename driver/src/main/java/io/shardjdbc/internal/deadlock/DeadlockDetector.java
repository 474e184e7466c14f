package io.shardjdbc.internal.deadlock;

import io.shardjdbc.internal.deadlock.WatchedSession.HeldConnection;
import io.shardjdbc.internal.dialect.transaction.LockWaitDialect;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Ticker;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the deadlocks that no single node can see. Thread-safe.
 *
 * <p>Only a session with several connections can carry a cycle from one node to another, so only those are watched, and
 * nothing is sent until one of their statements has run for a moment. A {@link DeadlockSearch} then joins the nodes' own
 * lists of lock waits. Every member of a cycle is waiting, so each process that has one is searching too, and posts on
 * the nodes which of their transactions belong together. All arrive at the same {@link WaitGraph} and the same victim,
 * and the process that owns it stops it.
 */
public final class DeadlockDetector {
    /** How long a wait may last that could be part of a cycle, where the lists cannot tell. */
    public static final Duration BOUND = Duration.ofSeconds(6);

    private static final Logger LOG = LoggerFactory.getLogger(DeadlockDetector.class);

    /** How long the search keeps its connections after it was last needed. */
    private static final Duration LINGER = Duration.ofSeconds(1);

    private final Nodes nodes;
    private final LockWaitDialect dialect;
    private final DeadlockSearch search;
    private final Set<WatchedSession> watched = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean patrolling = new AtomicBoolean();

    public DeadlockDetector(Nodes nodes) {
        this.nodes = nodes;
        this.dialect = LockWaitDialect.of(nodes.dialect());
        this.search = new DeadlockSearch(nodes, dialect);
    }

    /** Call it once the session holds a second connection. It is forgotten when it no longer does. */
    public void watch(WatchedSession session) {
        watched.add(session);
        if (!patrolling.get() && patrolling.compareAndSet(false, true)) {
            try {
                nodes.workers().execute(this::patrol);
            } catch (RejectedExecutionException closed) {
                LOG.debug("Nothing to watch: the data source has been closed", closed);
            }
        }
    }

    /** Learns, on any connection to the node, whether the account may see its waits. Asks only the first time. */
    public void tryRights(Node node, Connection connection) throws SQLException {
        search.lookout(node).tryRightsOnce(connection);
    }

    /** Whether some node is known to hide its waits, so that statements must bound their own. */
    public boolean isBlind() {
        return search.isBlind();
    }

    /** Goes by the real clock, whatever the nodes' ticker: it decides nothing but how soon a deadlock is found. */
    private void patrol() {
        PatrolPace pace = new PatrolPace(dialect.listsSeldom());
        long lastSearch = System.nanoTime() - LINGER.toNanos();
        while (Ticker.SYSTEM.sleep(pace.pause())) {
            List<Suspect> suspects = suspects();
            if (suspects.stream().anyMatch(suspect -> suspect.hasRunFor(pace.suspicious()))) {
                boolean found = findsVictim(suspects);
                pace.searched(found, search.lastLookTook(), search.sinceLook());
                lastSearch = System.nanoTime();
            } else {
                pace.foundNoSuspect();
                if (System.nanoTime() - lastSearch >= LINGER.toNanos() && search.rest() && mayStop()) {
                    return;
                }
            }
        }
        search.rest();
    }

    private boolean findsVictim(List<Suspect> suspects) {
        try {
            return search.run(suspects);
        } catch (SQLException | RuntimeException e) {
            LOG.debug("A search for deadlocks failed and will be repeated", e);
            return false;
        }
    }

    private boolean mayStop() {
        if (!watched.isEmpty()) {
            return false;
        }
        patrolling.set(false);
        return watched.isEmpty() || !patrolling.compareAndSet(false, true);
    }

    private List<Suspect> suspects() {
        List<Suspect> suspects = new ArrayList<>();
        for (WatchedSession session : List.copyOf(watched)) {
            List<HeldConnection> connections = session.connections();
            if (connections.size() < 2) {
                watched.remove(session);
                // It may have taken another just now, and found itself still watched.
                if (session.connections().size() > 1) {
                    watched.add(session);
                }
            } else if (connections.stream().anyMatch(held -> held.running() != null)) {
                suspects.add(new Suspect(session, connections));
            }
        }
        return suspects;
    }
}
