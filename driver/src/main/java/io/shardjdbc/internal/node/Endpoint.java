package io.shardjdbc.internal.node;

import io.shardjdbc.internal.config.Secrets;
import io.shardjdbc.internal.dialect.transaction.Connecting;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The way to one server: its URL, login and driver. */
final class Endpoint {
    final String url;
    final Driver driver;

    private final Properties properties = new Properties();
    private final boolean liftsTimeout;

    Endpoint(String url, @Nullable String user, @Nullable String password, Properties extra) throws SQLException {
        this.url = url;
        this.driver = driverFor(url);
        if (!driver.acceptsURL(url)) {
            throw noDriver(url);
        }
        properties.putAll(Connecting.timeouts(url));
        this.liftsTimeout = properties.containsKey(Connecting.HANDSHAKE_TIMEOUT)
                && !extra.containsKey(Connecting.HANDSHAKE_TIMEOUT);
        properties.putAll(extra);
        properties.putAll(Connecting.withoutReconnection(url));
        if (user != null) {
            properties.setProperty("user", user);
        }
        if (password != null) {
            properties.setProperty("password", password);
        }
    }

    private static Driver driverFor(String url) throws SQLException {
        try {
            return DriverManager.getDriver(url);
        } catch (SQLException unregistered) {
            // DriverManager misses drivers in a web application's class loader, and in jars that were merged
            // carelessly.
            try {
                return Class.forName(Objects.requireNonNullElse(Connecting.usualDriver(url), ""))
                        .asSubclass(Driver.class)
                        .getConstructor()
                        .newInstance();
            } catch (ReflectiveOperationException absent) {
                throw noDriver(url);
            }
        }
    }

    private static SQLException noDriver(String url) {
        return Errors.configuration("No JDBC driver accepts " + Secrets.hide(url)
                + ". Check the URL, and add the database's driver to the class path.");
    }

    /** The start of the URL, which names the driver and holds no secret. */
    String scheme() {
        return url.substring(0, url.indexOf(':', "jdbc:".length()) + 1);
    }

    Connection connect() throws SQLException {
        Connection connection = Objects.requireNonNull(driver.connect(url, (Properties) properties.clone()));
        if (liftsTimeout) {
            connection.setNetworkTimeout(Runnable::run, 0);
        }
        return connection;
    }
}
