package io.shardjdbc.internal.node;

import com.zaxxer.hikari.HikariConfig;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.config.ReplicaConfig;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Makes one node's pools from its configuration and the driver's defaults. */
final class PoolFactory {
    /** Above the pools that applications have, since each of their connections may need one of ours. */
    private static final int DEFAULT_SIZE = 64;

    private static final int HELPERS = 4;

    /** One connection for sessions, and one helper. */
    private static final int LEAST_SHARE = 2;

    private static final int HELPER_LOCK_WAIT_SECONDS = 10;
    private static final long IDLE_MILLIS = 30_000;
    private static final long VALIDATION_MILLIS = 2_000;

    private final NodeConfig node;
    private final @Nullable String user;
    private final @Nullable String password;
    private final Threads threads;
    private final ReplicaConfig primary;

    /** The most connections that the node may have to one server. */
    private final int share;

    /** Set where the budget is too small for every pool to have a connection of its own. */
    private final @Nullable ConnectionLimit limit;

    /** @param limits those of the cluster's other nodes, which this adds to */
    PoolFactory(
            Configuration cluster,
            NodeConfig node,
            @Nullable String user,
            @Nullable String password,
            Threads threads,
            Map<NodeConfig.Budget, ConnectionLimit> limits) {
        int even = share(cluster, node);
        this.share = Math.max(even, LEAST_SHARE);
        this.limit = even < LEAST_SHARE
                ? limits.computeIfAbsent(node.budget(), budget -> new ConnectionLimit(budget, threads.ticker))
                : null;
        this.node = node;
        this.user = node.pool().getOrDefault("username", user);
        this.password = node.pool().getOrDefault("password", password);
        this.threads = threads;
        this.primary = node.hosts().get(0);
    }

    private static int share(Configuration cluster, NodeConfig node) {
        NodeConfig.Budget budget = node.budget();
        if (budget == null) {
            return Integer.MAX_VALUE;
        }
        long sharers = cluster.nodes().stream()
                .filter(other -> budget.equals(other.budget()))
                .count();

        return (int) (budget.connections() / sharers);
    }

    private int helperCount() {
        return Math.max(1, Math.min(share / 4, HELPERS));
    }

    Hosts hosts(Primaries primaries, HostWatch watch) throws SQLException {
        HikariConfig config = config("");
        List<Host> all = Each.map(
                node.dataSource() == null ? node.hosts() : List.<ReplicaConfig>of(),
                server -> new Host(endpoint(server, config), config, primaries.catalogTable, threads));
        Hosts hosts = new Hosts(node.name(), all, primaries, watch, threads);
        primaries.add(hosts);
        watch.add(hosts);
        return hosts;
    }

    Pool primary(Hosts hosts) throws SQLException {
        return pool("node " + node.name(), primary, hosts, config(""), 0);
    }

    Pool helpers(Hosts hosts) throws SQLException {
        HikariConfig config = config("-helpers");
        config.setMaximumPoolSize(helperCount());
        config.setMinimumIdle(0);
        return pool("node " + node.name(), primary, hosts, config, HELPER_LOCK_WAIT_SECONDS);
    }

    Pool replica(int index) throws SQLException {
        String name = "replica " + (index + 1) + " of node " + node.name();
        return pool(name, node.replicas().get(index), null, config("-replica-" + (index + 1)), 0);
    }

    /** @param hosts null for a replica */
    private Pool pool(
            String name, ReplicaConfig server, @Nullable Hosts hosts, HikariConfig config, int lockWaitSeconds)
            throws SQLException {
        Pool.PoolLimits limits =
                new Pool.PoolLimits(config.getMaximumPoolSize(), config.getConnectionTimeout(), lockWaitSeconds);
        DataSource supplied = server.dataSource();
        if (supplied != null) {
            return new Pool(name, new ApplicationSource(supplied), limits, threads);
        }
        ConnectionLimit shared = server.equals(primary) ? limit : null;
        Endpoint endpoint = endpoint(server, config);
        Connector connector =
                new Connector(endpoint, hosts == null ? endpoint::connect : hosts::connect, shared, threads);
        HikariSource source = new HikariSource(config, connector, threads);
        if (shared != null) {
            shared.add(source);
        }
        return new Pool(name, source, limits, threads);
    }

    private Endpoint endpoint(ReplicaConfig server, HikariConfig config) throws SQLException {
        return new Endpoint(
                server.url(),
                server.user() != null ? server.user() : user,
                server.password() != null ? server.password() : password,
                config.getDataSourceProperties());
    }

    private HikariConfig config(String suffix) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("maximumPoolSize", Integer.toString(DEFAULT_SIZE));
        properties.setProperty("minimumIdle", "0");
        properties.setProperty("idleTimeout", Long.toString(IDLE_MILLIS));
        properties.setProperty("validationTimeout", Long.toString(VALIDATION_MILLIS));
        properties.putAll(node.pool());
        try {
            HikariConfig config = new HikariConfig(properties);
            config.setPoolName(node.pool().getOrDefault("poolName", "shard-" + node.name()) + suffix);
            config.setMaximumPoolSize(Math.min(config.getMaximumPoolSize(), share - helperCount()));
            // The logical connection decides about autocommit, and a node that is down must not stop the others.
            config.setAutoCommit(true);
            config.setInitializationFailTimeout(-1);
            return config;
        } catch (RuntimeException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw Errors.configuration(
                    "The pool of node " + node.name() + " is misconfigured: " + cause.getMessage(), e);
        }
    }
}
