package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.ReadBehaviour;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeCursor;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.RowLimit;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.session.Lease;
import java.sql.SQLException;

/** Runs a query as it is or by gathering, and has what all the routes of a query share. */
public final class Reads {
    private Reads() {}

    public static Outcome direct(StatementRun run, Placement placement) throws SQLException {
        String sql = run.directText(placement);
        return send(run, NodeChoice.take(run, placement.node), sql, run.parameters);
    }

    /** Sends the query whose rows the application gets. Takes over the lease. */
    static Outcome send(StatementRun run, Lease lease, String sql, Binding[] bindings) throws SQLException {
        if (run.options.fetchSize() == 0
                || !run.has(Feature.BUFFERS_IN_HEAP)
                || !run.session.snapshots.hasStatementSnapshot()) {
            return NodeSender.send(run, lease, sql, bindings, run.options);
        }
        // The snapshot must outlast the rows, which it does for a stream that the session knows of.
        NodeCursor rows = new NodeCursor(lease, true);
        try {
            return NodeSender.send(run, rows, sql, bindings, run.options, true);
        } catch (SQLException | RuntimeException e) {
            try (rows) {
                throw e;
            }
        }
    }

    /** A node's complaint about a text that the driver put together is a refusal, if the user's own text is valid. */
    public static SQLException blame(StatementRun run, Locator locator, SQLException error) {
        // The complaint may be about a function's body, and explaining a call may run it.
        if (!new ReadBehaviour(run.dialect()).rejectsText(error)
                || run.plan().direct().wildest() == FunctionKind.UNPROVEN) {
            return error;
        }
        try {
            Placement sample = locator.sample();
            Sql explain = new Sql("EXPLAIN ").add(run.plan().direct().sql(), run, sample);
            // On a helper, since the error may have failed the transaction.
            run.session.withHelper(sample.node, helper -> NodeSender.finds(run, helper, explain));
        } catch (SQLException invalid) {
            return error;
        }
        SQLException refusal = Errors.refused(
                "This query is valid, but the driver cannot split it among shards; the cause has the node's objection. Add a condition on the shard key, or write the query another way.");
        refusal.initCause(error);
        return refusal;
    }

    public static Outcome gathered(StatementRun run, Locator locator, Plan.Read plan) throws SQLException {
        Columns columns = plan.probe() == null
                ? null
                : Probed.of(run, locator, plan.probe()).columns();
        try (Gathering gathering = new Gathering(run, locator, plan.gather())) {
            Outcome outcome = gathering.run(null);
            Cursor rows = outcome.rows();
            if (rows == null || columns == null) {
                return outcome;
            }
            long most = run.options.maxRows() > 0 ? run.options.maxRows() : RowLimit.ALL;
            return outcome.withRows(new Page(rows, gathering.columns(columns, rows.columns()), 0, most));
        }
    }
}
