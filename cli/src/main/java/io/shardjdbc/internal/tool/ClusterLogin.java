package io.shardjdbc.internal.tool;

import io.shardjdbc.ShardDataSource;
import io.shardjdbc.ShardDriver;
import io.shardjdbc.config.ClusterConfig;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Nodes;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Names a cluster, and the login for those of its nodes that have none.
 *
 * @param location what follows {@code jdbc:shard:} in the URL
 */
public record ClusterLogin(
        String location, @Nullable String user, @Nullable String password) {
    /** Whoever can read a MyCat folder has the nodes' passwords, so its users apply only if one is named. */
    public Configuration load() throws SQLException {
        Configuration config = ConfigLoader.load(location, user);
        return user == null ? config.withoutUsers() : config;
    }

    /** A connection through the driver, as an application gets one. */
    public Connection connect() throws SQLException {
        Configuration config = load();
        // A URL would bring back the users that load() has left out.
        return config.equals(ConfigLoader.load(location, user))
                ? DriverManager.getConnection(ShardDriver.URL_PREFIX + location, user, password)
                : new ShardDataSource(new ClusterConfig(config)).getConnection(user, password);
    }

    /** A cluster of the caller's own, which it must close. */
    public Cluster openCluster() throws SQLException {
        return Cluster.open(load(), user, password);
    }

    /** See {@link Nodes#appoint}. */
    public String appointPrimary(String node, @Nullable String host) throws SQLException {
        return Nodes.appoint(load(), user, password, node, host);
    }

    @Override
    public String toString() {
        return location;
    }

    /** The YAML that means the same as a MyCat folder. Fails if the driver would refuse it. */
    public String converted() throws SQLException {
        String yaml = ConfigLoader.convert(location, user);
        ConfigLoader.fromYaml(yaml);
        return yaml;
    }
}
