package io.shardjdbc.internal.route;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.execute.Footprints;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.Direct;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.plan.PointRoute;
import io.shardjdbc.internal.rows.Cursor;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * Where locks see no further than a REPEATABLE READ transaction's snapshot, a row that they find is as it is now, and so
 * fits any other node's snapshot. That there are no other rows holds only for the snapshot. So a statement that locks
 * counts as a plain read, whose snapshots are compared, unless it has found the one row that it names by a unique key.
 */
final class UnfoundRows {
    private UnfoundRows() {}

    /** Call it with the outcome of a query, an update or a delete. */
    static Outcome judge(StatementRun run, Outcome outcome) throws SQLException {
        try {
            if (mayMatter(run)) {
                Cursor rows = outcome.rows();
                ResultSet whole = rows == null ? null : rows.whole();
                judge(run, whole != null ? whole.isBeforeFirst() : outcome.updateCount() > 0);
            }
            return outcome;
        } catch (SQLException | RuntimeException e) {
            try (outcome) {
                throw e;
            }
        }
    }

    /** {@code found} says that each execution of the statement met a row. */
    static void judge(StatementRun run, boolean found) throws SQLException {
        if (mayMatter(run) && !(found && locksOneRow(run.plan()))) {
            run.session.snapshots.countAsRead(Footprints.of(run));
        }
    }

    private static boolean mayMatter(StatementRun run) throws SQLException {
        return run.inTransaction
                && run.has(Feature.LOCKS_WITHIN_SNAPSHOT)
                && run.session.getTransactionIsolation() == Connection.TRANSACTION_REPEATABLE_READ;
    }

    private static boolean locksOneRow(Plan plan) {
        Direct direct = plan.direct();
        if (direct.tables().size() != 1
                || (plan instanceof Plan.Read read && read.locking() != Plan.Locking.EXCLUSIVE)) {
            return false;
        }
        PointRoute point = direct.point();
        return point == null
                ? direct.looksUp() && direct.provesLookUps()
                : point.table().uniqueKeys().stream()
                        .anyMatch(key -> key.plain()
                                && key.columns().equals(List.of(point.table().key())));
    }
}
