package io.shardjdbc.internal.cli.reshard;

import io.shardjdbc.internal.cli.bulk.BulkConnections;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.cli.common.ConfigOption;
import io.shardjdbc.internal.config.ConfigLoader;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "reshard",
        description =
                "Moves rows to a new layout. Applications can read while rows are copied; their writes to the moving tables are refused.")
public final class ReshardCommand extends BaseCommand {
    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Option(names = "--to", required = true, paramLabel = "NEW_CONFIG", description = "The configuration to move to.")
    private String to = "";

    @Option(names = "--dry-run", description = "Count the rows that would move, and change nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws SQLException {
        Configuration from = config.load();
        Configuration target = ConfigLoader.load(to, config.user());
        if (!from.defaultNode().equals(target.defaultNode())) {
            throw Errors.configuration(
                    "The default node cannot change: it holds the unlisted tables and the cluster's records."
                            + " Set default-node: " + from.defaultNode() + " in the new configuration.");
        }
        // A name in both gets the new URL. If that is another database, its mark gives it away.
        Map<String, NodeConfig> nodes = new LinkedHashMap<>();
        Stream.concat(target.nodes().stream(), from.nodes().stream())
                .forEach(node -> nodes.putIfAbsent(node.name(), node));
        try (BulkConnections bench = BulkConnections.open(target.withNodes(List.copyOf(nodes.values())), config)) {
            Reshard reshard = new Reshard(bench, from, out(), err());
            if (dryRun) {
                reshard.rehearse();
            } else {
                reshard.run();
            }
        }
        return ExitCode.OK;
    }
}
