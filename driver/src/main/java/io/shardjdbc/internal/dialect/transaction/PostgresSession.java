package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, where any error fails the transaction and a rollback undoes SET. */
final class PostgresSession implements SessionDialect {
    static final PostgresSession INSTANCE = new PostgresSession();

    private static final String ROLE = "role";
    private static final String NO_ROLE = "none";
    private static final String IN_FAILED_TRANSACTION = "25P02";

    private PostgresSession() {}

    @Override
    public String read(Connection connection, String variable) throws SQLException {
        String value = variable.equals(ROLE)
                ? Queries.value(connection, "SELECT COALESCE(NULLIF(current_user, session_user), 'none')")
                : Queries.value(connection, "SELECT current_setting(?, true)", variable);
        return Objects.requireNonNullElse(value, "");
    }

    @Override
    public void write(Connection connection, Map<String, String> values) throws SQLException {
        configure(connection, values, false);
    }

    @Override
    public void writeInTransaction(Connection connection, Map<String, String> values) throws SQLException {
        configure(connection, values, true);
    }

    private static void configure(Connection connection, Map<String, String> values, boolean local)
            throws SQLException {
        List<Map.Entry<String, String>> ordered = new ArrayList<>(values.entrySet());
        ordered.sort(Comparator.comparingInt(PostgresSession::order));
        StringJoiner sql = new StringJoiner(", ", "SELECT ", "");
        List<String> parameters = new ArrayList<>();
        for (Map.Entry<String, String> each : ordered) {
            sql.add("set_config(?, ?, " + local + ")");
            parameters.add(each.getKey());
            parameters.add(each.getValue());
        }
        Queries.value(connection, sql.toString(), parameters.toArray());
    }

    /** A role may lack the right to set the other variables, so it is left first and taken last. */
    private static int order(Map.Entry<String, String> setting) {
        return switch (setting.getKey()) {
            case "session_authorization" -> 0;
            case ROLE -> setting.getValue().equals(NO_ROLE) ? 1 : 3;
            default -> 2;
        };
    }

    @Override
    public boolean rollsBackSettings() {
        return true;
    }

    @Override
    public String schemaVariable() {
        return "search_path";
    }

    @Override
    public String withSchema(String value, String from, String to) {
        String quoted = Dialect.POSTGRESQL.quote(from);
        return Arrays.stream(value.split(",", -1))
                .map(String::strip)
                .map(schema -> schema.equals(from) || schema.equals(quoted) ? Dialect.POSTGRESQL.quote(to) : schema)
                .collect(Collectors.joining(", "));
    }

    @Override
    public String schemaStatement(@Nullable String schema) {
        return "SET search_path TO " + (schema == null ? "DEFAULT" : Dialect.POSTGRESQL.quote(schema));
    }

    @Override
    public String[] pinningVerbs() {
        return new String[] {"CALL", "DO", "LOAD"};
    }

    @Override
    public boolean affectsSyntax(String variable) {
        return variable.equals("standard_conforming_strings");
    }

    @Override
    public void forbidWrites(Connection connection, boolean forbidden) throws SQLException {
        Queries.execute(connection, "SET default_transaction_read_only = " + forbidden);
    }

    @Override
    public void limitLockWaits(Connection connection, int seconds) throws SQLException {
        Queries.execute(connection, "SET lock_timeout = '" + seconds + "s'");
    }

    @Override
    public boolean shortenLockWaits(Connection connection, int seconds) throws SQLException {
        Queries.value(
                connection,
                "SELECT set_config('lock_timeout', '%1$ds', true)".formatted(seconds)
                        + " WHERE current_setting('lock_timeout')::interval NOT BETWEEN '1ms' AND '" + seconds + "s'");
        return false;
    }

    @Override
    public boolean isLockTimeout(SQLException e) {
        return "55P03".equals(e.getSQLState());
    }

    /** Schema changes are transactions here, and wait for the table locks of readers. */
    @Override
    public boolean readsHoldLocks() {
        return true;
    }

    @Override
    public boolean streamsOnlyInTransaction() {
        return true;
    }

    @Override
    public void replaceSavepoint(Connection connection, String name) throws SQLException {
        Queries.execute(connection, "RELEASE SAVEPOINT " + name + "; SAVEPOINT " + name);
    }

    @Override
    public boolean endsSession(SQLException e) {
        String state = e.getSQLState();
        // 08P01 is how the server rejects a malformed message, and the session goes on after it.
        return "25P03".equals(state) || (Connecting.isUnreachable(e) && !"08P01".equals(state));
    }

    /** Asks, because errors raised in the client, and all errors under its autosave option, do no harm. */
    @Override
    public Damage damage(Connection connection, SQLException e) throws SQLException {
        try {
            Queries.execute(connection, "SHOW transaction_read_only");
            return Damage.NONE;
        } catch (SQLException probe) {
            if (IN_FAILED_TRANSACTION.equals(probe.getSQLState())) {
                return Damage.FAILED;
            }
            throw probe;
        }
    }
}
