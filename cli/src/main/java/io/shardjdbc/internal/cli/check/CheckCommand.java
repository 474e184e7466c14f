package io.shardjdbc.internal.cli.check;

import io.shardjdbc.internal.cli.common.Bars;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.cli.common.ConfigOption;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.schema.SchemaCheck;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** Finds now what an application would otherwise meet later, one statement at a time. */
@Command(name = "check", description = "Validates the configuration against the live nodes.")
public final class CheckCommand extends BaseCommand {
    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Override
    public Integer call() throws SQLException {
        Configuration settings = config.load();
        Report report = new Report(out());
        boolean nodesAnswer;
        try (Nodes nodes = Nodes.open(settings, config.user(), config.password())) {
            nodesAnswer = new NodeChecks(nodes, report).run();
        }
        if (nodesAnswer) {
            try (Cluster cluster = Cluster.open(settings, config.user(), config.password())) {
                SchemaCheck.run(cluster.catalog()).forEach(report::add);
                new Trials(cluster, report).run();
            }
        }
        out().println(report.problems() == 0 ? "No problems." : Bars.count(report.problems(), "problem") + ".");
        return report.problems() == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
