package io.shardjdbc.cli.reshard;

import io.shardjdbc.cli.bulk.Workbench;
import io.shardjdbc.cli.common.BaseCommand;
import io.shardjdbc.cli.common.ConfigOption;
import io.shardjdbc.config.ClusterConfig;
import io.shardjdbc.config.ConfigLoader;
import io.shardjdbc.config.NodeConfig;
import io.shardjdbc.error.Errors;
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
        ClusterConfig from = config.load();
        ClusterConfig target = ConfigLoader.load(to, config.user());
        if (!from.defaultNode().equals(target.defaultNode())) {
            throw Errors.configuration(
                    "The default node cannot change: it holds the unlisted tables and the cluster's records."
                            + " Set default-node: " + from.defaultNode() + " in the new configuration.");
        }
        // A name in both gets the new URL. If that is another database, its mark gives it away.
        Map<String, NodeConfig> nodes = new LinkedHashMap<>();
        Stream.concat(target.nodes().stream(), from.nodes().stream())
                .forEach(node -> nodes.putIfAbsent(node.name(), node));
        try (Workbench bench = Workbench.open(target.withNodes(List.copyOf(nodes.values())), config)) {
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
