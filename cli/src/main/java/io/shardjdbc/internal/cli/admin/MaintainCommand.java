package io.shardjdbc.internal.cli.admin;

import io.shardjdbc.internal.admin.MaintenancePass;
import io.shardjdbc.internal.admin.MaintenancePass.Job;
import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.cli.common.ProgressBar;
import java.sql.SQLException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "maintain",
        description =
                "Runs one pass of recovery, retention, spreading of index tables, garbage collection and counter reconciliation.")
public final class MaintainCommand extends ClusterCommand {
    private static final int BAR_WIDTH = 20;

    @Option(names = "--dry-run", description = "List what would go, and remove nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws SQLException {
        try (MaintenancePass maintenance = new MaintenancePass(login(), dryRun)) {
            List<Job> jobs = maintenance.jobs();
            boolean failed = false;
            for (int done = 0; done < jobs.size(); done++) {
                err().println("[" + ProgressBar.bar(done, jobs.size(), BAR_WIDTH) + "] "
                        + jobs.get(done).name());
                failed |= !succeeds(jobs.get(done));
            }
            return failed || maintenance.leftProblems() ? ExitCode.SOFTWARE : ExitCode.OK;
        }
    }

    private boolean succeeds(Job job) {
        try {
            List<String> lines = job.work().get();
            (lines.isEmpty() ? List.of("nothing to do") : lines)
                    .forEach(line -> out().println(job.name() + ": " + line));
            out().flush();
            return true;
        } catch (SQLException e) {
            err().println(job.name() + " failed: " + e.getMessage());
            return false;
        }
    }
}
