package io.shardjdbc.testkit;

import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntSupplier;

/** The address of a database server, on which {@link #USER} may do everything. */
public record Server(Engine engine, int port) {
    public static final String USER = "app";
    public static final String PASSWORD = "app";

    private static final Map<Engine, Integer> SHARED_PORTS = new EnumMap<>(Engine.class);

    /**
     * The server that all tests of this JVM share, started on first use. Leave its global settings alone; a test that
     * changes them, or kills the server, starts a {@link PrivateServer}.
     *
     * <p>The variables {@code SHARD_TEST_MARIADB} and {@code SHARD_TEST_POSTGRESQL} may name servers that already run
     * on the loopback address, such as {@code jdbc:mariadb://127.0.0.1:3306/}.
     */
    public static synchronized Server shared(Engine engine) {
        Engine program = engine.isMySqlFamily() ? Engine.MARIADB : engine;
        return new Server(engine, SHARED_PORTS.computeIfAbsent(program, Server::sharedPort));
    }

    public String url(String database) {
        return engine.url(port, database);
    }

    /** A connection to the server rather than to a test's database. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(engine == Engine.POSTGRESQL ? "postgres" : ""), USER, PASSWORD);
    }

    /** An empty database whose name no other run uses. */
    public Database createDatabase() throws SQLException {
        String name =
                "test_" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        if (engine != Engine.H2) {
            try (Connection admin = connect()) {
                Sql.execute(admin, "CREATE DATABASE " + name);
            }
        }
        return new Database(this, name);
    }

    boolean answers() throws SQLException {
        try (Connection connection = connect()) {
            return connection.isValid(0);
        }
    }

    private static int sharedPort(Engine program) {
        return switch (program) {
            case MARIADB, MARIADB_CONNECTOR_J -> sharedPort(program, MariaDbProgram::startContainer);
            case POSTGRESQL -> sharedPort(program, PostgresProgram::startContainer);
            case H2 -> 0;
        };
    }

    private static int sharedPort(Engine program, IntSupplier container) {
        String variable = "SHARD_TEST_" + program.name();
        String running = System.getenv(variable);
        if (running == null || running.isEmpty()) {
            return Containers.AVAILABLE
                    ? container.getAsInt()
                    : PrivateServer.start(program).port();
        }
        URI address = URI.create(running.replaceFirst("^jdbc:", ""));
        if (!Ports.HOST.equals(address.getHost()) || address.getPort() < 0) {
            throw new IllegalStateException(variable + " must look like " + program.url(1234, ""));
        }
        return address.getPort();
    }
}
