package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * H2 has no named locks. Here one is a row with its holder's session, in a table that ends with the database's run, and
 * counts for as long as that session lives. Connections come in autocommit.
 */
public final class H2Locks {
    private static final String TABLE = "PUBLIC.SHARD_SESSION_LOCKS";
    private static final SchemaDialect DDL = new H2Schema();

    private H2Locks() {}

    /** False if it is held. An account that may not keep the table can change nothing either, and gets every lock. */
    public static boolean take(Connection connection, String name) throws SQLException {
        if (holders(connection).containsKey(name)) {
            return false;
        }
        try {
            Queries.update(connection, "INSERT INTO " + TABLE + " VALUES (?, SESSION_ID())", name);
            return true;
        } catch (SQLException e) {
            if (!DDL.isDenied(e) && !DDL.isMissingObject(e) && !SqlState.isIn(e, "23")) {
                throw e;
            }
            return !SqlState.isIn(e, "23");
        }
    }

    public static void release(Connection connection, String name) throws SQLException {
        if (holders(connection).containsKey(name)) {
            Queries.update(connection, "DELETE FROM " + TABLE + " WHERE NAME = ? AND HOLDER = SESSION_ID()", name);
        }
    }

    /** The session that holds each lock. Clears away the locks of sessions that have ended. */
    public static Map<String, Long> holders(Connection connection) throws SQLException {
        Map<String, Long> holders = new HashMap<>();
        try {
            read(connection, holders);
        } catch (SQLException e) {
            if (!DDL.isDenied(e)) {
                throw e;
            }
        }
        // Asked second, so that a session that is missing here has ended, and is not merely new.
        Set<Long> ended = new HashSet<>(holders.values());
        Queries.forEach(
                connection, "SELECT SESSION_ID FROM INFORMATION_SCHEMA.SESSIONS", row -> ended.remove(row.getLong(1)));
        for (long session : ended) {
            Queries.update(connection, "DELETE FROM " + TABLE + " WHERE HOLDER = ?", session);
        }
        holders.values().removeAll(ended);
        return holders;
    }

    private static void read(Connection connection, Map<String, Long> holders) throws SQLException {
        try {
            Queries.forEach(
                    connection,
                    "SELECT NAME, HOLDER FROM " + TABLE,
                    row -> holders.put(row.getString(1), row.getLong(2)));
        } catch (SQLException e) {
            if (!DDL.isMissingObject(e)) {
                throw e;
            }
            create(connection);
        }
    }

    /** Two sessions that make a table at once can both fail. A key without a name would take one from users' tables. */
    private static synchronized void create(Connection connection) throws SQLException {
        Queries.execute(
                connection,
                "CREATE GLOBAL TEMPORARY TABLE IF NOT EXISTS " + TABLE
                        + " (NAME VARCHAR_CASESENSITIVE NOT NULL, HOLDER BIGINT NOT NULL,"
                        + " CONSTRAINT SHARD_SESSION_LOCKS_NAME UNIQUE (NAME))");
    }
}
