package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a database holds a snapshot for several queries, and the statements on the table of commits' sums. */
public enum SnapshotDialect {
    MYSQL,
    MARIADB,
    POSTGRESQL,
    H2;

    public static final String SUMS = "shard_commit_sums";

    /** In place of a peer, in a row that {@link #begin} gives: the snapshot is of no use. */
    public static final int REBUILT = -1;

    /** In place of a peer, in the rows that grow with every addition to a node's sums. */
    public static final int TALLY = 0;

    /** On PostgreSQL, a text that changes whenever another transaction that wrote ends. */
    public static final String ENDED_TRANSACTIONS = "SELECT pg_catalog.txid_current_snapshot()::text";

    /** On PostgreSQL, a condition for the rows that this transaction has written, once it has written any. */
    public static final String OWN_ROW =
            "pg_catalog.txid_status(pg_catalog.txid_current() - pg_catalog.age(xmin)) = 'in progress'";

    /** On PostgreSQL, waits for all who write or lock rows of the table, and keeps them out. */
    public static final String EXCLUDE_WRITERS = "LOCK TABLE %s IN EXCLUSIVE MODE";

    private static final String KEY = "peer, own_tables, peer_tables, writer, era";
    private static final int H2_SNAPSHOT = 6;
    private static final int MYSQL_LOCK_WAIT_TIMEOUT = 1205;
    private static final int MYSQL_TABLE_REBUILT = 1412;

    /** The first half of an advisory lock's key, which spells "shrd". */
    private static final int LOCK_CLASS = 0x73687264;

    public static SnapshotDialect of(Dialect dialect) {
        return valueOf(dialect.name());
    }

    private boolean isMySqlFamily() {
        return this == MYSQL || this == MARIADB;
    }

    /** The sums tell nothing of any row, and a session must be able to read them under any role. */
    public List<String> createSums(String table) {
        String create = "CREATE TABLE IF NOT EXISTS " + table + " (peer INT NOT NULL, own_tables BIGINT NOT NULL,"
                + " peer_tables BIGINT NOT NULL, writer BIGINT NOT NULL, era BIGINT NOT NULL,"
                + " total DECIMAL(38) NOT NULL, CONSTRAINT " + SUMS + "_key PRIMARY KEY (" + KEY + "))";
        return isMySqlFamily()
                ? List.of(create + " ENGINE = InnoDB")
                : List.of(create, "GRANT SELECT ON " + table + " TO PUBLIC");
    }

    /** Each row lists the five columns of its key and what to add. It locks no other row, and no gap. */
    public String addToSums(String table, List<String> rows) {
        String values = " VALUES (" + String.join("), (", rows) + ")";
        String columns = " (" + KEY + ", total)";
        return switch (this) {
            case MYSQL ->
                "INSERT INTO " + table + columns + values + " AS n (p, o, t, w, e, more)"
                        + " ON DUPLICATE KEY UPDATE total = total + more";
            case MARIADB ->
                "INSERT INTO " + table + columns + values + " ON DUPLICATE KEY UPDATE total = total + VALUES(total)";
            case POSTGRESQL ->
                "INSERT INTO " + table + " AS s" + columns + values + " ON CONFLICT (" + KEY
                        + ") DO UPDATE SET total = s.total + excluded.total";
            case H2 ->
                "MERGE INTO " + table + " s USING (" + values + ") n (p, o, t, w, e, more)"
                        + " ON peer = p AND own_tables = o AND peer_tables = t AND writer = w AND era = e"
                        + " WHEN MATCHED THEN UPDATE SET total = total + more"
                        + " WHEN NOT MATCHED THEN INSERT VALUES (p, o, t, w, e, more)";
        };
    }

    /** Gives the peer, both sets of tables and the total, for the commits that wrote any of these tables here. */
    public String readSums(String table, long tables) {
        String common = this == H2 ? "BITAND(own_tables, CAST(" + tables + " AS BIGINT))" : "own_tables & " + tables;
        return "SELECT peer, own_tables, peer_tables, SUM(total) FROM " + table + " WHERE (" + common
                + ") <> 0 GROUP BY peer, own_tables, peer_tables";
    }

    /** As {@link #readSums}, for the {@link #TALLY} alone. */
    public String readTally(String table) {
        return "SELECT " + TALLY + ", 0, 0, COALESCE(SUM(total), 0) FROM " + table + " WHERE peer = " + TALLY;
    }

