package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.transfer.Transfers;
import io.shardjdbc.internal.transfer.Transfers.Checked;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "adopt",
        description =
                "Takes over shards that were filled without the driver: checks placement and unique keys, builds index tables, sets id counters and records the layout.")
public final class AdoptCommand extends ClusterCommand {
    @Option(names = "--dry-run", description = "Only check, and change nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws SQLException {
        Checked checked = new Transfers(login(), new PrintingListener(out(), err())).adopt(dryRun);
        if (checked.faults() > 0) {
            out().println("Found " + Figures.count(checked.faults(), "fault")
                    + ". Nothing was changed; correct the rows or the configuration.");
            return ExitCode.SOFTWARE;
        }
        String names = Figures.count(checked.tables().size(), "table") + ": " + String.join(", ", checked.tables());
        out().println(dryRun ? "Would adopt " + names + ". Nothing was changed." : "Adopted " + names + ".");
        return ExitCode.OK;
    }
}
