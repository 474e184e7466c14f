package io.shardjdbc.testkit;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** A further login, from {@link Fixture#createAccount}, with a configuration in which it reaches the nodes. */
public record Account(String name, Path config, String plainUrl) {
    /** A new connection through the driver, for the caller to close. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(Fixture.url(config));
    }

    /** A new connection to the plain database, for the caller to close. */
    public Connection connectPlain() throws SQLException {
        return DriverManager.getConnection(plainUrl, name, Server.PASSWORD);
    }
}
