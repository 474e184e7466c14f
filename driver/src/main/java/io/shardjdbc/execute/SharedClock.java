package io.shardjdbc.execute;

import io.shardjdbc.node.SqlSupplier;
import io.shardjdbc.plan.bind.Source;
import io.shardjdbc.sql.Edits;
import io.shardjdbc.sql.Expressions;
import io.shardjdbc.sql.Span;
import io.shardjdbc.sql.TokenKind;
import io.shardjdbc.sql.Tokens;
import io.shardjdbc.transaction.Lease;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Gives every shard of one write the same time, as one database gives it to every row. */
final class SharedClock {
    private static final String TIMESTAMP = "timestamp";
    private static final String[] FUNCTIONS = {
        "NOW", "CURDATE", "CURTIME", "UNIX_TIMESTAMP", "TRANSACTION_TIMESTAMP", "STATEMENT_TIMESTAMP"
    };

    private SharedClock() {}

    /** Runs the write, or else the same statement with the time written into it. */
    static Outcome during(Run run, SqlSupplier<Outcome> write) throws SQLException {
        List<Span> calls = calls(run.tokens);
        if (!run.cluster.nodes().dialect().isMySqlFamily()) {
            return calls.isEmpty() ? write.get() : withLiterals(run, calls);
        }
        // Here a session's clock can be set, which also reaches ON UPDATE columns and triggers.
        boolean reads = !calls.isEmpty() || run.plan().targets().stream().anyMatch(SharedClock::stampsRows);
        return reads && run.session.setting(TIMESTAMP) == null
                ? run.session.withSetting(TIMESTAMP, now(run), write)
                : write.get();
    }

    private static boolean stampsRows(Source target) {
        return target.table().hasTriggers()
                || target.table().columns().stream().anyMatch(column -> column.onUpdateSql() != null);
    }

    /** Those in RETURNING stay as they are, since they name its columns. */
    private static List<Span> calls(Tokens tokens) {
        int returning = tokens.find(tokens.all(), "RETURNING");
        List<Span> calls = new ArrayList<>();
        for (int at = 0; at < (returning < 0 ? tokens.size() : returning); at++) {
            boolean called = tokens.is(at + 1, "(");
            boolean clock = Expressions.readsClock(tokens, at) || (called && tokens.isAny(at, FUNCTIONS));
            if (clock && tokens.is(at, TokenKind.WORD) && !tokens.is(at - 1, ".")) {
                calls.add(new Span(at, called ? tokens.after(at + 1) : at + 1));
            }
        }
        return calls;
    }

    private static String now(Run run) throws SQLException {
        try (Lease lease = Leases.any(run, run.cluster.nodes().all())) {
            return Wire.query(run, lease, new Sql("SELECT CAST(@@timestamp AS DECIMAL(20, 6)) LIMIT 1"), false, row -> {
                row.next();
                return row.getBigDecimal(1).toPlainString();
            });
        }
    }

    private static Outcome withLiterals(Run run, List<Span> calls) throws SQLException {
        Sql query = new Sql("SELECT ");
        for (int i = 0; i < calls.size(); i++) {
            Span call = calls.get(i);
            query.separate(i, ", ").add(call, run).add(", CAST(").add(call, run).add(" AS VARCHAR)");
        }
        String text;
        try (Lease lease = Leases.any(run, run.cluster.nodes().all())) {
            text = Wire.query(run, lease, query, false, row -> replace(run.tokens, calls, row));
        }
        // The row policies are already in these tokens.
        Prepared fixed = new Prepared(Tokens.of(text, run.tokens.syntax()), run.prepared.precompiled, true);
        return run.conversation.start(fixed, run.parameters, run.options).execute();
    }

    private static String replace(Tokens tokens, List<Span> calls, ResultSet row) throws SQLException {
        row.next();
        Edits edits = new Edits(tokens);
        for (int i = 0; i < calls.size(); i++) {
            String type = row.getMetaData().getColumnTypeName(2 * i + 1);
            edits.replace(calls.get(i), " (" + type + " '" + row.getString(2 * i + 2) + "')");
        }
        return edits.apply();
    }
}
