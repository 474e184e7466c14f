package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.ClockCall;
import io.shardjdbc.internal.execute.NodeChoice;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Sql;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.session.Lease;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;

/** Gives every shard of one write the same time, as one database gives it to every row. */
public final class SharedClock {
    private static final String TIMESTAMP = "timestamp";

    private SharedClock() {}

    /** Runs the write, or else the same statement with the time written into it. */
    public static Outcome during(StatementRun run, SqlSupplier<Outcome> write) throws SQLException {
        List<ClockCall> calls = ClockCall.in(run.tokens);
        if (!run.has(Feature.SETTABLE_CLOCK)) {
            return calls.isEmpty() ? write.get() : withLiterals(run, calls);
        }
        boolean reads = !calls.isEmpty()
                || run.tokens.find(run.tokens.all(), "DEFAULT") >= 0
                || run.plan().targets().stream().anyMatch(SharedClock::stampsRows);
        return reads && run.session.setting(TIMESTAMP) == null
                ? run.session.withSetting(TIMESTAMP, now(run), write)
                : write.get();
    }

    private static boolean stampsRows(Source target) {
        return target.table().hasTriggers()
                || target.table().columns().stream().anyMatch(column -> column.onUpdateSql() != null);
    }

    private static String now(StatementRun run) throws SQLException {
        try (Lease lease = NodeChoice.any(run, run.cluster.nodes().all())) {
            return NodeSender.query(
                    run, lease, new Sql("SELECT CAST(@@timestamp AS DECIMAL(20, 6)) LIMIT 1"), false, row -> {
                        row.next();
                        return row.getBigDecimal(1).toPlainString();
                    });
        }
    }

    private static Outcome withLiterals(StatementRun run, List<ClockCall> calls) throws SQLException {
        Sql query = new Sql("SELECT ");
        for (int i = 0; i < calls.size(); i++) {
            Span call = calls.get(i).span();
            query.separate(i, ", ").add(call, run).add(", CAST(").add(call, run).add(" AS VARCHAR)");
        }
        String text;
        try (Lease lease = NodeChoice.any(run, run.cluster.nodes().all())) {
            text = NodeSender.query(run, lease, query, false, row -> replace(run, calls, row));
        }
        // The row policies are already in these tokens.
        PreparedText fixed = new PreparedText(Tokens.of(text, run.tokens.syntax()), run.prepared.precompiled, true);
        return run.dispatcher.run(fixed, run.parameters, run.options);
    }

    private static String replace(StatementRun run, List<ClockCall> calls, ResultSet row) throws SQLException {
        row.next();
        ResultSetMetaData columns = row.getMetaData();
        Edits edits = new Edits(run.tokens);
        for (int i = 0; i < calls.size(); i++) {
            String value = run.writes().timeLiteral(columns.getColumnTypeName(2 * i + 1), row.getString(2 * i + 2));
            edits.replace(calls.get(i).span(), calls.get(i).replacement(run, value, columns.getColumnLabel(2 * i + 1)));
        }
        return edits.apply();
    }
}
