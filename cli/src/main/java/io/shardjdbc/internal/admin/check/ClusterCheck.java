package io.shardjdbc.internal.admin.check;

import io.shardjdbc.internal.admin.FailoverChecks;
import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.schema.SchemaCheck;
import io.shardjdbc.internal.tool.ClusterLogin;
import java.sql.SQLException;
import java.util.Map;

/** Finds now what an application would otherwise meet later, one statement at a time. */
public final class ClusterCheck {
    public enum Severity {
        OK,
        NOTE,
        PROBLEM
    }

    /** Hears each verdict as it is reached. */
    public interface Listener {
        void found(Severity verdict, String subject, String text);
    }

    private ClusterCheck() {}

    /** Returns the number of problems. */
    public static int run(ClusterLogin login, Listener listener) throws SQLException {
        Configuration settings = login.load();
        CheckReport report = new CheckReport(listener);
        boolean nodesAnswer;
        try (Nodes nodes = Nodes.open(settings, login.user(), login.password())) {
            nodesAnswer = new NodeChecks(nodes, report).run();
        }
        if (nodesAnswer) {
            try (Cluster cluster = Cluster.open(settings, login.user(), login.password())) {
                cluster.losses.settle();
                Map<String, String> stopped = FailoverChecks.losses(
                        cluster.catalog().layout(), cluster.catalog().committedRecords());
                stopped.forEach(report::problem);
                if (stopped.isEmpty()) {
                    SchemaCheck.run(cluster.catalog()).forEach(report::add);
                    new DriverTrials(cluster, report).run();
                }
            }
        }
        return report.problems();
    }
}
