package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** H2 has no named locks, so a notice is a row that is never committed. */
final class H2LockWaits implements LockWaitDialect {
    @Override
    public @Nullable String obstacle(Connection connection) throws SQLException {
        return H2TwoPhase.INSTANCE.obstacle(connection) == null ? null : "Run ALTER USER ... ADMIN TRUE";
    }

    /** Transactions have no names here. The start of a statement that waits keeps an old notice from matching it. */
    @Override
    public List<LockWait> waits(Connection connection) throws SQLException {
        Map<String, Party> waiters = new HashMap<>();
        Map<Party, String> blockers = new HashMap<>();
        Queries.forEach(
                connection,
                "SELECT SESSION_ID, CONCAT('', EXECUTING_STATEMENT_START), BLOCKER_ID FROM INFORMATION_SCHEMA.SESSIONS"
                        + " WHERE BLOCKER_ID IS NOT NULL",
                row -> {
                    Party waiter = new Party(row.getString(1), row.getString(2));
                    waiters.put(waiter.connection(), waiter);
                    blockers.put(waiter, row.getString(3));
                });
        List<LockWait> waits = new ArrayList<>();
        blockers.forEach((waiter, id) ->
                waits.add(new LockWait(waiter, List.of(waiters.getOrDefault(id, new Party(id, ""))))));
        return waits;
    }

    @Override
    public void post(Connection connection, Map<Long, Long> withdrawn, Map<Long, Long> added) throws SQLException {
        openTable(connection);
        for (Map.Entry<Long, Long> notice : withdrawn.entrySet()) {
            Queries.update(
                    connection, "DELETE FROM shard_wait WHERE id = ? AND tag = ?", notice.getKey(), notice.getValue());
        }
        for (Map.Entry<Long, Long> notice : added.entrySet()) {
            Queries.update(connection, "INSERT INTO shard_wait VALUES (?, ?)", notice.getKey(), notice.getValue());
        }
    }

    @Override
    public Map<Long, Long> notices(Connection connection, Set<Long> keys) throws SQLException {
        openTable(connection);
        Map<Long, Long> tags = new HashMap<>();
        // RAND() keeps H2 from answering with the last result, as it does until a change is committed.
        Queries.forEach(
                connection, "SELECT id, tag, RAND() FROM shard_wait", row -> tags.put(row.getLong(1), row.getLong(2)));
        tags.keySet().retainAll(keys);
        return tags;
    }

    private static void openTable(Connection connection) throws SQLException {
        if (connection.getAutoCommit()) {
            Queries.execute(connection, "CREATE TABLE IF NOT EXISTS shard_wait (id BIGINT, tag BIGINT)");
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
            connection.setAutoCommit(false);
        }
    }

    @Override
    public boolean stopsWaits() {
        return false;
    }

    @Override
    public void stop(Connection connection, long other) throws SQLException {
        Queries.execute(connection, "CALL ABORT_SESSION(" + other + ")");
    }
}
