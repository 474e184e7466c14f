package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** H2. A variable's value is kept as the command that sets it. */
final class H2Session implements SessionDialect {
    static final H2Session INSTANCE = new H2Session();

    private static final int DEADLOCK = 40001;
    private static final int LOCK_TIMEOUT = 50200;
    private static final int DATABASE_CLOSED = 90098;
    private static final int DATABASE_SHUT_DOWN = 90121;

    private H2Session() {}

    @Override
    public String read(Connection connection, String variable) throws SQLException {
        return switch (variable) {
            case "LOCK_TIMEOUT" -> "SET LOCK_TIMEOUT " + Queries.value(connection, "SELECT LOCK_TIMEOUT()");
            case "QUERY_TIMEOUT" ->
                "SET QUERY_TIMEOUT "
                        + Queries.value(
                                connection,
                                "SELECT SETTING_VALUE FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = ?",
                                variable);
            case "SCHEMA" -> setSchema(connection.getSchema());
            case "SCHEMA_SEARCH_PATH" -> state(connection, variable, "SET SCHEMA_SEARCH_PATH PUBLIC");
            case "TIME ZONE" -> state(connection, variable, "SET TIME ZONE LOCAL");
            default -> state(connection, variable, "SET @" + Dialect.H2.quote(variable.substring(1)) + " NULL");
        };
    }

    private static String setSchema(String schema) {
        return "SET SCHEMA " + Dialect.H2.quote(schema);
    }

    private static String state(Connection connection, String key, String whenUnset) throws SQLException {
        String command = Queries.value(
                connection,
                "SELECT STATE_COMMAND FROM INFORMATION_SCHEMA.SESSION_STATE WHERE UPPER(STATE_KEY) = UPPER(?)",
                key);
        return command == null ? whenUnset : command;
    }

    @Override
    public void write(Connection connection, Map<String, String> values) throws SQLException {
        Queries.execute(connection, String.join("; ", values.values()));
    }

    @Override
    public String schemaVariable() {
        return "SCHEMA";
    }

    @Override
    public String withSchema(String value, String from, String to) {
        return value.equals(setSchema(from)) ? setSchema(to) : value;
    }

    @Override
    public @Nullable String schemaStatement(@Nullable String schema) {
        return schema == null ? null : setSchema(schema);
    }

    @Override
    public boolean affectsSyntax(String variable) {
        return false;
    }

    /** H2 has no read-only sessions, and no statement that asks for one. */
    @Override
    public void forbidWrites(Connection connection, boolean forbidden) {}

    @Override
    public void limitLockWaits(Connection connection, int seconds) throws SQLException {
        Queries.execute(connection, "SET LOCK_TIMEOUT " + seconds * 1000);
    }

    /** H2's own timeout is a mere two seconds. Ours must end first, or both sides of a deadlock would fail. */
    @Override
    public boolean shortenLockWaits(Connection connection, int seconds) throws SQLException {
        Queries.execute(
                connection,
                "SET @SHARD_LOCK_WAIT = LOCK_TIMEOUT(); SET LOCK_TIMEOUT LEAST(LOCK_TIMEOUT() * 3 / 4, "
                        + seconds * 1000 + ")");
        return true;
    }

    @Override
    public void restoreLockWaits(Connection connection) throws SQLException {
        Queries.execute(connection, "SET LOCK_TIMEOUT @SHARD_LOCK_WAIT; SET @SHARD_LOCK_WAIT = NULL");
    }

    @Override
    public boolean isLockTimeout(SQLException e) {
        return e.getErrorCode() == LOCK_TIMEOUT;
    }

    @Override
    public long shortenedWaitMillis(int seconds) {
        return 500;
    }

    @Override
    public boolean endsSession(SQLException e) {
        return Connecting.isUnreachable(e)
                || e.getErrorCode() == DATABASE_CLOSED
                || e.getErrorCode() == DATABASE_SHUT_DOWN;
    }

    @Override
    public Damage damage(Connection connection, SQLException e) {
        return e.getErrorCode() == DEADLOCK ? Damage.ROLLED_BACK : Damage.NONE;
    }
}
