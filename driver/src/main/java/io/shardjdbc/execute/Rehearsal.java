package io.shardjdbc.execute;

import io.shardjdbc.dialect.query.FunctionKind;
import io.shardjdbc.node.Node;
import io.shardjdbc.transaction.Access;
import io.shardjdbc.transaction.Lease;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Has the database judge a write as the user wrote it, before it runs on copies of its tables. A copy has another name
 * and fewer columns, so a statement that reads its own target, or whose names are ambiguous, would be accepted.
 */
final class Rehearsal {
    private Rehearsal() {}

    static void requireValid(Run run) throws SQLException {
        // EXPLAIN may call a stored function, with its effects.
        if (run.writes().judgesTablesTogether() && run.plan().direct().wildest() != FunctionKind.UNPROVEN) {
            run.compiled.remember(Rehearsal.class, true, Boolean.class, () -> explain(run));
        }
    }

    private static boolean explain(Run run) throws SQLException {
        Node home = run.cluster.nodes().defaultNode();
        Sql sql = new Sql("EXPLAIN ").add(run.plan().direct().sql(), run, Placement.prototypes(home));
        try (Lease lease = run.session.probe(home, Access.PRIMARY)) {
            return Wire.query(run, lease, sql, false, ResultSet::next);
        } catch (SQLException e) {
            // It reads some rows while it plans, and one shard's prove nothing.
            if (String.valueOf(e.getSQLState()).matches("2[12].*")) {
                return false;
            }
            throw e;
        }
    }
}
