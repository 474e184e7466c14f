package io.shardjdbc.internal.node;

import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.error.SqlState;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What this process knows of which server is each node's primary. Thread-safe.
 *
 * <p>A node's {@link PrimaryRecord} is written first on its new primary, and then on every other node. An old primary keeps
 * one that names itself in an earlier term, and so gives itself away to whoever can reach any of those.
 */
final class Primaries {
    final String catalogTable;

    private final Map<String, PrimaryRecord> known = new ConcurrentHashMap<>();
    private final Map<String, Hosts> nodes = new ConcurrentHashMap<>();
    private final AtomicReference<String> cluster = new AtomicReference<>("");
    private final Set<String> denied = ConcurrentHashMap.newKeySet();

    Primaries(String catalogTable) {
        this.catalogTable = catalogTable;
    }

    void add(Hosts hosts) {
        nodes.put(hosts.node, hosts);
    }

    @Nullable
    PrimaryRecord of(String node) {
        return known.get(node);
    }

    /** Whether the report is from that node of this cluster. A wrong URL must not pass for a failover. */
    boolean isMember(HostReport report, String node) {
        if (!report.node().equals(node)) {
            return false;
        }
        cluster.compareAndSet("", report.cluster());
        return report.cluster().equals(cluster.get());
    }

    void hear(HostReport report, String node) {
        if (isMember(report, node)) {
            report.primaries.forEach(this::hear);
        }
    }

    void hear(String node, PrimaryRecord record) {
        PrimaryRecord before = known.get(node);
        PrimaryRecord after = known.merge(node, record, PrimaryRecord::merge);
        Hosts hosts = nodes.get(node);
        if (hosts != null && after.supersedes(before)) {
            hosts.primaryChanged();
        }
    }

    /** Makes the server the node's primary, unless another process has just done so. */
    void succeed(Connection connection, HostReport report, String node) throws SQLException {
        PrimaryRecord last = of(node);
        if (last == null || !last.server().equals(report.server) || last.supersedes(report.primaries.get(node))) {
            PrimaryRecord next = PrimaryRecord.after(last, report.server);
            store(connection, report, node, next);
            report.primaries.put(node, next);
            hear(node, next);
        }
    }

    /** Writes on a node's primary the records that it lacks. Until a failover, only a node with several hosts needs witnesses. */
    void share(Connection connection, HostReport report) throws SQLException {
        for (Hosts hosts : nodes.values()) {
            PrimaryRecord record = of(hosts.node);
            boolean wanted =
                    record != null && (record.term() > 1 || hosts.areSeveral() || hosts.node.equals(report.node()));
            if (record != null && wanted && !record.equals(report.primaries.get(hosts.node))) {
                store(connection, report, hosts.node, record);
            }
        }
    }

    boolean isDenied(HostReport there) {
        return denied.contains(there.server);
    }

    void noteFirstRun(Connection connection, HostReport there) throws SQLException {
        write(there, () -> there.storeFirstRun(connection));
    }

    private void store(Connection connection, HostReport there, String node, PrimaryRecord record) throws SQLException {
        write(there, () -> there.store(connection, node, record));
    }

    /** An account that may only read follows the others, and comes to the same choice while there are none. */
    private void write(HostReport there, SqlAction work) throws SQLException {
        try {
            if (!denied.contains(there.server)) {
                work.run();
            }
        } catch (SQLException e) {
            if (!SqlState.isIn(e, "42", "25")) {
                throw e;
            }
            denied.add(there.server);
        }
    }
}
