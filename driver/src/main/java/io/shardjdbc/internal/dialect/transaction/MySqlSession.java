package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB. A variable's value is kept as a literal that no sql_mode or client character set can misread. */
final class MySqlSession implements SessionDialect {
    static final MySqlSession MYSQL = new MySqlSession();
    static final MySqlSession MARIADB = new MySqlSession();

    private static final int CHANGED_SINCE_READ = 1020;
    private static final int SERVER_SHUTDOWN = 1053;
    private static final int LOCK_WAIT_TIMEOUT = 1205;
    private static final int LOCK_TABLE_FULL = 1206;
    private static final int DEADLOCK = 1213;
    private static final int CONNECTION_KILLED = 1927;
    private static final int TEMPORARY_TABLE_IN_XA = 4091;

    private MySqlSession() {}

    @Override
    public String read(Connection connection, String variable) throws SQLException {
        String name = reference(variable);
        // The LIMIT overrides sql_select_limit, which may be the very variable that was set.
        String query =
                "SELECT %1$s, CAST(%1$s AS BINARY), CHARSET(%1$s), COLLATION(%1$s), UNIX_TIMESTAMP(SYSDATE()) LIMIT 1";
        return Queries.row(connection, query.formatted(name), row -> {
            if (row.getBytes(2) == null) {
                return "NULL";
            }
            // Unless it was set, this one reads as the clock, and writing that back would stop the clock.
            if (variable.equals("timestamp") && Math.abs(row.getDouble(1) - row.getDouble(5)) < 2) {
                return "DEFAULT";
            }
            return literal(row, variable.startsWith("@"));
        });
    }

    private static String literal(ResultSet row, boolean withCollation) throws SQLException {
        return switch (row.getMetaData().getColumnType(1)) {
            case Types.BIT, Types.BOOLEAN, Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.DECIMAL ->
                row.getBigDecimal(1).toPlainString();
            case Types.DOUBLE, Types.FLOAT, Types.REAL -> String.format(Locale.ROOT, "%.17e", row.getDouble(1));
            default -> {
                // The server's HEX() gives NULL for a value of more than half its largest packet.
                String text = "_" + row.getString(3) + " X'"
                        + HexFormat.of().withUpperCase().formatHex(row.getBytes(2)) + "'";
                yield withCollation ? text + " COLLATE `" + row.getString(4) + "`" : text;
            }
        };
    }

    private static String reference(String variable) {
        return variable.startsWith("@")
                ? "@" + Dialect.MYSQL.quote(variable.substring(1))
                : "@@SESSION." + Dialect.MYSQL.quote(variable);
    }

    @Override
    public void write(Connection connection, Map<String, String> values) throws SQLException {
        StringJoiner sql = new StringJoiner(", ", "SET ", "");
        // Sorted, because setting character_set_connection resets collation_connection.
        new TreeMap<>(values).forEach((variable, value) -> sql.add(reference(variable) + " = " + value));
        Queries.execute(connection, sql.toString());
    }

    @Override
    public String[] pinningVerbs() {
        return new String[] {"CALL", "LOCK", "FLUSH", "BEGIN", "EXECUTE"};
    }

    @Override
    public Optional<String> procedureText(Connection connection, String quotedName) throws SQLException {
        try {
            return Queries.row(
                    connection, "SHOW CREATE PROCEDURE " + quotedName, row -> Optional.ofNullable(row.getString(3)));
        } catch (SQLException e) {
            if (!SqlState.isIn(e, "42")) {
                throw e;
            }
            return Optional.empty();
        }
    }

    @Override
    public boolean affectsSyntax(String variable) {
        return variable.equals("sql_mode");
    }

    @Override
    public void forbidWrites(Connection connection, boolean forbidden) throws SQLException {
        Queries.execute(connection, "SET SESSION TRANSACTION READ " + (forbidden ? "ONLY" : "WRITE"));
    }

    @Override
    public SQLException asServerForbidsWrite(SQLException e) {
        boolean fromConnectorJ = "S1009".equals(e.getSQLState())
                && String.valueOf(e.getMessage()).startsWith("Connection is read-only");
        return fromConnectorJ ? Errors.of("Cannot execute statement in a READ ONLY transaction.", "25006", 1792) : e;
    }

    @Override
    public void limitLockWaits(Connection connection, int seconds) throws SQLException {
        Queries.execute(connection, "SET innodb_lock_wait_timeout = " + seconds + ", lock_wait_timeout = " + seconds);
    }

    @Override
    public boolean shortenLockWaits(Connection connection, int seconds) throws SQLException {
        Queries.execute(
                connection,
                "SET @shard_lock_wait = @@innodb_lock_wait_timeout,"
                        // MySQL takes the least of an unsigned and a signed number for a decimal.
                        + " innodb_lock_wait_timeout = CAST(LEAST(@@innodb_lock_wait_timeout, " + seconds
                        + ") AS SIGNED)");
        return true;
    }

    @Override
    public @Nullable String withShortLockWaits(String sql, int seconds) {
        return equals(MARIADB)
                ? "SET STATEMENT innodb_lock_wait_timeout = LEAST(@@innodb_lock_wait_timeout, " + seconds + ") FOR "
                        + sql
                : null;
    }

    @Override
    public void restoreLockWaits(Connection connection) throws SQLException {
        Queries.execute(
                connection, "SET innodb_lock_wait_timeout = CAST(@shard_lock_wait AS SIGNED), @shard_lock_wait = NULL");
    }

    @Override
    public boolean isLockTimeout(SQLException e) {
        return e.getErrorCode() == LOCK_WAIT_TIMEOUT;
    }

    @Override
    public boolean serializesByLocks() {
        return true;
    }

    @Override
    public boolean isBarredInPreparable(SQLException e) {
        return equals(MYSQL) && e.getErrorCode() == TEMPORARY_TABLE_IN_XA;
    }

    @Override
    public boolean endsSession(SQLException e) {
        return Connecting.isUnreachable(e)
                || e.getErrorCode() == SERVER_SHUTDOWN
                || e.getErrorCode() == CONNECTION_KILLED;
    }

    @Override
    public Damage damage(Connection connection, SQLException e) throws SQLException {
        boolean rolledBack = switch (e.getErrorCode()) {
            case DEADLOCK, LOCK_TABLE_FULL, CHANGED_SINCE_READ -> true;
            case LOCK_WAIT_TIMEOUT -> "1".equals(Queries.value(connection, "SELECT @@innodb_rollback_on_timeout + 0"));
            default -> e.getSQLState() != null && e.getSQLState().startsWith("XA1");
        };
        return rolledBack ? Damage.ROLLED_BACK : Damage.NONE;
    }
}
