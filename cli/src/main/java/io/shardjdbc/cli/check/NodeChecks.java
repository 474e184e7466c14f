package io.shardjdbc.cli.check;

import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.error.Errors;
import io.shardjdbc.node.Node;
import io.shardjdbc.node.Nodes;
import io.shardjdbc.node.Replicas;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** Whether the nodes answer and are all of one kind, and whether their replicas answer. */
record NodeChecks(Nodes nodes, Report report) {

    /** Returns whether every node passed. */
    boolean run() {
        boolean all = true;
        for (Node node : nodes.all()) {
            all &= report.check(node.name(), () -> describe(node));
            node.replicas().status().forEach(this::replica);
        }
        return all;
    }

    private String describe(Node node) throws SQLException {
        return node.withHelper(connection -> {
            DatabaseMetaData server = connection.getMetaData();
            if (Dialect.of(server) != nodes.dialect()) {
                throw Errors.configuration("It is %s, while another node is %s. All nodes must be of one kind."
                        .formatted(Dialect.of(server), nodes.dialect()));
            }
            return "%s %s, database %s"
                    .formatted(
                            server.getDatabaseProductName(),
                            server.getDatabaseProductVersion(),
                            connection.getCatalog());
        });
    }

    private void replica(Replicas.Status replica) {
        if (!replica.answers()) {
            report.problem(replica.name(), "It does not answer.");
        } else if (replica.lag() == null) {
            report.note(
                    replica.name(),
                    "It reports no replication status, so it serves only reads that ask for a replica.");
        } else {
            report.check(replica.name(), () -> "follows its primary");
        }
    }
}
