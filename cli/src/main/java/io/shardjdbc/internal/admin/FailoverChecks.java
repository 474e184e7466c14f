package io.shardjdbc.internal.admin;

import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.StoppedTables;
import io.shardjdbc.internal.catalog.StoppedTables.Loss;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.transaction.FailoverDialect;
import io.shardjdbc.internal.failover.LossSearch;
import io.shardjdbc.internal.node.Hosts;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What {@code check} and {@code status} both say of failover. It changes nothing. */
public final class FailoverChecks {
    private FailoverChecks() {}

    /** What a failover of the node could cost. */
    public static List<String> risks(Node node) throws SQLException {
        FailoverDialect dialect = FailoverDialect.of(node.server().dialect());
        List<String> risks = new ArrayList<>();
        boolean listed = node.hosts().areSeveral() || !node.replicas().isEmpty();
        if (dialect != null && node.withControl(c -> (listed || dialect.hasReplicas(c)) && !dialect.isSynchronous(c))) {
            risks.add(
                    "Replication is not synchronous, so a failover can lose commits, and stop tables until shard repair.");
        }
        for (Hosts.HostState host : node.hosts().states()) {
            if (host.role() != Hosts.Role.PRIMARY && host.role() != Hosts.Role.READ_ONLY) {
                risks.add("Its host %s is %s, so the driver will not by itself follow it."
                        .formatted(host.address(), host.role()));
            }
        }
        return risks;
    }

    /** By table, why it is stopped, or will be as soon as a process finds what this has. */
    public static Map<String, String> losses(Layout layout, Records records) throws SQLException {
        Map<String, Loss> losses = new TreeMap<>();
        Fields mark = records.mark();
        // The first format has no sums to compare.
        if (mark != null
                && !mark.get("format").equals("1")
                && layout.nodes().all().size() > 1) {
            String cluster = mark.get("cluster");
            Transactions onlooker = Transactions.onlooker(layout.nodes(), layout.config(), cluster);
            losses.putAll(new LossSearch(layout, cluster, onlooker, records)
                    .everywhere()
                    .losses());
        }
        losses.putAll(StoppedTables.in(records));
        Map<String, String> reasons = new TreeMap<>();
        losses.forEach((table, loss) -> reasons.put(table, loss.describe(table)));
        return reasons;
    }
}
