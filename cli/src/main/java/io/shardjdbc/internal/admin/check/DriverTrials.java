package io.shardjdbc.internal.admin.check;

import io.shardjdbc.internal.admin.check.AccountCheck.Purpose;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.DateShards;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.dialect.schema.SchemaDialect;
import io.shardjdbc.internal.dialect.transaction.ReplicationDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Link;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Replicas;
import io.shardjdbc.internal.tool.Failures;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Does on the nodes and in Redis what the driver will, in ways that leave nothing behind. */
record DriverTrials(Cluster cluster, CheckReport report) {
    void run() throws SQLException {
        List<Table> tables = tables();

        for (Node node : layout().nodes().all()) {
            try {
                Purpose purpose = account(node, tables);
                if (purpose != Purpose.READING) {
                    twoPhaseCommit(node);
                    tables.forEach(table -> nextShard(table.layout(), node, purpose));
                }
                replicas(node);
            } catch (SQLException e) {
                report.problem(node.name(), Failures.describe(e));
            }
        }
        report.check(layout().defaultNode().name(), this::namedLock);
        for (Table table : tables) {
            if (table.hasRowSecurity()
                    && (table.config().cacheTtl() != null || table.config().counters() != null)) {
                report.note(
                        table.name(),
                        "It has row security, so its reads and counts all go to the database. Remove its options cache and counters, which only slow its writes.");
            }
        }
        try {
            if (cluster.caching().tryStores()) {
                report.check("Redis", () -> "runs the driver's commands and scripts");
            }
        } catch (SQLException e) {
            report.problem("Redis", Failures.describe(e));
        }
    }

    private Layout layout() {
        return cluster.catalog().layout();
    }

    /** Leaves out those that are not there or not sound, which {@link SchemaCheck} reports. */
    private List<Table> tables() {
        List<Table> tables = new ArrayList<>();
        for (TableLayout configured : layout().tables()) {
            try {
                Table table = cluster.catalog()
                        .table(configured.name(), Databases.committed(layout()).access());
                if (table != null) {
                    tables.add(table);
                }
            } catch (SQLException e) {
                report.note(configured.name(), "The account's rights on it were not tried.");
            }
        }
        return tables;
    }

    private Purpose account(Node node, List<Table> tables) throws SQLException {
        Link link = node.primary().borrowExtra(Cancellation.NEVER);
        try {
            link.configurePlain();
            return new AccountCheck(layout(), node, link.connection(), report).run(tables);
        } finally {
            link.discard();
        }
    }

    private void twoPhaseCommit(Node node) throws SQLException {
        if (!layout().config().atomicCommit() || layout().nodes().all().size() == 1) {
            return;
        }
        String obstacle = cluster.transactions().obstacle(node);
        if (obstacle != null) {
            report.problem(
                    node.name(),
                    "It cannot prepare a transaction, because " + obstacle
                            + ", or give up atomic commits with commit: per-node.");
            return;
        }
        cluster.transactions().rehearse(node);
        report.check(node.name(), () -> "can prepare a transaction");
    }

    /** An account that leaves the schema to an owner may leave this to the owner's {@code shard maintain} too. */
    private void nextShard(TableLayout table, Node node, Purpose purpose) {
        if (!table.isOpenEnded() || !table.nodes().contains(node)) {
            return;
        }
        String subject = table.name() + " on " + node;
        try {
            cluster.catalog().changing(table, false, (databases, locks) -> {
                DateShards.rehearse(table, node, databases);
                return report.check(subject, () -> "can make the shard of a new period");
            });
        } catch (SQLException e) {
            if (purpose == Purpose.CHANGING_SCHEMA) {
                report.problem(subject, Failures.describe(e));
            } else {
                report.note(subject, Failures.describe(e));
            }
        }
    }

    private void replicas(Node node) throws SQLException {
        if (node.replicas().isEmpty()) {
            return;
        }
        ReplicationDialect replication = ReplicationDialect.of(layout().dialect());
        String obstacle = node.withHelper(primary -> Optional.ofNullable(replication.obstacle(primary)))
                .orElse(null);
        for (Replicas.Health replica : node.replicas().status()) {
            if (!replica.answers()) {
                report.problem(replica.name(), "It does not answer: " + replica.failure());
            } else if (obstacle != null && layout().config().readFromReplicas()) {
                report.problem(replica.name(), "It gets no read after a write, because " + obstacle + ".");
            } else if (replica.lag() == null) {
                report.note(
                        replica.name(),
                        "It reports no replication status, so it serves only reads that ask for a replica.");
            } else {
                report.check(replica.name(), () -> "follows its primary");
            }
        }
    }

    /** A proxy that spreads connections over several servers would let two holders have one lock. */
    private String namedLock() throws SQLException {
        Node defaultNode = layout().defaultNode();
        SchemaDialect ddl = layout().ddl();
        String name = "shard:trial:" + UUID.randomUUID();
        return defaultNode.withHelper(holder -> {
            ddl.tryLock(holder, name, false);
            try {
                if (!defaultNode.withControl(other -> ddl.isLocked(other, name))) {
                    throw Errors.refused(
                            "One connection does not see another's named lock. Let the URL lead to one server.");
                }
                return "grants named locks";
            } finally {
                ddl.unlock(holder, name);
            }
        });
    }
}
