package io.shardjdbc.internal.node;

import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Keeps several pools within one number of connections to their server, when that is too small to give each a share
 * of its own. A pool that needs one more takes the place of another's idle connection. Thread-safe.
 */
final class ConnectionLimit {
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final Duration PAUSE = Duration.ofMillis(20);

    /** Tells the pool that the server is full, not down, so that it goes on trying while someone waits. */
    private static final String TOO_MANY_CONNECTIONS = "53300";

    private final NodeConfig.Budget budget;
    private final Ticker ticker;
    private final List<Connection> open = new ArrayList<>();

    /** The one that gave up a connection longest ago comes first. */
    private final Queue<HikariSource> sources = new ConcurrentLinkedQueue<>();

    ConnectionLimit(NodeConfig.Budget budget, Ticker ticker) {
        this.budget = budget;
        this.ticker = ticker;
    }

    void add(HikariSource source) {
        sources.add(source);
    }

    synchronized Connection open(SqlSupplier<Connection> connect) throws SQLException {
        Deadline deadline = ticker.after(PATIENCE);
        do {
            open.removeIf(Pool::isClosed);
            if (open.size() < budget.connections()) {
                Connection connection = connect.get();
                open.add(connection);
                return connection;
            }
            sources.stream().filter(HikariSource::hasIdle).findFirst().ifPresent(source -> {
                source.distrustIdle();
                sources.remove(source);
                sources.add(source);
            });
        } while (deadline.pause(PAUSE));
        throw new SQLException(
                "All %d connections that the nodes on %s share are in use. Raise its maxCon, or the nodes' budget."
                        .formatted(budget.connections(), budget.server()),
                TOO_MANY_CONNECTIONS);
    }
}
