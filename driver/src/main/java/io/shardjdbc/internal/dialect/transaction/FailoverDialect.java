package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.ReplicationDialect.CatchUp;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a server tells who it is and whether it takes writes, and what shows that it has another's commits. Needs no right. */
public enum FailoverDialect {
    MYSQL {
        /** A server that was filled from a dump need have none of the GTIDs. */
        @Override
        public CatchUp progress(Connection primary, String position) throws SQLException {
            return Queries.any(
                            primary,
                            "SELECT 1 WHERE GTID_SUBSET(?, GTID_SUBTRACT(?, @@GLOBAL.gtid_executed))",
                            position,
                            position)
                    ? CatchUp.UNKNOWN
                    : ReplicationDialect.MYSQL.progress(primary, position);
        }
    },
    MARIADB {
        /** A GTID is a domain, a server and a number. Those that the new primary has made itself may have the lost ones' numbers. */
        @Override
        public CatchUp progress(Connection primary, String position) throws SQLException {
            List<String[]> has =
                    gtids(Queries.value(primary, "SELECT CONCAT_WS(',', @@gtid_slave_pos, @@gtid_binlog_state)"));
            String own = Queries.value(primary, "SELECT @@server_id");
            CatchUp progress = CatchUp.UNKNOWN;
            for (String[] wanted : gtids(position)) {
                List<BigInteger> numbers = has.stream()
                        .filter(gtid ->
                                gtid[0].equals(wanted[0]) && (gtid[1].equals(wanted[1]) || !gtid[1].equals(own)))
                        .map(gtid -> new BigInteger(gtid[2]))
                        .toList();
                if (!numbers.isEmpty()) {
                    if (Collections.max(numbers).compareTo(new BigInteger(wanted[2])) < 0) {
                        return CatchUp.BEHIND;
                    }
                    progress = CatchUp.REACHED;
                }
            }
            return progress;
        }
    },
    POSTGRESQL {
        /** A promoted standby begins a new timeline. One role's own default says nothing of the server. */
        @Override
        public String identity(String catalogTable) {
            return """
                    CASE WHEN pg_is_in_recovery() THEN '' ELSE concat_ws('/', (pg_control_system()).system_identifier,
                      left(pg_walfile_name(pg_current_wal_lsn()), 8), current_database()) END,
                    to_regclass('%s')::oid::text, extract(epoch FROM pg_postmaster_start_time())::text,
                    NOT pg_is_in_recovery() AND CASE current_setting('default_transaction_read_only') WHEN 'off' THEN true
                      ELSE EXISTS (SELECT FROM pg_settings WHERE name = 'default_transaction_read_only'
                        AND source IN ('user', 'database user', 'client', 'session')) END,
                    EXISTS (SELECT FROM pg_stat_get_wal_senders())""".formatted(catalogTable);
        }

        @Override
        public boolean isSynchronous(Connection primary) throws SQLException {
            return Queries.any(
                    primary,
                    "SELECT 1 WHERE current_setting('synchronous_standby_names') <> ''"
                            + " AND current_setting('synchronous_commit') NOT IN ('off', 'local')");
        }

        @Override
        public String position(Connection primary) throws SQLException {
            return String.valueOf(
                    Queries.value(
                            primary,
                            "SELECT (pg_control_system()).system_identifier || ' '"
                                    + " || left(pg_walfile_name(pg_current_wal_lsn()), 8) || ' ' || pg_current_wal_flush_lsn()"));
        }

        @Override
        public boolean hasReplicas(Connection primary) throws SQLException {
            return Queries.any(primary, "SELECT 1 FROM pg_stat_get_wal_senders()");
        }

        @Override
        public OptionalLong lastValue(Connection primary, String sequence) throws SQLException {
            String value = Queries.value(primary, "SELECT pg_sequence_last_value(CAST(? AS regclass))", sequence);
            return value == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(value));
        }

        @Override
        public OptionalLong beforeNextValue(Connection primary, String sequence) throws SQLException {
            if (!Queries.any(primary, "SELECT 1 WHERE has_sequence_privilege(?, 'SELECT')", sequence)) {
                return OptionalLong.empty();
            }
            return Queries.row(
                    primary, "SELECT last_value - 1 FROM " + sequence, row -> OptionalLong.of(row.getLong(1)));
        }

