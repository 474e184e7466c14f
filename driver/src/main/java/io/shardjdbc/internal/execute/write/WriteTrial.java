package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;

/**
 * Has the database judge a write as the user wrote it, before it runs on copies of its tables. A copy has another name
 * and fewer columns, so a statement that reads its own target, or whose names are ambiguous, would be accepted.
 */
final class WriteTrial {
    private WriteTrial() {}

    static void requireValid(StatementRun run) throws SQLException {
        // EXPLAIN may call a stored function, with its effects.
        if (run.has(Feature.JUDGES_TABLES_TOGETHER) && run.plan().direct().wildest() != FunctionKind.UNPROVEN) {
            run.compiled.remember(WriteTrial.class, true, Boolean.class, () -> explain(run));
        }
    }

    private static boolean explain(StatementRun run) throws SQLException {
        Node defaultNode = run.defaultNode();
        Sql sql = new Sql("EXPLAIN ").add(run.plan().direct().sql(), run, Placement.prototypes(defaultNode));
        try (Lease lease = run.session.probe(defaultNode, Access.PRIMARY)) {
            return NodeSender.finds(run, lease, sql);
        } catch (SQLException e) {
            // It reads some rows while it plans, and one shard's prove nothing.
            if (SqlState.isIn(e, "21", "22")) {
                return false;
            }
            throw e;
        }
    }
}
