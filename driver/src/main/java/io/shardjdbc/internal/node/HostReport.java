package io.shardjdbc.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.transaction.FailoverDialect;
import io.shardjdbc.internal.error.SqlState;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a server says of itself in one query, with those of its catalog's records that concern failover. */
public final class HostReport {
    private static final Logger LOG = LoggerFactory.getLogger(HostReport.class);

    final FailoverDialect dialect;
    final String server;
    final boolean writable;

    /** By node. */
    final Map<String, PrimaryRecord> primaries = new ConcurrentHashMap<>();

    private final String table;
    private final String made;
    private final String start;
    private final boolean replicated;
    private String mark = "";
    private String audited = "";

    private HostReport(FailoverDialect dialect, String table, ResultSet row) throws SQLException {
        this.dialect = dialect;
        this.table = table;
        this.server = String.valueOf(row.getString(1));
        this.made = String.valueOf(row.getString(2));
        this.start = String.valueOf(row.getString(3));
        this.writable = row.getBoolean(4);
        this.replicated = row.getBoolean(5);
    }

    /** The connection must be in autocommit. Null if the server cannot tell, as one that is only like PostgreSQL may not. */
    static @Nullable HostReport ask(Connection connection, Pool.Server server, String catalogTable)
            throws SQLException {
        FailoverDialect dialect = FailoverDialect.of(server.dialect());
        if (dialect == null) {
            return null;
        }
        String table = server.qualify(catalogTable);
        String identity = "SELECT " + dialect.identity(catalogTable);
        String withRecords = identity + ", kind, name, content FROM (SELECT 1) one LEFT JOIN " + table
                + " ON kind IN ('node', 'primary', 'audit')";
        // The second is for a database that the driver has not marked yet.
        for (String sql : List.of(withRecords, identity + ", '', '', ''")) {
            try {
                return Queries.row(connection, sql, rows -> read(dialect, table, rows));
            } catch (SQLException e) {
                if (!SqlState.isIn(e, "42", "0A", "55")) {
                    throw e;
                }
                LOG.debug("Could not ask a server who it is", e);
            }
        }
        return null;
    }

    private static HostReport read(FailoverDialect dialect, String table, ResultSet rows) throws SQLException {
        HostReport report = new HostReport(dialect, table, rows);
        do {
            String content = rows.getString(8);
            switch (String.valueOf(rows.getString(6))) {
                case "node" -> report.mark = content;
                case "audit" -> report.audited = PrimaryRecord.value(content, "run");
                case "primary" -> report.primaries.put(rows.getString(7), PrimaryRecord.decode(content));
                default -> {}
            }
        } while (rows.next());
        return report;
    }

    /** Empty for a database that the driver has not marked. */
    String cluster() {
        return PrimaryRecord.value(mark, "cluster");
    }

    String node() {
        return PrimaryRecord.value(mark, "name");
    }

    /** Changes whenever the database may have lost commits: with another server, a restore or a restart. */
    public String run() {
        return server + " " + made + " " + start;
    }

    /** Whether more has happened since that {@link #run} than a restart. */
    public boolean replaces(String earlierRun) {
        return !earlierRun.startsWith(server + " " + made + " ");
    }

    /** Whether another server has taken over the database of that {@link #run}, under the same name. */
    public boolean succeeds(String earlierRun) {
        return !earlierRun.startsWith(server + " ") && earlierRun.contains(server.replaceFirst(".*/", "/") + " ");
    }

    /** Whether the tables have been made anew since that {@link #run}. On PostgreSQL a replica has its primary's. */
    public boolean isRestoredSince(String earlierRun) {
        return !earlierRun.contains(" " + made + " ");
    }

    /** False if the same server has made the tables anew since that {@link #run}, so that its log says nothing of them. */
    public boolean continues(String earlierRun) {
        return !earlierRun.equals(run()) && !(earlierRun.startsWith(server + " ") && replaces(earlierRun));
    }

    /** The {@link #run} that was last searched for lost commits; empty if none. */
    public String audited() {
        return audited;
    }

    public boolean isReplicated() {
        return replicated;
    }

    public FailoverDialect dialect() {
        return dialect;
    }

    /** For a database that has had no earlier run, and so has nothing to be searched for. */
    void storeFirstRun(Connection connection) throws SQLException {
        String insert = "INSERT INTO " + table + " (kind, name, content, revision) VALUES ('audit', '', ?, 0)";
        try {
            Queries.update(connection, insert, "run=" + URLEncoder.encode(run(), UTF_8));
        } catch (SQLException e) {
            if (!SqlState.isIn(e, "23")) {
                throw e;
            }
        }
    }

    /** Writes a node's record there, unless it has one of a later term by now. */
    void store(Connection connection, String node, PrimaryRecord record) throws SQLException {
        String update = "UPDATE " + table
                + " SET content = ?, revision = ? WHERE kind = 'primary' AND name = ? AND revision <= ?";
        String insert = "INSERT INTO " + table + " (content, revision, name, kind) VALUES (?, ?, ?, 'primary')";
        try {
            if (!primaries.containsKey(node)) {
                Queries.update(connection, insert, record.encode(), record.term(), node);
                return;
            }
        } catch (SQLException e) {
            if (!SqlState.isIn(e, "23")) {
                throw e;
            }
        }
        Queries.update(connection, update, record.encode(), record.term(), node, record.term());
    }
}
