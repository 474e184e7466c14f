package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** PREPARE TRANSACTION. */
final class PostgresTwoPhase implements TwoPhaseDialect {
    static final PostgresTwoPhase INSTANCE = new PostgresTwoPhase();

    /**
     * The server does not tell whether a transaction has notified, and a PREPARE that fails rolls it back. So this asks
     * whether it wrote to a table whose triggers or rules can: null if there is no such table. Users' objects start at
     * the oid 16384.
     */
    private static final String RAN_UNPREPARABLE_CODE = """
            WITH RECURSIVE code AS (
              SELECT oid, proname FROM pg_catalog.pg_proc
              WHERE oid >= 16384 AND prosrc ~* 'notif|create[[:space:]]+temp|with[[:space:]]+hold'
              UNION SELECT caller.oid, caller.proname FROM pg_catalog.pg_proc caller, code
              WHERE caller.oid >= 16384 AND strpos(lower(caller.prosrc), lower(code.proname) || '(') > 0)
            SELECT bool_or(txid_current_if_assigned() IS NOT NULL AND owner IN (
              SELECT relation FROM pg_catalog.pg_locks WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock'))::int
            FROM (SELECT tgrelid FROM pg_catalog.pg_trigger WHERE NOT tgisinternal AND tgfoid IN (SELECT oid FROM code)
              UNION SELECT ev_class FROM pg_catalog.pg_rewrite
              WHERE oid >= 16384 AND ev_type <> '1' AND pg_get_ruledef(oid) ~* 'notif') AS tables (owner)""";

    private PostgresTwoPhase() {}

    @Override
    public Hindrance hindrance(Connection connection) throws SQLException {
        String ran = Queries.value(connection, RAN_UNPREPARABLE_CODE);
        if (ran == null) {
            return Hindrance.NO_SUCH_CODE;
        }
        return ran.equals("1") ? Hindrance.MAY_HAVE_RUN : Hindrance.NOT_RUN;
    }

    @Override
    public boolean isUnpreparable(SQLException e) {
        return "0A000".equals(e.getSQLState()) && String.valueOf(e.getMessage()).contains("PREPARE");
    }

    @Override
    public @Nullable String obstacle(Connection connection) throws SQLException {
        return "0".equals(Queries.value(connection, "SHOW max_prepared_transactions"))
                ? "its server has max_prepared_transactions = 0. Set that to at least max_connections and restart the server (a reload is not enough)"
                : null;
    }

    @Override
    public boolean changesUser(Map<String, String> settings) {
        return settings.containsKey("role") || settings.containsKey("session_authorization");
    }

    @Override
    public void actAsLogin(Connection connection) throws SQLException {
        // Deferred triggers must still run as the user whose statements fired them.
        Queries.execute(
                connection,
                "SET CONSTRAINTS ALL IMMEDIATE; SET LOCAL SESSION AUTHORIZATION DEFAULT; SET LOCAL ROLE NONE");
    }

    @Override
    public void prepare(Connection connection, BranchName name) throws SQLException {
        // On a failed transaction PREPARE reports success and rolls back. The statement before it reports the failure.
        Queries.execute(connection, "SET CONSTRAINTS ALL IMMEDIATE; PREPARE TRANSACTION '" + name.joined() + "'");
    }

    @Override
    public boolean finishesInAutoCommit() {
        return true;
    }

    @Override
    public void finish(Connection connection, BranchName name, boolean commit) throws SQLException {
        Queries.execute(connection, (commit ? "COMMIT" : "ROLLBACK") + " PREPARED '" + name.joined() + "'");
    }

    @Override
    public List<BranchName> prepared(Connection connection) throws SQLException {
        return BranchName.split(
                Queries.column(connection, "SELECT gid FROM pg_prepared_xacts WHERE database = current_database()"));
    }

    @Override
    public Set<String> writersOf(Connection connection, String table) throws SQLException {
        return Set.copyOf(Queries.column(
                connection,
                "SELECT virtualtransaction FROM pg_locks WHERE mode = 'RowExclusiveLock' AND relation = to_regclass(?)"
                        + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
                table));
    }

    @Override
    public String now() {
        return "extract(epoch FROM clock_timestamp())::bigint";
    }

    /**
     * The decision must be on disk before any branch follows it. And while this transaction is open, recovery takes its
     * client for alive, so the server must end it if the client's host vanishes without closing the socket.
     */
    @Override
    public String decisionRow(String values) {
        return "SELECT " + values
                + " FROM set_config('idle_in_transaction_session_timeout', '20s', true) AS idle,"
                + " set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)"
                + " AS durable";
    }

    @Override
    public boolean isMissingTable(SQLException e) {
        return "42P01".equals(e.getSQLState());
    }
}
