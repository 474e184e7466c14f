package io.shardjdbc;

import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.Secrets;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The driver for {@code jdbc:shard:} URLs. Connections with the same URL, configuration and credentials share pools and
 * plans. The configuration is read for each connection, so a changed file applies to the next one. Deregistering the
 * driver stops every pool and thread that it or its data sources started.
 */
public final class ShardDriver implements Driver {
    /** What the driver's URLs start with. The rest names the configuration. */
    public static final String URL_PREFIX = "jdbc:shard:";

    static final Clusters CLUSTERS = new Clusters();

    static {
        try {
            DriverManager.registerDriver(new ShardDriver(), () -> {
                WarmUp.await();
                CLUSTERS.close(key -> true);
            });
        } catch (SQLException e) {
            throw new ExceptionInInitializerError(e);
        }
        PageHelperAlias.register();
    }

    /** Stops the pools and threads behind a URL now, rather than some seconds after its last connection is closed. */
    public static void shutdown(String url) {
        WarmUp.await();
        CLUSTERS.close(key -> key.source().equals(url));
    }

    static Configuration configuration(String url, @Nullable String user) throws SQLException {
        if (!url.startsWith(URL_PREFIX)) {
            throw Errors.configuration("The URL must start with " + URL_PREFIX + ", but is " + Secrets.hide(url));
        }
        WarmUp.start();
        return ConfigLoader.load(url.substring(URL_PREFIX.length()), user);
    }

    static SQLFeatureNotSupportedException noParentLogger() {
        return new SQLFeatureNotSupportedException("The driver logs through SLF4J", SqlState.REFUSED);
    }

    @Override
    public @Nullable Connection connect(String url, @Nullable Properties properties) throws SQLException {
        if (!acceptsURL(url)) {
            return null;
        }
        Properties given = properties == null ? new Properties() : properties;
        String user = given.getProperty("user");
        Clusters.ClusterKey key =
                Clusters.ClusterKey.of(url, configuration(url, user), user, given.getProperty("password"));
        return DriverConnection.owning(CLUSTERS.use(key));
    }

    @Override
    public boolean acceptsURL(@Nullable String url) throws SQLException {
        if (url == null) {
            throw Errors.configuration("The URL is null");
        }
        return url.startsWith(URL_PREFIX);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties properties) {
        return new DriverPropertyInfo[] {credential("user"), credential("password")};
    }

    private static DriverPropertyInfo credential(String name) {
        DriverPropertyInfo property = new DriverPropertyInfo(name, null);
        property.description = "The " + name + " for nodes whose configuration names none";
        return property;
    }

    @Override
    public int getMajorVersion() {
        return 0;
    }

    @Override
    public int getMinorVersion() {
        return 1;
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw noParentLogger();
    }
}
