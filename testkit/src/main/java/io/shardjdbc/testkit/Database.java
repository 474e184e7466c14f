package io.shardjdbc.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** One plain database, from {@link Server#createDatabase()}. Closing drops it, whoever is still connected. */
public record Database(Server server, String name) implements AutoCloseable {
    private static final int MARIADB_UNKNOWN_THREAD = 1094;

    public String url() {
        return server.url(name);
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), Server.USER, Server.PASSWORD);
    }

    @Override
    public void close() throws SQLException {
        switch (server.engine()) {
            case MARIADB, MARIADB_CONNECTOR_J -> dropFromMariaDb();
            case POSTGRESQL -> dropFromPostgres();
            case H2 -> {
                try (Connection connection = connect()) {
                    Sql.execute(connection, "SHUTDOWN");
                }
            }
        }
    }

    private void dropFromMariaDb() throws SQLException {
        try (Connection admin = server.connect()) {
            for (String id : Sql.column(admin, "SELECT id FROM information_schema.processlist WHERE db = ?", name)) {
                try {
                    Sql.execute(admin, "KILL " + id);
                } catch (SQLException e) {
                    if (e.getErrorCode() != MARIADB_UNKNOWN_THREAD) {
                        throw e;
                    }
                }
            }
            // A branch that a test left prepared keeps its locks: fail rather than hang.
            Sql.execute(admin, "SET lock_wait_timeout = 20, innodb_lock_wait_timeout = 20", "DROP DATABASE " + name);
        }
    }

    private void dropFromPostgres() throws SQLException {
        try (Connection admin = server.connect()) {
            String prepared = "SELECT quote_literal(gid) FROM pg_prepared_xacts WHERE database = ?";
            for (String gid : Sql.column(admin, prepared, name)) {
                try (Connection inside = connect()) {
                    Sql.execute(inside, "ROLLBACK PREPARED " + gid);
                }
            }
            Sql.execute(admin, "DROP DATABASE " + name + " WITH (FORCE)");
        }
    }
}
