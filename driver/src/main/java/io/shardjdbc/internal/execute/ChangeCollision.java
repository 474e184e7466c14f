package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Records;
import io.shardjdbc.internal.catalog.Records.RecordKind;
import io.shardjdbc.internal.dialect.ReadBehaviour;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.rows.Cursor;
import java.sql.SQLException;
import java.util.List;

/** The errors that a schema change causes in a statement which, on one database, would have waited for it. */
public final class ChangeCollision {
    private static final class UnequalWidths extends SQLException {
        private static final long serialVersionUID = 1;

        UnequalWidths() {
            super("a shard gave another number of columns");
        }
    }

    private ChangeCollision() {}

    /** Call before the rows of several shards are read by position, since a star stands for each shard's own columns. */
    public static void requireWidth(StatementRun run, List<Cursor> parts, int columns) throws SQLException {
        for (Cursor part : parts) {
            if (part.columns().getColumnCount() != columns) {
                run.cluster.catalog().invalidate();
                throw shardsDiffer("a table", "", new UnequalWidths());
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
        // A node's objection to a text that the driver put together comes as the cause of a refusal.
        SQLException objection =
                SqlState.REFUSED.equals(error.getSQLState()) && error.getCause() instanceof SQLException cause
                        ? cause
                        : error;
        if (!(objection instanceof UnequalWidths) && !new ReadBehaviour(run.dialect()).isAboutColumns(objection)) {
            return false;
        }
        // There DDL is atomic as a rule, and the error has ended the transaction.
        if (run.inTransaction && run.dialect().errorFailsTransaction()) {
            return false;
        }
        Catalog catalog = run.cluster.catalog();
        for (String table : unfinished(run, catalog.committedRecords())) {
            catalog.awaitAlteration(table, run.session);
        }
        List<String> stopped = unfinished(run, catalog.lastRecords());
        if (!stopped.isEmpty() && (objection instanceof UnequalWidths || catalog.version() == run.compiled.version)) {
            throw shardsDiffer(stopped.get(0), ", since a change to it stopped midway", objection);
        }
        return catalog.version() != run.compiled.version;
    }

    private static List<String> unfinished(StatementRun run, Records records) {
        return records.all(RecordKind.UNFINISHED).keySet().stream()
                .filter(run::uses)
                .toList();
    }

    private static SQLException shardsDiffer(String table, String reason, SQLException sign) {
        SQLException refusal = Errors.refused(
                "The shards of %s differ in their columns%s (%s). Finish the change; shard check lists it."
                        .formatted(table, reason, sign.getMessage()));
        refusal.initCause(sign);
        return refusal;
    }
}
