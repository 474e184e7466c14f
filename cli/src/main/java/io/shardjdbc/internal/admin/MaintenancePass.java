package io.shardjdbc.internal.admin;

import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Spreading;
import io.shardjdbc.internal.commit.RecoveryReport;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.tool.ClusterLogin;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One pass of the work that running drivers also do in the background. */
public final class MaintenancePass implements AutoCloseable {
    /** Its work returns a line for each thing that it did. */
    public record Job(String name, SqlSupplier<List<String>> work) {}

    private final Cluster cluster;
    private final boolean dryRun;
    private boolean leftProblems;

    public MaintenancePass(ClusterLogin login, boolean dryRun) throws SQLException {
        this.cluster = login.openCluster();
        this.dryRun = dryRun;
    }

    /** The jobs do not depend on one another, so one that fails need not stop the rest. */
    public List<Job> jobs() {
        return List.of(
                new Job("recovery", this::recover),
                new Job("retention", () -> cluster.retention().pass(dryRun)),
                new Job("index tables", () -> IndexTables.dropUnwanted(cluster.catalog(), dryRun)),
                new Job("spreading", () -> new Spreading(cluster.catalog()).pass(dryRun)),
                new Job(
                        "tokens",
                        () -> dryRun ? List.of() : counted(cluster.retries().purge(), "expired, deleted")),
                new Job("cache", () -> cluster.caching().maintain(dryRun)));
    }

    /** Whether recovery ran, but met something that it could not settle. */
    public boolean leftProblems() {
        return leftProblems;
    }

    private List<String> recover() throws SQLException {
        RecoveryReport report = dryRun
                ? Transactions.inDoubt(
                        cluster.nodes(), cluster.config(), cluster.catalog().clusterId())
                : cluster.transactions().recover();
        List<String> lines = new ArrayList<>(counted(report.committed(), "committed"));
        lines.addAll(counted(report.rolledBack(), "rolled back"));
        report.inDoubt().forEach(branch -> lines.add(branch.transaction() + " is still prepared on " + branch.node()));
        lines.addAll(report.problems());
        leftProblems |= !report.problems().isEmpty();
        return lines;
    }

    private static List<String> counted(long count, String what) {
        return count == 0 ? List.of() : List.of(count + " " + what);
    }

    @Override
    public void close() {
        cluster.close();
    }
}
