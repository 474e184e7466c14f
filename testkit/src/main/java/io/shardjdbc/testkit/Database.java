package io.shardjdbc.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** One plain database, from {@link Server#createDatabase()}. Closing drops it, whoever is still connected. */
public record Database(Server server, String name) implements AutoCloseable {
    private static final int MYSQL_UNKNOWN_THREAD = 1094;

    public String url() {
        return server.url(name);
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), Server.USER, Server.PASSWORD);
    }

    public Connection connectAsAdministrator() throws SQLException {
        return server.engine() == Engine.H2
                ? connect()
                : DriverManager.getConnection(url(), Server.ADMINISTRATOR, Server.ADMINISTRATOR);
    }

    /** Runs statements in this database as the administrator. */
    public void administer(String... statements) throws SQLException {
        try (Connection admin = connectAsAdministrator()) {
            Sql.execute(admin, statements);
        }
    }

    @Override
    public void close() throws SQLException {
        switch (server.engine()) {
            case MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER -> dropFromMySql();
            case POSTGRESQL -> dropFromPostgres();
            case H2 -> {
                try (Connection connection = connect()) {
                    Sql.execute(connection, "SHUTDOWN");
                }
            }
        }
    }

    private void dropFromMySql() throws SQLException {
        try (Connection admin = server.connect()) {
            for (String id : Sql.column(admin, "SELECT id FROM information_schema.processlist WHERE db = ?", name)) {
                try {
                    Sql.execute(admin, "KILL " + id);
                } catch (SQLException e) {
                    if (e.getErrorCode() != MYSQL_UNKNOWN_THREAD) {
                        throw e;
                    }
                }
            }
            // A branch that a test left prepared keeps its locks: fail rather than hang.
            Sql.execute(admin, "SET lock_wait_timeout = 20, innodb_lock_wait_timeout = 20", "DROP DATABASE " + name);
            Sql.execute(admin, "REVOKE ALL ON %s.* FROM %s".formatted(name, Server.USER));
        }
    }

    private void dropFromPostgres() throws SQLException {
        try (Connection admin = server.connect()) {
            String prepared = "SELECT quote_literal(gid) FROM pg_prepared_xacts WHERE database = ?";
            for (String gid : Sql.column(admin, prepared, name)) {
                administer("ROLLBACK PREPARED " + gid);
            }
            Sql.execute(admin, "DROP DATABASE " + name + " WITH (FORCE)");
        }
    }
}
