package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the driver needs of a server and of the way to it, and the settings that put commits at risk. */
public enum ServerSetup {
    MYSQL {
        @Override
        public @Nullable String obstacle(Connection connection) throws SQLException {
            return Queries.list(connection, "SHOW GLOBAL VARIABLES LIKE 'wsrep_on'", row -> row.getString(2))
                            .contains("ON")
                    ? "it is a member of a Galera cluster (wsrep_on = ON), which has no XA transactions and does not"
                            + " share named locks or id counters safely between its members. Use a server with ordinary replication."
                    : null;
        }

        @Override
        public List<String> durabilityRisks(Connection connection) throws SQLException {
            return Queries.column(connection, """
                    SELECT CONCAT('innodb_flush_log_at_trx_commit = ', @@innodb_flush_log_at_trx_commit)
                    FROM DUAL WHERE @@innodb_flush_log_at_trx_commit NOT IN (1, 3)
                    UNION ALL SELECT CONCAT('sync_binlog = ', @@sync_binlog) FROM DUAL WHERE @@log_bin AND @@sync_binlog <> 1""");
        }
    },
    POSTGRESQL {
        @Override
        public @Nullable String obstacle(Connection connection) throws SQLException {
            return connection.getSchema() == null
                    ? "its search_path has no schema that exists and that the account may use. Grant it USAGE on the schema."
                    : null;
        }

        /** A pooler makes up the process id that it announces at login, so that requests to cancel come to it. */
        @Override
        public boolean isBehindPooler(Connection connection) throws SQLException {
            try {
                Class<?> vendor = Class.forName("org.postgresql.PGConnection");
                return !connection.isWrapperFor(vendor)
                        || !vendor.getMethod("getBackendPID")
                                .invoke(connection.unwrap(vendor))
                                .equals(process(connection));
            } catch (ReflectiveOperationException anotherDriver) {
                return true;
            }
        }

        /** The order of turns shows both a pooler that lends its latest session first and one that goes round. */
        @Override
        public boolean mixesSessions(Connection one, Connection other) throws SQLException {
            int first = process(one);
            int second = process(other);
            boolean mixed = first == second;
            for (int turn = 0; turn < TURNS && !mixed; turn++) {
                mixed = turn % 3 == 2 ? process(other) != second : process(one) != first;
            }
            return mixed;
        }

        /** Prepares no statement, which would stay behind in a session of the pooler's. */
        private int process(Connection connection) throws SQLException {
            int process = Queries.row(connection, "SELECT pg_backend_pid()", row -> row.getInt(1));
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
            return process;
        }

        @Override
        public List<String> durabilityRisks(Connection connection) throws SQLException {
            return Queries.column(
                    connection,
                    "SELECT name || ' = off' FROM pg_catalog.pg_settings WHERE setting = 'off'"
                            + " AND name IN ('fsync', 'synchronous_commit', 'full_page_writes') ORDER BY name");
        }
    },
    H2;

    private static final int TURNS = 24;

    public static ServerSetup of(Dialect dialect) {
        return dialect.isMySqlFamily() ? MYSQL : valueOf(dialect.name());
    }

    /** Why the server cannot be a node, and the remedy; null if it can. */
    public @Nullable String obstacle(Connection connection) throws SQLException {
        return null;
    }

    public boolean isBehindPooler(Connection connection) throws SQLException {
        return false;
    }

    /** Whether the two connections fail to keep a session of the server's each. */
    public boolean mixesSessions(Connection one, Connection other) throws SQLException {
        return false;
    }

    /** The settings, each with its value, under which a crash can undo a commit. */
    public List<String> durabilityRisks(Connection connection) throws SQLException {
        return List.of();
    }
}
