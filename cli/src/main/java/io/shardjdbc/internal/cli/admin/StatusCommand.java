package io.shardjdbc.internal.cli.admin;

import com.google.gson.GsonBuilder;
import io.shardjdbc.internal.admin.status.Status;
import io.shardjdbc.internal.admin.status.Status.NodeState;
import io.shardjdbc.internal.admin.status.Status.ReplicaState;
import io.shardjdbc.internal.admin.status.Status.ShardState;
import io.shardjdbc.internal.admin.status.Status.TableState;
import io.shardjdbc.internal.admin.status.StatusSurvey;
import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.cli.common.TextTable;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.tool.Progress;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description =
                "Shows nodes, replica lag, rows and bytes per shard, skew, and transactions in doubt. Exits with 1 if something is down or needs attention.")
public final class StatusCommand extends ClusterCommand {
    private static final int BAR_WIDTH = 30;
    private static final int KILOBYTE = 1024;

    enum StatusFormat {
        TABLE,
        JSON
    }

    @Option(names = "--format", description = "table (the default) or json.")
    private StatusFormat format = StatusFormat.TABLE;

    @Override
    public Integer call() throws SQLException {
        Status status = StatusSurvey.take(login(), () -> new ProgressBar(err(), "counted", Progress.UNKNOWN_TOTAL));
        if (format == StatusFormat.JSON) {
            out().println(new GsonBuilder()
                    .setPrettyPrinting()
                    .serializeNulls()
                    .disableHtmlEscaping()
                    .create()
                    .toJson(status));
        } else {
            printNodes(status.nodes());
            status.tables().forEach(this::printTable);
            out().println();
            out().println("Transactions in doubt: " + status.inDoubt().size());
            status.inDoubt().forEach(branch -> out().println("  " + branch.transaction() + " on " + branch.node()));
            status.notes().forEach(note -> out().println("Note: " + note));
            status.problems().forEach(problem -> out().println("Problem: " + problem));
        }
        return status.isHealthy() ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private void printNodes(List<NodeState> nodes) {
        TextTable lines = new TextTable(out(), List.of("node", "state"));
        for (NodeState node : nodes) {
            lines.add(List.of(node.name(), node.up() ? "up" : "DOWN"));
            node.hosts()
                    .forEach(host -> lines.add(List.of(
                            "host " + host.address() + " of node " + node.name(),
                            host.role().toString())));
            for (ReplicaState replica : node.replicas()) {
                String lag = replica.lagMillis() == null
                        ? "reports no replication status"
                        : "lag " + replica.lagMillis() + (replica.stillBehind() ? " ms or more" : " ms");
                lines.add(List.of(replica.name(), replica.up() ? "up, " + lag : "DOWN"));
            }
        }
        lines.flush();
    }

    private void printTable(TableState table) {
        out().println();
        if (table.shards().isEmpty()) {
            out().println(table.name() + ": no shards found");
            return;
        }
        out().printf(
                        Locale.ROOT,
                        "%s: %s, %s, %s, skew %.2f%n",
                        table.name(),
                        table.placement(),
                        Figures.count(table.rows(), "row"),
                        size(table.bytes()),
                        table.skew());
        long fullest = table.shards().stream().mapToLong(ShardState::rows).max().orElse(0);
        TextTable lines = new TextTable(out(), List.of("shard", "node", "rows", "bytes", ""))
                .alignRight(2)
                .alignRight(3);
        for (ShardState shard : table.shards()) {
            lines.add(List.of(
                    shard.table(),
                    shard.node(),
                    Figures.count(shard.rows()),
                    size(shard.bytes()),
                    ProgressBar.bar(shard.rows(), fullest, BAR_WIDTH).stripTrailing()));
        }
        lines.flush();
    }

    private static String size(long bytes) {
        long kilobytes = bytes / KILOBYTE;
        return kilobytes < 10 * KILOBYTE
                ? Figures.count(kilobytes) + " kB"
                : Figures.count(kilobytes / KILOBYTE) + " MB";
    }
}
