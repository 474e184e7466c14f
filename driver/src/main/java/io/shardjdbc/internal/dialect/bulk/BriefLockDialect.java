package io.shardjdbc.internal.dialect.bulk;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Locks on tables that applications are using. Their statements queue behind whoever waits for one, so the wait must be short. */
public record BriefLockDialect(Dialect dialect) {
    private static final Duration WEEK = Duration.ofDays(7);

    /** A lock timeout, a cancelled statement, and NOWAIT. */
    private static final Set<Integer> MYSQL_GAVE_UP = Set.of(1205, 1317, 3572);

    /** Makes the session give up a wait after this long, or on MySQL and MariaDB after the next whole second. */
    public void limitWaits(Connection connection, Duration limit) throws SQLException {
        long millis = Math.max(1, limit.toMillis());
        Queries.execute(
                connection,
                switch (dialect) {
                    case MYSQL, MARIADB ->
                        "SET lock_wait_timeout = %1$s, innodb_lock_wait_timeout = %1$s"
                                .formatted((millis + 999) / 1000);
                    case POSTGRESQL -> "SET lock_timeout = " + millis;
                    case H2 -> "SET LOCK_TIMEOUT " + millis;
                });
    }

    /** Undoes {@link #limitWaits}, and whatever a cancelled {@link #awaitUsers} has left. */
    public void reset(Connection connection, Duration usualLimit) throws SQLException {
        if (dialect.isMySqlFamily()) {
            Queries.execute(connection, "UNLOCK TABLES");
        }
        limitWaits(connection, usualLimit);
    }

    /** Has the server end the session, and so free its locks, once it has sent nothing for that long. Zero is for never. */
    public void endWhenIdle(Connection connection, Duration limit) throws SQLException {
        if (dialect.isMySqlFamily()) {
            Queries.execute(connection, "SET wait_timeout = " + (limit.isZero() ? WEEK : limit).toSeconds());
        } else if (dialect == Dialect.POSTGRESQL) {
            Queries.execute(
                    connection,
                    "SELECT set_config(name, '" + limit.toMillis() + "', false) FROM pg_settings"
                            + " WHERE name IN ('idle_session_timeout', 'idle_in_transaction_session_timeout')");
        }
    }

    /** What {@link #cancelIfWaiting} knows the connection by; 0 where {@link #limitWaits} is exact. */
    public long idToWatch(Connection connection) throws SQLException {
        return dialect.isMySqlFamily() ? Queries.row(connection, "SELECT CONNECTION_ID()", row -> row.getLong(1)) : 0;
    }

    /** Over another connection of the same account. */
    public void cancelIfWaiting(Connection other, long id) throws SQLException {
        String waits = "SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = ? AND STATE LIKE 'Waiting for %lock'";
        if (Queries.any(other, waits, id)) {
            Queries.execute(other, "KILL QUERY " + id);
        }
    }

    public boolean gaveUp(SQLException error) {
        return SqlState.isIn(error, "40")
                || (dialect.isMySqlFamily()
                        ? MYSQL_GAVE_UP.contains(error.getErrorCode())
                        : SqlState.isIn(error, "55P03", "HYT00"));
    }

    /**
     * Statements that return once every transaction that has used the tables has ended.
     *
     * @param written small tables that those transactions wrote too. On MariaDB a prepared one that has lost its connection
     *     holds only its rows.
     */
    public List<String> awaitUsers(List<String> tables, List<String> written) {
        List<String> statements = new ArrayList<>();
        switch (dialect) {
            case MYSQL, MARIADB -> {
                statements.add("LOCK TABLES " + Each.join(tables, ", ", table -> table + " WRITE"));
                statements.add("UNLOCK TABLES");
                written.forEach(table -> statements.add("SELECT COUNT(*) FROM " + table + " FOR UPDATE NOWAIT"));
            }
            case POSTGRESQL -> statements.add(lockAndLetGo(tables, "ACCESS EXCLUSIVE"));
            case H2 ->
                tables.forEach(
                        table -> statements.addAll(SchemaDialect.of(dialect).awaitWriters(table)));
        }
        return statements;
    }

    /** Statements that hold up no application, and stop an autovacuum, which does not yield to a short wait. */
    public List<String> interruptUpkeep(List<String> tables) {
        return dialect == Dialect.POSTGRESQL && !tables.isEmpty()
                ? List.of(lockAndLetGo(tables, "SHARE UPDATE EXCLUSIVE"))
                : List.of();
    }

    private static String lockAndLetGo(List<String> tables, String mode) {
        return "DO $shard$ BEGIN LOCK TABLE %s IN %s MODE; END $shard$".formatted(String.join(", ", tables), mode);
    }

    /** What ends a new foreign key so that no row is checked while the tables are locked. */
    public String uncheckedKey() {
        return switch (dialect) {
            case MYSQL, MARIADB -> "";
            case POSTGRESQL -> "NOT VALID";
            case H2 -> "NOCHECK";
        };
    }

    /** Statements that check the rows of such a key while applications write, where the database would remember the lack. */
    public List<String> checkKey(String table, String key) {
        return dialect == Dialect.POSTGRESQL
                ? List.of("ALTER TABLE " + table + " VALIDATE CONSTRAINT " + key)
                : List.of();
    }
}
