package io.shardjdbc.testkit;

import java.util.List;

/** The rights that the manual lists for an application's account, which are all that {@link Server#USER} has. */
public final class Rights {
    private static final String MYSQL_FAMILY = "SELECT, INSERT, UPDATE, DELETE, CREATE TEMPORARY TABLES, CREATE, DROP,"
            + " ALTER, INDEX, REFERENCES, TRIGGER, LOCK TABLES, CREATE VIEW, SHOW VIEW, CREATE ROUTINE, ALTER ROUTINE,"
            + " EXECUTE";

    private Rights() {}

    /** What an administrator runs in a node's database to give an account those rights. */
    public static List<String> grants(Engine engine, String database, String account) {
        String onDatabase = "GRANT %s ON %s.* TO %s".formatted(MYSQL_FAMILY, database, account);
        return switch (engine) {
            case MARIADB, MARIADB_CONNECTOR_J -> List.of(onDatabase, "GRANT PROCESS ON *.* TO " + account);
            case MYSQL, MYSQL_MARIADB_DRIVER ->
                List.of(
                        onDatabase,
                        "GRANT XA_RECOVER_ADMIN, PROCESS ON *.* TO " + account,
                        "GRANT SELECT ON performance_schema.data_lock_waits TO " + account);
            case POSTGRESQL ->
                List.of(
                        "GRANT CONNECT, TEMPORARY ON DATABASE %s TO %s".formatted(database, account),
                        "GRANT USAGE, CREATE ON SCHEMA public TO " + account);
            case H2 -> List.of();
        };
    }
}
