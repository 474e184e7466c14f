package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * InnoDB's waits.
 *
 * <p>The server renews its list of transactions only when nobody has read it for 100 ms, so readers that take turns
 * would keep it old for ever. Instead all of them, in every process, sleep until the same tick of the server's clock
 * and read together. Each knows that the list is new by finding its own query in it.
 *
 * <p>Named locks cannot be listed, only asked for by name, so a notice is one lock for each bit that is set in its tag.
 */
enum MySqlLockWaits implements LockWaitDialect {
    MYSQL(
            "w.blocking_engine_transaction_id",
            "performance_schema.data_lock_waits w ON w.requesting_engine_transaction_id = t.trx_id",
            "SELECT @@performance_schema + COUNT(*) FROM performance_schema.data_lock_waits WHERE FALSE",
            "Grant it PROCESS, and SELECT on performance_schema.data_lock_waits, and leave performance_schema on"),
    MARIADB(
            "w.blocking_trx_id",
            "information_schema.innodb_lock_waits w ON w.requested_lock_id = t.trx_requested_lock_id",
            "SELECT 1",
            "Grant it PROCESS");

    private static final String WAITS = """
            SELECT /* %1$s */ t.trx_mysql_thread_id, t.trx_id, t.trx_started, %2$s,
              t.trx_id <> 0 OR (t.trx_rows_locked > 0 AND p.db = DATABASE()),
              t.trx_mysql_thread_id = CONNECTION_ID() AND t.trx_query LIKE '%%%1$s%%'
            FROM (SELECT SLEEP(0.115 - MOD(@@timestamp, 0.115)) AS slept) tick
            STRAIGHT_JOIN information_schema.innodb_trx t LEFT JOIN %3$s
            LEFT JOIN information_schema.processlist p ON p.id = t.trx_mysql_thread_id""";

    private static final String LOCK = "shard:wait:";
    private static final String BITS = numbers(LongStream.range(0, TAG_BITS));

    private final String blocker;
    private final String waitsTable;
    private final String isListed;
    private final String remedy;

    MySqlLockWaits(String blocker, String waitsTable, String isListed, String remedy) {
        this.blocker = blocker;
        this.waitsTable = waitsTable;
        this.isListed = isListed;
        this.remedy = remedy;
    }

    @Override
    public @Nullable String obstacle(Connection connection) throws SQLException {
        try {
            // Needs the same right as the list of transactions, and does not keep that from being renewed.
            Queries.any(connection, "SELECT 1 FROM information_schema.innodb_buffer_pool_stats");
            return "1".equals(Queries.value(connection, isListed)) ? null : remedy;
        } catch (SQLException e) {
            if (!"42000".equals(e.getSQLState())) {
                throw e;
            }
            return remedy;
        }
    }

    /** MariaDB gives the id 0 to all that have only shared locks. Of those, any with rows in this database may block. */
    private record Listed(Party party, String id, @Nullable String blocker, boolean mayBlock, boolean isThisQuery) {}

    @Override
    public @Nullable List<LockWait> waits(Connection connection) throws SQLException {
        List<Listed> listed;
        Queries.execute(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT");
        try {
            listed = Queries.list(
                    connection,
                    WAITS.formatted(UUID.randomUUID(), blocker, waitsTable),
                    row -> new Listed(
                            new Party(row.getString(1), row.getString(2) + " " + row.getString(3)),
                            row.getString(2),
                            row.getString(4),
                            row.getBoolean(5),
                            row.getBoolean(6)));
        } finally {
            Queries.execute(connection, "COMMIT");
        }
        return listed.stream().anyMatch(Listed::isThisQuery) ? waitsAmong(listed) : null;
    }

    private static List<LockWait> waitsAmong(List<Listed> listed) {
        Map<String, Set<Party>> byId = listed.stream()
                .filter(Listed::mayBlock)
                .collect(Collectors.groupingBy(Listed::id, Collectors.mapping(Listed::party, Collectors.toSet())));
        List<LockWait> waits = new ArrayList<>();
        for (Listed each : listed) {
            List<Party> blockers = new ArrayList<>(byId.getOrDefault(each.blocker(), Set.of()));
            blockers.remove(each.party());
            if (!blockers.isEmpty()) {
                waits.add(new LockWait(each.party(), blockers));
            }
        }
        return waits;
    }

    @Override
    public boolean listsSeldom() {
        return true;
    }

    @Override
    public void post(Connection connection, Map<Long, Long> withdrawn, Map<Long, Long> added) throws SQLException {
        StringJoiner sql = new StringJoiner(", ", "DO ", "");
        withdrawn.forEach((key, tag) -> locks(key, tag).forEach(name -> sql.add("RELEASE_LOCK('" + name + "')")));
        added.forEach((key, tag) -> locks(key, tag).forEach(name -> sql.add("GET_LOCK('" + name + "', 0)")));
        Queries.execute(connection, sql.toString());
    }

    private static List<String> locks(long key, long tag) {
        return LongStream.range(0, TAG_BITS)
                .filter(bit -> (tag >> bit & 1) == 1)
                .mapToObj(bit -> LOCK + key + ":" + bit)
                .toList();
    }

    @Override
    public Map<Long, Long> notices(Connection connection, Set<Long> keys) throws SQLException {
        String sql = "SELECT k.n, BIT_OR(1 << b.n) FROM (%s) k, (%s) b"
                        .formatted(numbers(keys.stream().mapToLong(Long::longValue)), BITS)
                + " WHERE IS_USED_LOCK(CONCAT('" + LOCK + "', k.n, ':', b.n)) IS NOT NULL GROUP BY k.n";
        Map<Long, Long> tags = new HashMap<>();
        Queries.forEach(connection, sql, row -> tags.put(row.getLong(1), row.getLong(2)));
        return tags;
    }

    private static String numbers(LongStream numbers) {
        return numbers.mapToObj(number -> "SELECT " + number + " AS n").collect(Collectors.joining(" UNION ALL "));
    }

    @Override
    public void stop(Connection connection, long other) throws SQLException {
        Queries.execute(connection, "KILL QUERY " + other);
    }
}
