package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Identity;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.driver.NodeDriver;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.dialect.schema.TablePart;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.execute.FetchedRows;
import io.shardjdbc.internal.execute.NewRow;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.RequestedKeys;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.execute.read.Workspace;
import io.shardjdbc.internal.execute.redis.OffloadedRows;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Insertion;
import io.shardjdbc.internal.plan.TrackedColumns;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.rows.StoredRows;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs an insert that handles conflicts, when the rows that it conflicts with may be on other shards: they are locked
 * and copied to a scratch table, the user's statement runs there, and the real rows follow.
 */
final class Upserts {
    private static final int MOST_ATTEMPTS = 10;

    private final StatementRun run;
    private final Insertion plan;
    private final Table table;

    /** Whether the error at hand came from writing the real rows, rather than from the statement itself. */
    private boolean writing;

    /** Whether those were rows that were there already, which count as found even if IGNORE leaves them alone. */
    private boolean updating;

    Upserts(StatementRun run, Insertion plan) {
        this.run = run;
        this.plan = plan;
        this.table = plan.target().table();
    }

    Outcome run(List<NewRow> rows) throws SQLException {
        Identity identity = table.identity();
        boolean answers = plan.returning() || (run.options.keys().wanted() && identity != null);
        if (answers && identity != null && !TrackedColumns.drawsIds(table)) {
            throw Errors.refused(
                    "An upsert into " + table + ", whose foreign keys the driver enforces, cannot return the"
                            + " new ids. Use UPDATE, then INSERT.");
        }
        try {
            return SnapshotIsolation.asOneStatement(run, () -> withRetries(rows));
        } catch (SQLException e) {
            if (!plan.ignores()
                    || !writing
                    || !SqlState.isIn(e, "23")
                    || SqlState.CHECK_VIOLATION.equals(e.getSQLState())) {
                throw e;
            }
            return rows.size() == 1
                    ? Outcome.count(updating ? 1 : 0)
                            .withWarnings(new SQLWarning(
                                    run.dispatcher.logical(e).getMessage(), e.getSQLState(), e.getErrorCode()))
                    : run.session.atomically(() -> oneByOne(rows));
        }
    }

    /** IGNORE also skips the rows that break a constraint which the scratch table lacks. */
    private Outcome oneByOne(List<NewRow> rows) throws SQLException {
        CombinedOutcome collected = new CombinedOutcome();
        for (NewRow row : rows) {
            collected.add(run(List.of(row)));
        }
        return collected.outcome();
    }

    private Outcome withRetries(List<NewRow> rows) throws SQLException {
        boolean ownTransaction = !run.session.inTransaction();
        for (int attempt = 1; ; attempt++) {
            boolean first = attempt == 1;
            try {
                writing = false;
                return ownTransaction
                        ? run.session.atomically(() -> attempt(rows, first))
                        : run.session.attempt(() -> attempt(rows, first));
            } catch (SQLException e) {
                // Somebody else has just written the same key: one database would have waited, and then seen their row.
                boolean lost = writing && run.cluster.dialect.isDuplicateKey(e);
                if (lost && attempt == MOST_ATTEMPTS) {
                    new RowSecurity(run, table).requireAllRows("find the row that this insert conflicts with");
                    if (!updating
                            && run.writes().failsOnUnseenRows()
                            && run.session.getTransactionIsolation() > Connection.TRANSACTION_READ_COMMITTED) {
                        throw QueryDialect.concurrentUpdate();
                    }
                }
                if (attempt == MOST_ATTEMPTS
                        || !(lost || (ownTransaction && SqlState.DEADLOCK.equals(e.getSQLState())))) {
                    throw e;
                }
            }
        }
    }

    private Outcome attempt(List<NewRow> rows, boolean first) throws SQLException {
        Workspace.reserve(run);
        Node defaultNode = run.defaultNode();
        List<TablePart> computedKeys = computedKeys();

        try (FetchedRows conflicting = OffloadedRows.loaded(run, table, new Conflicts(run, plan).lock(rows, first))) {
            Outcome outcome;
            FetchedRows after;
            try (Workspace space = Workspace.forScratch(run, defaultNode)) {
                try {
                    ScratchCopy scratch = ScratchCopy.copy(run, space, table, conflicting, computedKeys);
                    Sql sql = NewRow.insert(plan, rows, ScratchCopy.names(Map.of(plan.target(), scratch), defaultNode));
                    outcome = scratch.logical(
                            NodeSender.sendAndStore(run.intoScratchTable(), space.lease(), sql, scratch.options()));
                    after = scratch.rows();
                } catch (SQLException e) {
                    throw space.logical(e);
                }
            }
            try (after) {
                writing = true;
                updating = !plan.assigned().isEmpty() && conflicting.rows.size() > 0;
                DifferenceWriter.apply(run, table, conflicting, after, outcome.updateCount());
                return withIds(outcome, rows, after);
            }
        }
    }

    private List<TablePart> computedKeys() throws SQLException {
        List<TablePart> parts = new ArrayList<>();
        for (UniqueKey key : Each.filter(table.uniqueKeys(), each -> !each.plain())) {
            IndexTables indexTables = new IndexTables(run.cluster.catalog().databases(run.session));
            parts.add(run.compiled.remember(key, true, TablePart.class, () -> indexTables.declaration(table, key)));
        }
        return parts;
    }

    /** The scratch table has no counter, so it reports no keys: they are the ids of the rows that it gained or kept. */
    private Outcome withIds(Outcome outcome, List<NewRow> rows, FetchedRows after) throws SQLException {
        Column column = TrackedColumns.drawnId(table);
        if (column == null) {
            return outcome;
        }
        Set<String> ids = new HashSet<>();
        FetchedRows.inPages(after.rows, page -> page.forEach(row -> ids.add(String.valueOf(row[column.position()]))));
        boolean oneId = run.has(Feature.REPLIES_WITH_ONE_ID);
        List<List<Long>> keys = new ArrayList<>();
        for (NewRow row : rows) {
            String id = String.valueOf(new NewRows(run, plan).idOf(row, column));
            boolean stored = ids.contains(id);
            row.drewId &= stored || !oneId;
            if (stored || (rows.size() == 1 && ids.size() == 1 && outcome.updateCount() > 1)) {
                keys.add(List.of(new BigInteger(stored ? id : ids.iterator().next()).longValue()));
            }
        }
        if (!run.options.keys().wanted()
                || run.cluster.staging.arrivalOrder() != null
                || (!oneId && !run.options.keys().equals(RequestedKeys.ALL))) {
            return outcome;
        }
        NodeDriver driver = run.cluster.catalog().layout().driver();
        Columns columns = Columns.of(ResultColumn.of(oneId ? driver.keyLabel() : column.name(), Types.BIGINT));
        return outcome.withKeys(StoredRows.of(columns, keys));
    }
}
