package io.shardjdbc.internal.cli.bulk;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The statements of bulk work that differ between databases. */
public final class BulkSql {
    private BulkSql() {}

    /** Makes a session print every value in full and in UTC, store it as given, and outlast a long scan. */
    public static void prepare(Connection connection, Dialect dialect) throws SQLException {
        List<String> settings = switch (dialect) {
            case MYSQL, MARIADB ->
                List.of(
                        "SET time_zone = '+00:00'",
                        // MySQL would give an AUTO_INCREMENT that is up to a day old. MariaDB skips this version.
                        "/*!80003 SET information_schema_stats_expiry = 0 */",
                        "SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'",
                        "SET net_write_timeout = 86400, wait_timeout = 604800, lock_wait_timeout = 60");
            case POSTGRESQL ->
                List.of(
                        "SET TimeZone = 'UTC'",
                        "SET IntervalStyle = postgres",
                        "SET bytea_output = hex",
                        "SET extra_float_digits = 3",
                        // A policy would hide rows from the scan; this way it is an error.
                        "SET row_security = off",
                        "SET statement_timeout = 0",
                        "SET idle_in_transaction_session_timeout = 0",
                        "SET lock_timeout = '60s'");
            case H2 -> List.of("SET TIME ZONE 'UTC'", "SET LOCK_TIMEOUT 60000");
        };
        for (String setting : settings) {
            Queries.execute(connection, setting);
        }
    }

    /** Starts a transaction that sees the whole database as of one moment. */
    public static void beginSnapshot(Connection connection, Dialect dialect) throws SQLException {
        connection.setTransactionIsolation(
                dialect == Dialect.H2 ? Connection.TRANSACTION_SERIALIZABLE : Connection.TRANSACTION_REPEATABLE_READ);
        connection.setAutoCommit(false);
        Queries.execute(
                connection, dialect.isMySqlFamily() ? "START TRANSACTION WITH CONSISTENT SNAPSHOT" : "SELECT 1");
    }

    /** What follows the columns of a table of the commands' own, on a server that may require a key of every table. */
    static String surrogateKey(Dialect dialect) {
        return dialect.isMySqlFamily() ? ", shard_arrival BIGINT AUTO_INCREMENT PRIMARY KEY" : "";
    }

    /** The start of an INSERT that may give a value to any identity column. */
    public static String insertInto(String table, String columns, Dialect dialect) {
        return "INSERT INTO " + table + " (" + columns + ") "
                + (dialect.isMySqlFamily() ? "" : "OVERRIDING SYSTEM VALUE ");
    }

    /** The words that make a foreign key of a physical table deferrable as it is now; none for most. */
    public static String deferral(Connection connection, Dialect dialect, String table, String key)
            throws SQLException {
        String sql = "SELECT CASE WHEN condeferred THEN 'DEFERRABLE INITIALLY DEFERRED' ELSE 'DEFERRABLE' END"
                + " FROM pg_constraint WHERE conrelid = to_regclass(?) AND conname = ? AND condeferrable";
        return dialect == Dialect.POSTGRESQL ? String.join("", Queries.column(connection, sql, table, key)) : "";
    }

    /** The bytes that a table takes with its indexes, as far as the server knows. */
    public static long bytes(Connection connection, Shard shard, Dialect dialect) throws SQLException {
        String sql = switch (dialect) {
            case MYSQL, MARIADB ->
                "SELECT DATA_LENGTH + INDEX_LENGTH FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?";
            case POSTGRESQL -> "SELECT pg_total_relation_size(to_regclass(?))";
            case H2 -> "SELECT DISK_SPACE_USED(?)";
        };
        String name = dialect.isMySqlFamily() ? shard.name() : shard.qualifiedName();
        return Queries.list(connection, sql, row -> row.getLong(1), name).get(0);
    }
}
