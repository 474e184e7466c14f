package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.transfer.Transfers;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "repair",
        description =
                "After a node has lost commits: rebuilds index tables, counters and broadcast copies, lists what it cannot mend, and puts the tables back into service. Exits with 1 if a table stays stopped.")
public final class RepairCommand extends ClusterCommand {
    @Option(
            names = "--node",
            paramLabel = "NODE",
            description = "Take this node to have lost commits, even if nothing shows it.")
    private List<String> nodes = new ArrayList<>();

    @Override
    public Integer call() throws SQLException {
        var repaired = new Transfers(login(), new PrintingListener(out(), err())).repair(nodes);
        if (!repaired.resumed().isEmpty()) {
            out().println("Back in service: " + String.join(", ", repaired.resumed()) + ".");
        }
        if (!repaired.stopped().isEmpty()) {
            out().println("Still stopped: " + String.join(", ", repaired.stopped())
                    + ". Correct what is listed on the nodes themselves, and run this again.");
            return ExitCode.SOFTWARE;
        }
        if (repaired.resumed().isEmpty()) {
            out().println("No node shows lost commits. If you know that one has lost some, name it with --node.");
        }
        return ExitCode.OK;
    }
}
