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

/** The address of a database server, on which {@link #USER} has the manual's {@link Rights} and no others. */
public record Server(Engine engine, int port) {
    public static final String USER = "app";
    public static final String PASSWORD = "app";

    /** The name and the password of the account that may do everything. */
    public static final String ADMINISTRATOR = "admin";

    private static final Map<Engine, Integer> SHARED_PORTS = new EnumMap<>(Engine.class);

    /**
     * The server that all tests of this JVM share, started on first use. Leave its global settings alone; a test that
     * changes them, or kills the server, starts a {@link PrivateServer}.
     *
     * <p>The variables {@code SHARD_TEST_MARIADB}, {@code SHARD_TEST_MYSQL} and {@code SHARD_TEST_POSTGRESQL} may
     * name servers that already run on the loopback address, such as {@code jdbc:mariadb://127.0.0.1:3306/}.
     */
    public static synchronized Server shared(Engine engine) {
        return new Server(engine, SHARED_PORTS.computeIfAbsent(engine.withOwnDriver(), Server::sharedPort));
    }

    public String url(String database) {
        return engine.url(port, database);
    }

    /** An administrator's connection to the server rather than to a test's database. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(serverUrl(), ADMINISTRATOR, ADMINISTRATOR);
    }

    /** An empty database whose name no other run uses. */
    public Database createDatabase() throws SQLException {
        Database database = new Database(this, uniqueName("test_"));
        if (engine != Engine.H2) {
            // Copying the template's files takes two thirds of the time of logging its pages.
            administer(
                    "CREATE DATABASE " + database.name() + (engine == Engine.POSTGRESQL ? " STRATEGY FILE_COPY" : ""));
            database.administer(Rights.grants(engine, database.name(), USER).toArray(String[]::new));
            Strict.prepare(database);
        }
        return database;
    }

    /** Runs statements as the administrator. */
    public void administer(String... statements) throws SQLException {
        try (Connection admin = connect()) {
            Sql.execute(admin, statements);
        }
    }

    /** A login with {@link #PASSWORD} and no rights. */
    public void createLogin(String name) throws SQLException {
        administer("CREATE USER %s %s '%s'"
                .formatted(name, engine.isMySqlFamily() ? "IDENTIFIED BY" : "PASSWORD", PASSWORD));
        logIn(name, PASSWORD);
    }

    static String uniqueName(String prefix) {
        return prefix + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    boolean answers() throws SQLException {
        return logIn(ADMINISTRATOR, ADMINISTRATOR) && (!engine.isMySql() || logIn(USER, PASSWORD));
    }

    /** Without TLS, an account's first login to MySQL needs the server's key. Later ones need no option. */
    private boolean logIn(String user, String password) throws SQLException {
        String url = serverUrl() + (engine.isMySql() ? "?allowPublicKeyRetrieval=true" : "");
        try (Connection connection = DriverManager.getConnection(url, user, password)) {
            return connection.isValid(0);
        }
    }

    private String serverUrl() {
        return url(engine == Engine.POSTGRESQL ? "postgres" : "");
    }

    private static int sharedPort(Engine program) {
        return switch (program) {
            case MARIADB, MARIADB_CONNECTOR_J -> sharedPort(program, MariaDbProgram::startContainer);
            case MYSQL, MYSQL_MARIADB_DRIVER ->
                sharedPort(program, () -> PrivateServer.start(program).port());
            case POSTGRESQL -> sharedPort(program, PostgresProgram::startContainer);
            case H2 -> 0;
        };
    }

    private static int sharedPort(Engine program, IntSupplier container) {
        if (Strict.ON) {
            return PrivateServer.start(program).port();
        }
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
        Await.until(variable + " answers", new Server(program, address.getPort())::answers);
        return address.getPort();
    }
}
