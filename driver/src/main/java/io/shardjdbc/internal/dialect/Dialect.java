package io.shardjdbc.internal.dialect;

import io.shardjdbc.internal.error.Errors;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** The kind of database that the nodes are. */
public enum Dialect {
    MYSQL,
    MARIADB,
    POSTGRESQL,
    H2;

    /** Goes by the server, since either MySQL-family driver can talk to either server. */
    public static Dialect of(DatabaseMetaData server) throws SQLException {
        String product = server.getDatabaseProductName();
        return switch (product) {
            case "MariaDB" -> MARIADB;
            case "MySQL" -> server.getDatabaseProductVersion().contains("MariaDB") ? MARIADB : MYSQL;
            case "PostgreSQL" -> POSTGRESQL;
            case "H2" -> H2;
            default ->
                throw Errors.configuration(
                        "The nodes must be MySQL, MariaDB, PostgreSQL or H2 databases, but one is " + product + ".");
        };
    }

    public boolean has(Feature feature) {
        return feature.isIn(this);
    }

    public boolean isMySqlFamily() {
        return this == MYSQL || this == MARIADB;
    }

    public String quote(String name) {
        String mark = isMySqlFamily() ? "`" : "\"";
        return mark + name.replace(mark, mark + mark) + mark;
    }

    /** Whether any error leaves a transaction good for nothing but a rollback. */
    public boolean errorFailsTransaction() {
        return this == POSTGRESQL;
    }
}
