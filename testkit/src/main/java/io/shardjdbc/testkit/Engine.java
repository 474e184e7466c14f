package io.shardjdbc.testkit;

/** A database together with the JDBC driver that reaches it. Use with {@code @EnumSource(Engine.class)}. */
public enum Engine {
    MARIADB("mariadb"),
    /** A MariaDB server through MySQL's driver. */
    MARIADB_CONNECTOR_J("mysql"),
    POSTGRESQL("postgresql"),
    /** In memory, so only this JVM can reach it. */
    H2("h2");

    private final String scheme;

    Engine(String scheme) {
        this.scheme = scheme;
    }

    public boolean isMySqlFamily() {
        return this == MARIADB || this == MARIADB_CONNECTOR_J;
    }

    String url(int port, String database) {
        return this == H2
                ? "jdbc:h2:mem:" + database + ";DB_CLOSE_DELAY=-1"
                : "jdbc:" + scheme + "://" + Ports.HOST + ":" + port + "/" + database;
    }
}
