package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Footprint;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.session.Snapshots;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Chooses among nodes that could each run a statement. */
public final class NodeChoice {
    private NodeChoice() {}

    /** The access for a query of the driver's own that takes no lock. */
    public static Access reading(StatementRun run) {
        return run.access() == Access.WRITE || run.access() == Access.LOCK ? Access.PRIMARY : run.access();
    }

    /** Those who lock a broadcast table's rows must all meet on its first copy. */
    public static Node choose(StatementRun run, List<Node> able) throws SQLException {
        if (able.size() == 1 || run.access() == Access.LOCK) {
            return able.get(0);
        }
        // Another node's snapshot would have to agree with this one, and may be too new to.
        Node read = run.session.snapshots.firstRead();
        if (read != null && able.contains(read)) {
            return read;
        }
        try (Lease lease = any(run, able)) {
            return lease.node();
        }
    }

    /** For a query that reads no rows: the node that the connection used last, or else the first that answers. */
    public static Lease any(StatementRun run, List<Node> able) throws SQLException {
        return Nodes.firstAnswer(able, run.dispatcher.lastNode, node -> run.session.probe(node, reading(run)));
    }

    /** The node that is to describe a statement: the default one, or while that is down another that has all its tables. */
    public static Node describing(StatementRun run) {
        Plan plan = run.compiled.plan;
        if (!run.defaultNode().isDown() || plan == null || plan.direct().needsDefaultNode()) {
            return run.defaultNode();
        }
        return run.cluster.nodes().all().stream()
                .filter(node -> !node.isDown()
                        && plan.direct().tables().stream()
                                .allMatch(source -> source.table().nodes().contains(node)))
                .findFirst()
                .orElse(run.defaultNode());
    }

    /** A connection for the user's own statement. */
    public static Lease take(StatementRun run, Node node) throws SQLException {
        Lease lease = lease(run, node, run.access());
        run.dispatcher.lastNode = node;
        return lease;
    }

    /** A connection for work on the statement's own tables, which sees the same state as its other reads. */
    public static Lease lease(StatementRun run, Node node, Access access) throws SQLException {
        awaitLandingCommits(run, node, access);
        finishOwedCommits(run, node, access);
        Snapshots snapshots = run.session.snapshots;
        if (!run.session.inTransaction() && !snapshots.hasStatementSnapshot()) {
            return run.session.lease(node, access);
        }
        Footprint footprint = Footprints.of(run);
        snapshots.enter(List.of(node), access, footprint, false);
        return snapshots.lease(node, access, footprint);
    }

    /**
     * Call it before taking several nodes, so that their snapshots are taken together.
     *
     * @param nodes one for each query to come
     * @param last whether the statement reads no rows but by these queries
     */
    public static void expect(StatementRun run, List<Node> nodes, Access access, boolean last) throws SQLException {
        Set<Node> distinct = new LinkedHashSet<>(nodes);
        for (Node node : distinct) {
            if (distinct.size() == 1) {
                awaitLandingCommits(run, node, access);
            }
            finishOwedCommits(run, node, access);
        }
        if (!nodes.isEmpty()) {
            run.session.snapshots.enter(distinct, access, Footprints.of(run), last && distinct.size() == nodes.size());
        }
    }

    private static void awaitLandingCommits(StatementRun run, Node node, Access access) throws SQLException {
        if (run.cluster.transactions().landing.any()) {
            run.session.snapshots.awaitLandingCommits(node, access, Footprints.of(run));
        }
    }

    private static void finishOwedCommits(StatementRun run, Node node, Access access) throws SQLException {
        if (run.cluster.transactions().owed.any()) {
            run.session.snapshots.finishOwedCommits(node, access, Footprints.of(run));
        }
    }

    /** As {@link #lease}, on a node that was {@linkplain #expect expected}. */
    public static Lease expected(StatementRun run, Node node, Access access) throws SQLException {
        run.dispatcher.lastNode = node;
        return run.session.snapshots.lease(node, access, Footprints.of(run));
    }
}
