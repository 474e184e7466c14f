package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Waits for locks of every kind, which any account may see. A notice is two advisory locks, each with half of its tag. */
final class PostgresLockWaits implements LockWaitDialect {
    private static final int HALF = TAG_BITS / 2;

    /** A prepared transaction has no process, and is known by the transaction id that is waited for. */
    private static final String WAITS = """
            WITH locks AS (SELECT pid, virtualtransaction, granted, transactionid FROM pg_catalog.pg_locks),
              parties AS (SELECT DISTINCT pid, virtualtransaction FROM locks)
            SELECT w.pid, w.virtualtransaction, COALESCE(b.pid::text, p.gid, ''), COALESCE(b.virtualtransaction, '')
            FROM locks w CROSS JOIN LATERAL unnest(pg_catalog.pg_blocking_pids(w.pid)) AS blocking (pid)
            LEFT JOIN parties b ON b.pid = blocking.pid
            LEFT JOIN pg_catalog.pg_prepared_xacts p ON blocking.pid = 0 AND p.transaction = w.transactionid
            WHERE NOT w.granted""";

    @Override
    public List<LockWait> waits(Connection connection) throws SQLException {
        return Queries.list(
                connection,
                WAITS,
                row -> new LockWait(
                        new Party(row.getString(1), row.getString(2)),
                        List.of(new Party(row.getString(3), row.getString(4)))));
    }

    @Override
    public void post(Connection connection, Map<Long, Long> withdrawn, Map<Long, Long> added) throws SQLException {
        StringJoiner sql = new StringJoiner("; ");
        withdrawn.forEach((key, tag) -> sql.add(onBothHalves("pg_advisory_unlock_shared", key, tag)));
        added.forEach((key, tag) -> sql.add(onBothHalves("pg_try_advisory_lock_shared", key, tag)));
        Queries.execute(connection, sql.toString());
    }

    private static String onBothHalves(String function, long key, long tag) {
        return "SELECT %1$s(%2$s, %3$s), %1$s(%4$s, %5$s)"
                .formatted(function, high(key), tag >> HALF, low(key), tag & ((1 << HALF) - 1));
    }

    private static long high(long key) {
        return key >> Integer.SIZE & Integer.MAX_VALUE;
    }

    private static long low(long key) {
        return key & Integer.MAX_VALUE;
    }

    @Override
    public Map<Long, Long> notices(Connection connection, Set<Long> keys) throws SQLException {
        Map<Long, Long> halves = new HashMap<>();
        Queries.forEach(
                connection,
                "SELECT classid, objid FROM pg_catalog.pg_locks WHERE locktype = 'advisory' AND objsubid = 2",
                row -> halves.put(row.getLong(1), row.getLong(2)));
        Map<Long, Long> tags = new HashMap<>();
        for (long key : keys) {
            Long high = halves.get(high(key));
            Long low = halves.get(low(key));
            if (high != null && low != null) {
                tags.put(key, high << HALF | low);
            }
        }
        return tags;
    }

    @Override
    public void stop(Connection connection, long other) throws SQLException {
        Queries.execute(connection, "SELECT pg_catalog.pg_cancel_backend(" + other + ")");
    }
}