    /**
     * An expression for a node's sums toward the peers, each counted as positive on one of its two nodes and as negative
     * on the other. Null where a round trip is not worth saving.
     */
    public @Nullable String balance(String table, int tag, List<Integer> peers, long tables) {
        return this == H2
                ? null
                : "(SELECT COALESCE(SUM(CASE WHEN peer > " + tag + " THEN total ELSE -total END), 0) FROM " + table
                        + " WHERE peer IN (" + Each.join(peers, ", ", String::valueOf) + ") AND (own_tables & " + tables
                        + ") <> 0 AND (peer_tables & " + tables + ") <> 0)";
    }

    /** The level at which all of a transaction's reads see one state. H2's REPEATABLE READ has one for each table. */
    public int repeatableRead() {
        return this == H2 ? H2_SNAPSHOT : Connection.TRANSACTION_REPEATABLE_READ;
    }

    public boolean hasDirtyReads() {
        return this != POSTGRESQL;
    }

    /** Whether {@link #begin} chooses the isolation level. Otherwise the connection must be set to it. */
    public boolean beginsAtAnyLevel() {
        return this != H2;
    }

    /** Whether a snapshot is begun with the connection left in autocommit, which it costs a round trip to leave. */
    public boolean keepsAutoCommit() {
        return isMySqlFamily();
    }

    /**
     * The texts that begin a snapshot of the tables, and give the rows of the query if there is one. On PostgreSQL
     * its waits for locks are bounded, since it and a schema change may each hold one node and wait for another.
     */
    public List<String> begin(int isolation, List<String> tables, @Nullable String query) {
        List<String> statements = new ArrayList<>();
        if (this == POSTGRESQL) {
            statements.add("BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL lock_timeout = '500ms'");
            if (!tables.isEmpty()) {
                statements.add(findRebuilt(tables));
            }
        } else if (isMySqlFamily()) {
            if (isolation != Connection.TRANSACTION_REPEATABLE_READ) {
                statements.add("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            }
            statements.add("START TRANSACTION");
        }
        if (query != null) {
            statements.add(query);
        }
        if (statements.size() > 1 && this != MYSQL) {
            String all = String.join("; ", statements);
            return List.of(this == MARIADB ? "BEGIN NOT ATOMIC " + all + "; END" : all);
        }
        return statements;
    }

    /** The variable that bounds a snapshot's waits for a table, in seconds, if {@link #begin} does not. */
    public @Nullable String tableWaitVariable() {
        return isMySqlFamily() ? "lock_wait_timeout" : null;
    }

    public boolean isTableWait(SQLException e) {
        return isMySqlFamily() ? e.getErrorCode() == MYSQL_LOCK_WAIT_TIMEOUT : "55P03".equals(e.getSQLState());
    }

    /** Whether a query failed because its table is newer than the snapshot. */
    public boolean isRebuilt(SQLException e) {
        return isMySqlFamily() && e.getErrorCode() == MYSQL_TABLE_REBUILT;
    }

    /**
     * PostgreSQL shows a table as empty to a snapshot from before it was rebuilt. This locks the tables against that, and
     * gives a row for each that it has happened to already.
     */
    private static String findRebuilt(List<String> tables) {
        return "SELECT " + REBUILT
                + ", 0, 0, 0 FROM pg_catalog.pg_class WHERE relfilenode <> pg_catalog.pg_relation_filenode(oid)"
                + Each.join(tables, "", table -> " AND NOT EXISTS (SELECT FROM " + table + " WHERE false)")
                + " AND oid IN ("
                + Each.join(
                        tables,
                        ", ",
                        table -> "E'" + table.replace("\\", "\\\\").replace("'", "''") + "'::regclass")
                + ")";
    }

    /** Whether the database has a flag that any account may raise, and that falls with its connection. */
    public boolean hasFlags() {
        return this != H2;
    }

    /** Returns false if another connection has it raised. */
    public boolean raiseFlag(Connection connection, int flag) throws SQLException {
        return ask(connection, flag, "GET_LOCK(%s, 0)", "pg_try_advisory_lock(%s)::int");
    }

    public void lowerFlag(Connection connection, int flag) throws SQLException {
        ask(connection, flag, "RELEASE_LOCK(%s)", "pg_advisory_unlock(%s)::int");
    }

    public boolean isFlagRaised(Connection connection, int flag) throws SQLException {
        return !ask(
                connection,
                flag,
                "IS_FREE_LOCK(%s)",
                "CASE WHEN pg_try_advisory_lock_shared(%s) THEN pg_advisory_unlock_shared(%s)::int END");
    }

    private boolean ask(Connection connection, int flag, String mySql, String postgres) throws SQLException {
        String call = isMySqlFamily()
                ? mySql.replace("%s", "'shard:pause:" + flag + "'")
                : postgres.replace("%s", LOCK_CLASS + ", " + flag);
        return "1".equals(Queries.value(connection, "SELECT " + call));
    }
}
