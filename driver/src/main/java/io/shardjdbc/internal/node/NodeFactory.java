package io.shardjdbc.internal.node;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the nodes of one cluster, which share limits on connections and what is known of their primaries. */
final class NodeFactory {
    private final @Nullable String user;
    private final @Nullable String password;
    private final Threads threads;
    private final Map<NodeConfig.Budget, ConnectionLimit> limits = new HashMap<>();
    private final Primaries primaries;
    private final HostWatch watch;

    NodeFactory(Configuration config, @Nullable String user, @Nullable String password, Threads threads) {
        this.user = user;
        this.password = password;
        this.threads = threads;
        this.primaries = new Primaries(config.naming().catalogTable());
        this.watch = new HostWatch(threads);
    }

    synchronized Node make(Configuration config, NodeConfig node, int index) throws SQLException {
        PoolFactory pools = new PoolFactory(config, node, user, password, threads, limits);
        return new Node(node, index, pools, pools.hosts(primaries, watch), threads);
    }
}
