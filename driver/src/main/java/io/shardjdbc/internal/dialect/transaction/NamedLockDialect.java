package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;

/**
 * Locks that a connection holds until it lets go or ends. The connection comes in autocommit, serves nothing else
 * meanwhile, and is as it came when the lock is released or was not granted. A key is 64 hexadecimal digits.
 */
public enum NamedLockDialect {
    MYSQL {
        @Override
        public boolean acquire(Connection connection, String key, long millis) throws SQLException {
            return "1".equals(Queries.value(connection, "SELECT GET_LOCK(?, ?)", key, BigDecimal.valueOf(millis, 3)));
        }

        @Override
        public void release(Connection connection, String key) throws SQLException {
            Queries.value(connection, "SELECT RELEASE_LOCK(?)", key);
        }
    },

    POSTGRESQL {
        @Override
        public boolean acquire(Connection connection, String key, long millis) throws SQLException {
            try {
                Queries.value(
                        connection,
                        "SELECT pg_advisory_lock(?) FROM set_config('lock_timeout', ?, true)",
                        number(key),
                        Long.toString(Math.max(millis, 1)));
                return true;
            } catch (SQLException e) {
                if (!PostgresSession.INSTANCE.isLockTimeout(e)) {
                    throw e;
                }
                // The timeout can strike just after the lock was granted.
                Queries.value(
                        connection,
                        "SELECT pg_advisory_unlock(?) FROM pg_locks WHERE pid = pg_backend_pid()"
                                + " AND locktype = 'advisory' AND objsubid = 1",
                        number(key));
                return false;
            }
        }

        @Override
        public void release(Connection connection, String key) throws SQLException {
            Queries.value(connection, "SELECT pg_advisory_unlock(?)", number(key));
        }
    },

    /** Has no such locks, but a key that is inserted and not committed does as well. */
    H2 {
        @Override
        public boolean acquire(Connection connection, String key, long millis) throws SQLException {
            Queries.execute(
                    connection,
                    "CREATE TABLE IF NOT EXISTS shard_lock (id CHAR(64) CONSTRAINT shard_lock_pkey PRIMARY KEY)");
            String restore = H2Session.INSTANCE.read(connection, "LOCK_TIMEOUT");
            Queries.execute(connection, "SET LOCK_TIMEOUT " + Math.max(millis, 1));
            connection.setAutoCommit(false);
            try {
                Queries.update(connection, "INSERT INTO shard_lock VALUES (?)", key);
                return true;
            } catch (SQLException e) {
                release(connection, key);
                if (H2Session.INSTANCE.isLockTimeout(e)) {
                    return false;
                }
                throw e;
            } finally {
                Queries.execute(connection, restore);
            }
        }

        @Override
        public void release(Connection connection, String key) throws SQLException {
            connection.rollback();
            connection.setAutoCommit(true);
        }
    };

    public static NamedLockDialect of(Dialect dialect) {
        return dialect.isMySqlFamily() ? MYSQL : valueOf(dialect.name());
    }

    /** Returns false if another held the lock for all that time. */
    public abstract boolean acquire(Connection connection, String key, long millis) throws SQLException;

    public abstract void release(Connection connection, String key) throws SQLException;

    private static long number(String key) {
        return HexFormat.fromHexDigitsToLong(key, 0, 16);
    }
}
