package io.shardjdbc.internal.admin.status;

import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.commit.RecoveryReport;
import io.shardjdbc.internal.node.Hosts;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * The state of a cluster at one moment. The names of these components are those of the JSON output.
 *
 * @param problems what could not be found out, or needs attention
 * @param notes risks that stop nothing
 */
public record Status(
        List<NodeState> nodes,
        List<TableState> tables,
        List<RecoveryReport.InDoubt> inDoubt,
        List<String> problems,
        List<String> notes) {

    public record NodeState(String name, boolean up, List<Hosts.HostState> hosts, List<ReplicaState> replicas) {}

    /**
     * A replica, as last seen.
     *
     * @param lagMillis null for a replica that reports no replication status
     * @param stillBehind whether it had not caught up when the watch ended, so that its lag may be far longer
     */
    public record ReplicaState(
            String name, boolean up, @Nullable Long lagMillis, boolean stillBehind) {}

    /**
     * Shards on nodes that are down are left out.
     *
     * @param skew the rows of the fullest shard over the mean; 1 is even
     */
    public record TableState(
            String name, String placement, long rows, long bytes, double skew, List<ShardState> shards) {
        static TableState of(TableLayout table, List<ShardState> shards) {
            LongSummaryStatistics rows =
                    shards.stream().mapToLong(ShardState::rows).summaryStatistics();
            String placement = table.isSharded() ? "sharded" : table.isBroadcast() ? "broadcast" : "whole";
            double skew = rows.getSum() == 0 ? 1 : Math.round(100 * rows.getMax() / rows.getAverage()) / 100.0;
            long bytes = shards.stream().mapToLong(ShardState::bytes).sum();
            return new TableState(
                    table.name(),
                    placement,
                    table.isSharded() ? rows.getSum() : Math.max(rows.getMax(), 0),
                    bytes,
                    skew,
                    shards);
        }
    }

    public record ShardState(int shard, String node, String table, long rows, long bytes) {}

    public boolean isHealthy() {
        return problems.isEmpty()
                && nodes.stream()
                        .allMatch(node -> node.up() && node.replicas().stream().allMatch(ReplicaState::up));
    }
}
