package io.shardjdbc.testkit;

import java.util.stream.Stream;

/** A database together with the JDBC driver that reaches it. A test names its engines in {@link OnEngines}. */
public enum Engine {
    MARIADB("mariadb"),
    /** A MariaDB server through MySQL's driver. */
    MARIADB_CONNECTOR_J("mysql"),
    MYSQL("mysql"),
    /** A MySQL server through MariaDB's driver, which the command line carries. */
    MYSQL_MARIADB_DRIVER("mariadb"),
    POSTGRESQL("postgresql"),
    /** In memory, so only this JVM can reach it. */
    H2("h2");

    private static final String TESTED = System.getProperty("test.engines", "mariadb.*|postgresql|h2");

    private final String scheme;

    Engine(String scheme) {
        this.scheme = scheme;
    }

    /** Those of the candidates that this run tests. */
    public static Stream<Engine> tested(Engine... candidates) {
        return Stream.of(candidates).filter(Engine::isTested);
    }

    /** Whether the pattern in the system property {@code test.engines} matches; without one, all but MySQL do. */
    public boolean isTested() {
        return name().matches("(?i)" + TESTED);
    }

    public boolean isMariaDb() {
        return this == MARIADB || this == MARIADB_CONNECTOR_J;
    }

    public boolean isMySql() {
        return this == MYSQL || this == MYSQL_MARIADB_DRIVER;
    }

    public boolean isMySqlFamily() {
        return isMariaDb() || isMySql();
    }

    public boolean usesConnectorJ() {
        return scheme.equals("mysql");
    }

    /** How many of these rows a test should use. MySQL may be emulated, and would take a quarter of an hour. */
    public int affordable(int rows) {
        return isMySql() ? rows / 40 : rows;
    }

    /** The same server through its makers' driver. */
    Engine withOwnDriver() {
        if (isMariaDb()) {
            return MARIADB;
        }
        return isMySql() ? MYSQL : this;
    }

    String url(int port, String database) {
        return this == H2
                ? "jdbc:h2:mem:" + database + ";DB_CLOSE_DELAY=-1"
                : "jdbc:" + scheme + "://" + Ports.HOST + ":" + port + "/" + database;
    }
}