        @Override
        public boolean hasValuesLeft(Connection primary, String sequence, long count) throws SQLException {
            return Queries.any(primary, """
                    SELECT 1 FROM pg_sequence WHERE seqrelid = CAST(? AS regclass)
                      AND (seqmax::numeric - COALESCE(pg_sequence_last_value(seqrelid), seqstart)) / seqincrement > ?""", sequence, count);
        }

        /** On a later timeline, only what was replayed is the old primary's. */
        @Override
        public CatchUp progress(Connection primary, String position) throws SQLException {
            String[] parts = position.split(" ", -1);
            String reached = Queries.value(primary, """
                    SELECT (CASE WHEN left(pg_walfile_name(pg_current_wal_lsn()), 8) = ? THEN pg_current_wal_lsn()
                      ELSE COALESCE(pg_last_wal_replay_lsn(), pg_current_wal_lsn()) END >= ?::pg_lsn)::int
                    WHERE (pg_control_system()).system_identifier::text = ?""", parts[1], parts[2], parts[0]);
            return reached == null ? CatchUp.UNKNOWN : reached.equals("1") ? CatchUp.REACHED : CatchUp.BEHIND;
        }
    };

    /** Null for a database that has no replication. */
    public static @Nullable FailoverDialect of(Dialect dialect) {
        return dialect == Dialect.H2 ? null : valueOf(dialect.name());
    }

    /**
     * Five expressions: a name for the database that lasts through restarts and differs on its replicas; a text that changes
     * when the table is made anew, as by a restore; one that changes at each start; whether it takes writes; and whether it
     * may have replicas.
     */
    public String identity(String catalogTable) {
        return """
                CONCAT(@@server_id, '/', DATABASE()), (SELECT UNIX_TIMESTAMP(CREATE_TIME) FROM information_schema.TABLES
                  WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = '%s'), RIGHT(UUID(), 17), NOT @@read_only, @@log_bin""".formatted(catalogTable);
    }

    /** Whether a server may take writes while it follows another, so that its taking them need not mean a promotion. */
    public boolean replicasMayBeWritable() {
        return this != POSTGRESQL;
    }

    public boolean isSynchronous(Connection primary) throws SQLException {
        String sql =
                "SHOW GLOBAL STATUS WHERE Variable_name IN ('Rpl_semi_sync_master_status', 'Rpl_semi_sync_source_status')";
        return Queries.list(primary, sql, row -> row.getString(2)).contains("ON");
    }

    /** Whether any is connected that this account can see. */
    public boolean hasReplicas(Connection primary) throws SQLException {
        return Queries.any(primary, "SELECT 1 FROM information_schema.PROCESSLIST WHERE COMMAND LIKE 'Binlog Dump%'");
    }

    /** The last value that a sequence has given to anyone; empty if it has given none, or that cannot be told. */
    public OptionalLong lastValue(Connection primary, String sequence) throws SQLException {
        return OptionalLong.empty();
    }

    /** For a sequence that has given no value since it was made or restarted; empty if that cannot be told. */
    public OptionalLong beforeNextValue(Connection primary, String sequence) throws SQLException {
        return OptionalLong.empty();
    }

    /** Whether a rising sequence has more than so many values to give; false if that cannot be told. */
    public boolean hasValuesLeft(Connection primary, String sequence, long count) throws SQLException {
        return false;
    }

    /** A position past every commit so far; empty if the server gives none. */
    public String position(Connection primary) throws SQLException {
        return ReplicationDialect.valueOf(name()).sentPosition(primary);
    }

    /** How a primary stands to a position of its forerunner, or of itself before it was started again. */
    public abstract CatchUp progress(Connection primary, String position) throws SQLException;

    private static List<String[]> gtids(@Nullable String list) {
        return Stream.of(String.valueOf(list).split(","))
                .map(gtid -> gtid.strip().split("-"))
                .filter(parts -> parts.length == 3)
                .toList();
    }
}
