package io.shardjdbc.internal.admin.status;

import io.shardjdbc.internal.admin.FailoverChecks;
import io.shardjdbc.internal.admin.status.Status.NodeState;
import io.shardjdbc.internal.admin.status.Status.ReplicaState;
import io.shardjdbc.internal.admin.status.Status.ShardState;
import io.shardjdbc.internal.admin.status.Status.TableState;
import io.shardjdbc.internal.catalog.Fields;
import io.shardjdbc.internal.catalog.LayoutRecord;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.catalog.ReshardNote;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.commit.RecoveryReport;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.ClusterLogin;
import io.shardjdbc.internal.tool.Failures;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;

/** Asks the nodes for a {@link Status}. */
public final class StatusSurvey {
    private final BulkConnections bulk;
    private final Progress progress;
    private final Set<Node> up = new HashSet<>();
    private final Set<String> problems = new LinkedHashSet<>();
    private final List<String> notes = new ArrayList<>();

    private StatusSurvey(BulkConnections bulk, Progress progress) {
        this.bulk = bulk;
        this.progress = progress;
    }

    /** The progress starts once the nodes are open, and counts the rows of all shards. */
    public static Status take(ClusterLogin login, Supplier<Progress> begin) throws SQLException {
        try (BulkConnections bulk = BulkConnections.open(login.load(), login);
                Progress progress = begin.get()) {
            return new StatusSurvey(bulk, progress).take();
        }
    }

    private Status take() throws SQLException {
        ReplicaWatch replicas = new ReplicaWatch(bulk.nodes());
        List<NodeState> nodes = bulk.nodes().all().stream()
                .map(node -> node(node, replicas.of(node)))
                .toList();
        List<TableState> tables = Each.map(bulk.layout().tables(), table -> TableState.of(table, shards(table)));
        List<RecoveryReport.InDoubt> inDoubt = List.of();
        if (up.contains(bulk.layout().defaultNode())) {
            inDoubt = readRecords();
        } else {
            problems.add("Transactions in doubt cannot be listed while the default node is down.");
        }
        return new Status(nodes, tables, inDoubt, List.copyOf(problems), notes);
    }

    private NodeState node(Node node, List<ReplicaState> replicas) {
        try {
            bulk.connection(node);
            up.add(node);
            FailoverChecks.risks(node).forEach(risk -> notes.add(node.name() + ": " + risk));
        } catch (SQLException e) {
            problems.add(Failures.describe(e));
        }
        return new NodeState(node.name(), up.contains(node), node.hosts().states(), replicas);
    }

    private List<ShardState> shards(TableLayout table) throws SQLException {
        List<ShardState> shards = new ArrayList<>();
        for (Node node : table.nodes()) {
            List<String> names =
                    up.contains(node) ? bulk.databases().inspect(node, tables -> tables.tables("")) : List.of();
            for (String name : names) {
                OptionalInt index = table.shardOf(node, name);
                if (index.isPresent()) {
                    Shard shard = bulk.layout().physical(index.getAsInt(), node, name);
                    long bytes = bulk.sql().bytes(bulk.connection(node), shard.name(), shard.qualifiedName());
                    long rows = bulk.count(shard);
                    progress.advance(rows);
                    shards.add(new ShardState(shard.index(), node.name(), name, rows, bytes));
                }
            }
        }
        if (!shards.isEmpty() && shards.size() < table.shardCount() && up.containsAll(table.nodes())) {
            problems.add("The table %s has only %d of its %d physical tables."
                    .formatted(table.name(), shards.size(), table.shardCount()));
        }
        shards.sort(Comparator.comparingInt(ShardState::shard));
        return shards;
    }

    /** Notes fences, lost commits and a wrong configuration as problems, and returns the transactions in doubt. */
    private List<RecoveryReport.InDoubt> readRecords() throws SQLException {
        Records records = bulk.records();
        records.all(RecordKind.FENCE).forEach((table, fence) -> problems.add(table + ": " + fence.get("reason")));
        ReshardNote reshard = ReshardNote.in(records);
        if (reshard != null) {
            problems.add("A reshard of " + String.join(", ", reshard.tables())
                    + " is under way. If it was stopped, run it again.");
        }
        for (TableLayout table : bulk.layout().tables()) {
            if (LayoutRecord.differing(table, records) != null) {
                problems.add("The nodes have recorded another layout for " + table.name()
                        + " than this configuration gives it.");
            }
        }
        Fields mark = records.mark();
        if (mark == null) {
            return List.of();
        }
        problems.addAll(FailoverChecks.losses(bulk.layout(), records).values());
        RecoveryReport report = Transactions.inDoubt(bulk.nodes(), bulk.layout().config(), mark.get("cluster"));
        report.problems().forEach(problem -> problems.add("More transactions may be in doubt. " + problem));
        return report.inDoubt();
    }
}
