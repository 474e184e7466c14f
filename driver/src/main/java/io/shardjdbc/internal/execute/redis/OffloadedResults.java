package io.shardjdbc.internal.execute.redis;

import io.shardjdbc.internal.cache.offload.Offload;
import io.shardjdbc.internal.cache.offload.OffloadedColumn;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.monitor.RouteKind;
import io.shardjdbc.internal.plan.Modification;
import io.shardjdbc.internal.plan.OffloadedUse;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Access;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Shows values where a statement's rows or generated keys come from the shards with references. */
final class OffloadedResults {
    private OffloadedResults() {}

    static Outcome of(StatementRun run, SqlSupplier<Outcome> execution) throws SQLException {
        List<OffloadedUse.Position> shown = run.plan().direct().offloaded().shown();
        if (!shown.isEmpty() && run.options.maxFieldSize() > 0) {
            throw Errors.refused("setMaxFieldSize would cut the references of offloaded columns. Leave it at 0.");
        }
        if (run.compiled.access == Access.LOCK
                && run.plan().direct().offloaded().needsValues()) {
            throw Errors.refused(
                    "A locking read can select an offloaded column, but not compute with it, since it would"
                            + " lock only copies. Find the rows first, then lock them by their keys.");
        }
        Outcome outcome = execution.get();
        // A scratch copy has the values, and one of them may read like a reference.
        if (run.plan() instanceof Modification && run.kind == RouteKind.SCRATCH) {
            return outcome;
        }
        Offload offload = run.cluster.caching().offload();
        Cursor rows = outcome.rows();
        if (rows != null && !shown.isEmpty()) {
            outcome.withRows(offload.resolving(run.session, rows, columns(shown)));
        }
        for (Source target : run.options.keys().wanted() ? run.plan().targets() : List.<Source>of()) {
            resolveKeys(run, target.table(), outcome);
        }
        return outcome;
    }

    static List<OffloadedColumn> columns(List<OffloadedUse.Position> positions) {
        return positions.stream()
                .map(each -> new OffloadedColumn(each.index(), each.table(), each.column()))
                .toList();
    }

    /** PostgreSQL's generated keys are whole rows unless their columns are named. */
    private static void resolveKeys(StatementRun run, Table table, Outcome outcome) throws SQLException {
        List<Column> offloaded = Offload.columns(table);
        Cursor keys = offloaded.isEmpty() ? null : outcome.generatedKeys();
        List<OffloadedColumn> at = new ArrayList<>();
        for (int i = 0; keys != null && i < keys.columns().getColumnCount(); i++) {
            Column column = table.column(keys.columns().getColumnLabel(i + 1));
            if (column != null && offloaded.contains(column)) {
                at.add(new OffloadedColumn(i, table, column));
            }
        }
        if (keys != null && !at.isEmpty()) {
            try (Cursor values = run.cluster.caching().offload().resolving(run.session, keys, at)) {
                outcome.withKeys(StoredRows.copyOf(values));
            }
        }
    }
}
