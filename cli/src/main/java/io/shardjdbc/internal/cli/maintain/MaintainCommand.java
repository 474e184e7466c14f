package io.shardjdbc.internal.cli.maintain;

import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.cli.common.Bars;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.cli.common.ConfigOption;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.SqlSupplier;
import io.shardjdbc.internal.session.RecoveryReport;
import io.shardjdbc.internal.session.Transactions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "maintain",
        description = "Run one pass of recovery, retention, garbage collection and counter reconciliation.")
public final class MaintainCommand extends BaseCommand {
    private static final int BAR_WIDTH = 20;

    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Option(names = "--dry-run", description = "List what would go, and remove nothing.")
    private boolean dryRun;

    private boolean failed;

    @Override
    public Integer call() throws SQLException {
        try (Cluster cluster = Cluster.open(config.load(), config.user(), config.password())) {
            Map<String, SqlSupplier<List<String>>> jobs = new LinkedHashMap<>();
            jobs.put("recovery", () -> recover(cluster));
            jobs.put("retention", () -> cluster.retention().pass(dryRun));
            jobs.put("index tables", () -> IndexTables.dropUnwanted(cluster.catalog(), dryRun));
            jobs.put(
                    "tokens",
                    () -> dryRun ? List.of() : counted(cluster.retries().purge(), "expired, deleted"));
            jobs.put("cache", () -> cluster.caching().maintain(dryRun));
            int done = 0;
            for (Map.Entry<String, SqlSupplier<List<String>>> job : jobs.entrySet()) {
                err().println("[" + Bars.bar(done++, jobs.size(), BAR_WIDTH) + "] " + job.getKey());
                job(job.getKey(), job.getValue());
            }
        }
        return failed ? 1 : 0;
    }

    /** The jobs do not depend on one another, so one that fails does not stop the rest. */
    private void job(String name, SqlSupplier<List<String>> work) {
        try {
            List<String> lines = work.get();
            (lines.isEmpty() ? List.of("nothing to do") : lines).forEach(line -> out().println(name + ": " + line));
        } catch (SQLException e) {
            failed = true;
            err().println(name + " failed: " + e.getMessage());
        }
        out().flush();
    }

    private List<String> recover(Cluster cluster) throws SQLException {
        RecoveryReport report = dryRun
                ? Transactions.inDoubt(
                        cluster.nodes(), cluster.config(), cluster.catalog().clusterId())
                : cluster.transactions().recover();
        List<String> lines = new ArrayList<>(counted(report.committed(), "committed"));
        lines.addAll(counted(report.rolledBack(), "rolled back"));
        report.inDoubt().forEach(branch -> lines.add(branch.transaction() + " is still prepared on " + branch.node()));
        lines.addAll(report.problems());
        failed |= !report.problems().isEmpty();
        return lines;
    }

    private static List<String> counted(long count, String what) {
        return count == 0 ? List.of() : List.of(count + " " + what);
    }
}
