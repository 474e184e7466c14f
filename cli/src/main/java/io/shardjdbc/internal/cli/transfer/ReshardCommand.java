package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.tool.ReshardPace;
import io.shardjdbc.internal.transfer.Transfers;
import java.sql.SQLException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "reshard",
        description =
                "Moves rows to a new layout while applications read and write. Stop it at any time, and run it again to go on.")
public final class ReshardCommand extends ClusterCommand {
    /** Processes look for a fence five times a second, and must have answered within half of the wait. */
    private static final double SHORTEST_WAIT = 0.5;

    /** Statements give up after two minutes. */
    private static final int LONGEST_WAIT = 100;

    @Option(names = "--to", required = true, paramLabel = "NEW_CONFIG", description = "The configuration to move to.")
    private String to = "";

    @Option(names = "--dry-run", description = "Count the rows that would move, and change nothing.")
    private boolean dryRun;

    @Option(names = "--rows-per-second", paramLabel = "N", description = "Copy no faster than this.")
    private long rowsPerSecond;

    @Option(
            names = "--max-wait",
            paramLabel = "SECONDS",
            description = "The longest that applications' statements may be held up. Default: ${DEFAULT-VALUE}.")
    private double maxWait = 1;

    @Option(names = "--offline", description = "Let statements wait for the whole copy, which then needs no triggers.")
    private boolean offline;

    @Override
    public Integer call() throws SQLException {
        if (rowsPerSecond < 0) {
            throw wrongUsage("--rows-per-second must not be negative.");
        } else if (!(maxWait >= SHORTEST_WAIT && maxWait <= LONGEST_WAIT)) {
            throw wrongUsage("--max-wait must be from " + SHORTEST_WAIT + " to " + LONGEST_WAIT + " seconds.");
        }
        ReshardPace pace = new ReshardPace(rowsPerSecond, Duration.ofMillis(Math.round(maxWait * 1000)), offline);
        new Transfers(login(), new PrintingListener(out(), err())).reshard(to, pace, dryRun);
        return ExitCode.OK;
    }
}
