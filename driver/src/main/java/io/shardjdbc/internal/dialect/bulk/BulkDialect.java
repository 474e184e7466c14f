package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The statements of bulk work that differ between databases. */
public record BulkDialect(Dialect dialect) {

    /** Makes a session print every value in full and in UTC, store it as given, and outlast a long scan. */
    public void prepare(Connection connection) throws SQLException {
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
                        // A function may be made before what it names.
                        "SET check_function_bodies = off",
                        "SET statement_timeout = 0",
                        "SET idle_in_transaction_session_timeout = 0",
                        "SET lock_timeout = '60s'");
            case H2 -> List.of("SET TIME ZONE 'UTC'", "SET LOCK_TIMEOUT 60000");
        };
        for (String setting : settings) {
            Queries.execute(connection, setting);
        }
    }

    /** Whether rows are read faster with their {@link #joinable} values in one CONCAT_WS. */
    public boolean joinsValues() {
        return dialect.isMySqlFamily();
    }

    /**
     * What gives the UTF-8 of a column's value in transit, as an argument beside {@link #oneByte}. Null for a type that
     * needs more care, or whose values may be so long that the server would make NULL of the whole.
     */
    public @Nullable String joinable(String column, ColumnType type) {
        return switch (type.kind()) {
            case INTEGER, DECIMAL, DOUBLE, DATE, TIME, DATETIME, INSTANT -> column;
            case TEXT ->
                type.isUnbounded() || type.charset() == null
                        ? null
                        : type.charset().equals("utf8mb4") ? column : "CONVERT(" + column + " USING utf8mb4)";
            default -> null;
        };
    }

    /** Unlike a plain literal, it makes bytes of the text that it is joined to. */
    public String oneByte(byte value) {
        return "CAST(x'" + HexFormat.of().toHexDigits(value) + "' AS BINARY)";
    }

    /** Starts a transaction that sees the whole database as of one moment. */
    public void beginSnapshot(Connection connection) throws SQLException {
        connection.setTransactionIsolation(
                dialect == Dialect.H2 ? Connection.TRANSACTION_SERIALIZABLE : Connection.TRANSACTION_REPEATABLE_READ);
        connection.setAutoCommit(false);
        Queries.execute(
                connection, dialect.isMySqlFamily() ? "START TRANSACTION WITH CONSISTENT SNAPSHOT" : "SELECT 1");
    }

    /** What follows the columns of a table of the driver's own, on a server that may require a key of every table. */
    public String surrogateKey() {
        return dialect.isMySqlFamily() ? ", shard_arrival BIGINT AUTO_INCREMENT PRIMARY KEY" : "";
    }

    /** The start of an INSERT that may give a value to any identity column. */
    public String insertInto(String table, String columns) {
        return "INSERT INTO " + table + " (" + columns + ") "
                + (dialect.isMySqlFamily() ? "" : "OVERRIDING SYSTEM VALUE ");
    }

    /** The words that make a foreign key of a physical table deferrable as it is now; none for most. */
    public String deferral(Connection connection, String table, String key) throws SQLException {
        String sql = "SELECT CASE WHEN condeferred THEN 'DEFERRABLE INITIALLY DEFERRED' ELSE 'DEFERRABLE' END"
                + " FROM pg_constraint WHERE conrelid = to_regclass(?) AND conname = ? AND condeferrable";
        return dialect == Dialect.POSTGRESQL ? String.join("", Queries.column(connection, sql, table, key)) : "";
    }

    /** The bytes that a table takes with its indexes, as far as the server knows. */
    public long bytes(Connection connection, String table, String qualified) throws SQLException {
        String sql = switch (dialect) {
            case MYSQL, MARIADB ->
                "SELECT DATA_LENGTH + INDEX_LENGTH FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?";
            case POSTGRESQL -> "SELECT pg_total_relation_size(to_regclass(?))";
            case H2 -> "SELECT DISK_SPACE_USED(?)";
        };
        String name = dialect.isMySqlFamily() ? table : qualified;
        return Queries.list(connection, sql, row -> row.getLong(1), name).get(0);
    }

    /** Whether rows in transit from this database mean the same in the other. */
    public boolean sharesValuesWith(Dialect other) {
        return dialect == other || (dialect.isMySqlFamily() && other.isMySqlFamily());
    }

    /** Stops a session from checking foreign keys, where any account may. */
    public void skipKeyChecks(Connection connection) throws SQLException {
        if (canSkipKeyChecks()) {
            Queries.execute(connection, "SET foreign_key_checks = 0");
        }
    }

    public boolean canSkipKeyChecks() {
        return dialect.isMySqlFamily();
    }

    /** PostgreSQL builds an index over loaded rows in half the time that it takes to keep one up. */
    public boolean buildsKeysFasterAfterLoading() {
        return dialect == Dialect.POSTGRESQL;
    }

    /** Makes a table that only this session sees. */
    public String createTemporary(String table, String elements) {
        return "CREATE %sTEMPORARY TABLE %s (%s)".formatted(dialect == Dialect.H2 ? "LOCAL " : "", table, elements);
    }

    /** The name of a working table, in the case that the database gives to names without quotes. */
    public String workingName(String lowerCase) {
        return dialect == Dialect.H2 ? lowerCase.toUpperCase(Locale.ROOT) : lowerCase;
    }
}
