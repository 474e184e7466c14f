package io.shardjdbc.internal.cli.common;

import io.shardjdbc.ShardDataSource;
import io.shardjdbc.ShardDriver;
import io.shardjdbc.config.ClusterConfig;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a cluster. A command declares {@code @Mixin private final ConfigOption config = new ...}. */
public final class ConfigOption {
    @Option(
            names = {"-c", "--config"},
            required = true,
            paramLabel = "FILE_OR_FOLDER",
            description = "A shard.yaml, or a MyCat folder.")
    private String location = "";

    @Option(names = "--user", description = "The user for nodes that name none.")
    private @Nullable String user;

    @Option(
            names = "--password",
            arity = "0..1",
            interactive = true,
            description = "That user's password; asked for if no value follows. Default: the variable SHARD_PASSWORD.")
    private @Nullable String password;

    /** What follows {@code jdbc:shard:} in the URL. */
    public String location() {
        return location.startsWith(ShardDriver.URL_PREFIX)
                ? location.substring(ShardDriver.URL_PREFIX.length())
                : location;
    }

    public String url() {
        return ShardDriver.URL_PREFIX + location();
    }

    public @Nullable String user() {
        return user;
    }

    public @Nullable String password() {
        return password != null ? password : System.getenv("SHARD_PASSWORD");
    }

    /** Whoever can read a MyCat folder has the nodes' passwords, so its users apply only if one is named. */
    public Configuration load() throws SQLException {
        Configuration config = ConfigLoader.load(location(), user);
        return user == null ? config.withoutUsers() : config;
    }

    /** A connection through the driver, as an application gets one. */
    public Connection connect() throws SQLException {
        Configuration config = load();
        // A URL would bring back the users that load() has left out.
        return config.equals(ConfigLoader.load(location(), user))
                ? DriverManager.getConnection(url(), user, password())
                : new ShardDataSource(new ClusterConfig(config)).getConnection(user, password());
    }
}
