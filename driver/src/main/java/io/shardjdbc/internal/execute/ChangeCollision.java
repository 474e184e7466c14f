package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.rows.Cursor;
import java.sql.SQLException;
import java.util.List;

/** The errors that a schema change causes in a statement which, on one database, would have waited for it. */
public final class ChangeCollision {
    private static final String NO_SUCH_COLUMN = "42S22";
    private static final String COLUMN_COUNTS_DIFFER = "21S";
    private static final int MYSQL_UNION_OF_UNEQUAL_WIDTHS = 1222;

    private ChangeCollision() {}

    /** Call before the rows of several shards are read by position, since a star stands for each shard's own columns. */
    public static void requireWidth(StatementRun run, List<Cursor> parts, int columns) throws SQLException {
        for (Cursor part : parts) {
            if (part.columns().getColumnCount() != columns) {
                run.cluster.catalog().invalidate();
                throw Errors.of(
                        "The shards of a table differ in their columns. Finish the change that shard check lists.",
                        NO_SUCH_COLUMN,
                        0);
            }
        }
    }

    /**
     * Whether the statement should be planned and run again. Ask once it has been undone, since the change may need what
     * it had locked.
     */
    public static boolean explains(StatementRun run, SQLException error) throws SQLException {
        return run.compiled.plan != null && (wasCancelled(run, error) || metHalfAlteredTable(run, error));
    }

    /** A change cancels a statement that was planned before it and waits for its locks. */
    private static boolean wasCancelled(StatementRun run, SQLException error) throws SQLException {
        if (!PresenceDialect.of(run.dialect()).isCancellation(error)
                || !run.cluster.catalog().outdates(run)) {
            return false;
        }
        run.session.checkCancelled();
        if (run.inTransaction) {
            throw Errors.deadlock("A table was changed while this statement waited for it. Run the transaction again.");
        }
        return true;
    }

    /** Columns come and go shard by shard with no fence, so a statement may fit some shards and not others. */
    private static boolean metHalfAlteredTable(StatementRun run, SQLException error) throws SQLException {
        if (!SqlState.isIn(error, NO_SUCH_COLUMN, COLUMN_COUNTS_DIFFER)
                && error.getErrorCode() != MYSQL_UNION_OF_UNEQUAL_WIDTHS) {
            return false;
        }
        Catalog catalog = run.cluster.catalog();
        for (String table :
                catalog.committedRecords().all(RecordKind.UNFINISHED).keySet()) {
            if (run.uses(table)) {
                catalog.awaitAlteration(table, run.session);
            }
        }
        if (catalog.version() != run.compiled.version) {
            return true;
        }
        String stopped =
                Each.find(catalog.committedRecords().all(RecordKind.UNFINISHED).keySet(), run::uses);
        if (stopped != null) {
            SQLException refusal = Errors.refused(
                    "A change to %s stopped midway, so its shards may differ: %s. Run the change again; shard check lists it."
                            .formatted(stopped, error.getMessage()));
            refusal.initCause(error);
            throw refusal;
        }
        return false;
    }
}
