package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Breaks the connections on which work waits for a silent node that it could do without. A timeout would not do, since the
 * work may be waiting for a lock: so the node is asked on other connections. Thread-safe.
 */
public final class SilenceWatch {
    private static final Logger LOG = LoggerFactory.getLogger(SilenceWatch.class);
    private static final Duration PAUSE = Duration.ofMillis(500);

    /** Gives the work's connections to a node, or none if it needs that node. It is asked on another thread. */
    public interface Dispensable extends SqlFunction<Node, List<Link>> {}

    private final List<Node> nodes;
    private final Threads threads;
    private final Periodic rounds;
    private final Set<Dispensable> running = ConcurrentHashMap.newKeySet();

    /** What was running at the last round. Only the rounds use it. */
    private List<Dispensable> earlier = List.of();

    SilenceWatch(List<Node> nodes, Threads threads) {
        this.nodes = nodes;
        this.threads = threads;
        this.rounds = new Periodic(threads, PAUSE, this::look);
    }

    public <T> T during(Dispensable links, SqlSupplier<T> work) throws SQLException {
        rounds.start();
        running.add(links);
        try {
            return work.get();
        } finally {
            running.remove(links);
        }
    }

    private void look() {
        for (Node node : nodes) {
            SqlAction.attempt(() -> abandonIfSilent(node), LOG, "Could not tell whether node " + node + " is silent");
        }
        earlier = List.copyOf(running);
    }

    private void abandonIfSilent(Node node) throws SQLException {
        if (!overdue(node).isEmpty() && isSilent(node)) {
            overdue(node).forEach(threads::sever);
        }
    }

    private List<Link> overdue(Node node) throws SQLException {
        List<Link> links = new ArrayList<>();
        for (Dispensable work : earlier) {
            links.addAll(running.contains(work) ? work.apply(node) : List.of());
        }
        return links;
    }

    /** The first attempt may use a connection that is older than a restart, and the second has a new one. */
    private static boolean isSilent(Node node) {
        return IntStream.range(0, 2).noneMatch(attempt -> answers(node));
    }

    private static boolean answers(Node node) {
        try {
            node.withControl(Host.SILENCE, connection -> Queries.any(connection, "SELECT 1"));
            return true;
        } catch (SQLException e) {
            return !Connecting.isDown(e);
        }
    }
}
