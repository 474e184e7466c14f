package io.shardjdbc.internal.dialect.transaction;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How to tell whether a replica has what its primary has committed. A position is a GTID set or an LSN. */
public enum ReplicationDialect {
    /** The set stays when GTIDs are turned off, and every replica would have reached it for ever. */
    MYSQL(
            "SELECT IF(@@GLOBAL.gtid_mode LIKE 'ON%' AND @@log_bin, @@GLOBAL.gtid_executed, '')",
            "SELECT IF(@@GLOBAL.gtid_mode LIKE 'ON%' AND @@log_bin, @@GLOBAL.gtid_executed, '')",
            "SELECT IF(@@GLOBAL.gtid_executed = '', NULL, GTID_SUBSET(?, @@GLOBAL.gtid_executed))"),
    MARIADB(
            "SELECT @@GLOBAL.gtid_binlog_pos",
            "SELECT @@GLOBAL.gtid_binlog_pos",
            "SELECT IF(@@GLOBAL.gtid_slave_pos = '', NULL, MASTER_GTID_WAIT(?, 0) = 0)"),
    POSTGRESQL(
            "SELECT pg_current_wal_insert_lsn()",
            "SELECT pg_current_wal_flush_lsn()",
            "SELECT (pg_last_wal_replay_lsn() >= ?::pg_lsn)::int WHERE pg_is_in_recovery()"),
    H2("SELECT ''", "SELECT ''", "SELECT NULLIF(?, '')");

    /** How a replica stands to a position. */
    public enum CatchUp {
        REACHED,
        BEHIND,
        /** The replica or its primary reports no replication status. */
        UNKNOWN
    }

    private final String committed;
    private final String sent;
    private final String reached;

    ReplicationDialect(String committed, String sent, String reached) {
        this.committed = committed;
        this.sent = sent;
        this.reached = reached;
    }

    public static ReplicationDialect of(Dialect dialect) {
        return valueOf(dialect.name());
    }

    /** A position at or past every commit so far, those not yet flushed included; empty if there is none. */
    public String committedPosition(Connection primary) throws SQLException {
        return Objects.requireNonNullElse(Queries.value(primary, committed), "");
    }

    /** A position that a healthy replica is about to reach; empty if there is none. */
    public String sentPosition(Connection primary) throws SQLException {
        return Objects.requireNonNullElse(Queries.value(primary, sent), "");
    }

    /** Why the primary's position does not follow its commits, and the remedy; null if it does. */
    public @Nullable String obstacle(Connection primary) throws SQLException {
        if (this == H2 || !sentPosition(primary).isEmpty()) {
            return null;
        }
        return "its primary gives its commits no GTIDs. Set " + (this == MYSQL ? "gtid_mode = ON and " : "")
                + "log_bin there";
    }

    public CatchUp progress(Connection replica, String position) throws SQLException {
        String answer = position.isEmpty() ? null : Queries.value(replica, reached, position);
        if (answer == null) {
            return CatchUp.UNKNOWN;
        }
        return answer.equals("1") ? CatchUp.REACHED : CatchUp.BEHIND;
    }
}
