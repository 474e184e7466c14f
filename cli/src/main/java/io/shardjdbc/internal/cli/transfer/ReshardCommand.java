package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.transfer.Transfers;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "reshard",
        description =
                "Moves rows to a new layout. Applications can read while rows are copied; their writes to the moving tables are refused.")
public final class ReshardCommand extends ClusterCommand {
    @Option(names = "--to", required = true, paramLabel = "NEW_CONFIG", description = "The configuration to move to.")
    private String to = "";

    @Option(names = "--dry-run", description = "Count the rows that would move, and change nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws SQLException {
        new Transfers(login(), new PrintingListener(out(), err())).reshard(to, dryRun);
        return ExitCode.OK;
    }
}
