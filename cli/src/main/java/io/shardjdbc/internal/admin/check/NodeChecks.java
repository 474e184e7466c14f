package io.shardjdbc.internal.admin.check;

import io.shardjdbc.internal.admin.FailoverChecks;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.transaction.LockWaitDialect;
import io.shardjdbc.internal.dialect.transaction.ServerSetup;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Optional;

/** Whether the nodes answer, are fit to be nodes and are all of one kind, and what a crash could cost them. */
record NodeChecks(Nodes nodes, CheckReport report) {

    /** Returns whether every node passed. */
    boolean run() throws SQLException {
        boolean all = true;
        for (Node node : nodes.all()) {
            boolean passed = report.check(node.name(), () -> describe(node));
            if (passed) {
                durability(node);
                lockWaits(node);
                FailoverChecks.risks(node).forEach(risk -> report.note(node.name(), risk));
            }
            all &= passed;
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

    private void lockWaits(Node node) throws SQLException {
        LockWaitDialect waits = LockWaitDialect.of(nodes.dialect());
        Optional<String> remedy = node.withHelper(connection -> Optional.ofNullable(waits.obstacle(connection)));
        if (remedy.isPresent() && nodes.all().size() > 1) {
            report.note(
                    node.name(),
                    "The account cannot see who waits for locks, so a deadlock across nodes lasts 6 to 8 s, and a wait"
                            + " that long may be taken for one. " + remedy.get() + ".");
        }
    }

    private void durability(Node node) throws SQLException {
        for (String setting : node.withHelper(ServerSetup.of(nodes.dialect())::durabilityRisks)) {
            report.note(
                    node.name(),
                    "With " + setting + ", a crash of its host can undo a commit, or this node's part of one.");
        }
    }
}
