package io.shardjdbc.internal.cli.redis;

import io.shardjdbc.internal.cache.offload.ValueMove;
import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.tool.Progress;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Moves the values that a table already has. */
@Command(
        name = "offload",
        description =
                "Moves the existing values of offloaded columns to Redis, or back. Safe beside live writes, and to"
                        + " stop and run again.")
public final class OffloadCommand extends ClusterCommand {
    @Option(names = "--table", required = true, description = "A table that has the offload option.")
    private String table = "";

    @Option(names = "--back", description = "Return the values to the database, and keep new ones there.")
    private boolean back;

    @Option(names = "--dry-run", description = "Only count the rows.")
    private boolean dryRun;

    @Override
    public Integer call() throws SQLException {
        String where = back ? "back to the database" : "to Redis";
        long rows;
        try (Progress progress = new ProgressBar(err(), table, Progress.UNKNOWN_TOTAL);
                Cluster cluster = login().openCluster()) {
            ValueMove move = cluster.caching().offload().move(table, back);
            progress.stage("counting");
            rows = move.rowsToMove();
            if (!dryRun) {
                progress.stage("moving");
                progress.expect(rows);
                rows = move.run(progress::advance);
            }
        }
        out().println((dryRun ? "Would move" : "Moved") + " the values of " + Figures.count(rows, "row") + " of "
                + table + " " + where + ".");
        if (back && !dryRun) {
            out().println("Run shard maintain to free their memory in Redis, then remove the offload option.");
        }
        return ExitCode.OK;
    }
}
