package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.NodeSender;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.Placement;
import io.shardjdbc.internal.execute.StatementRun;
import io.shardjdbc.internal.locate.Locator;
import io.shardjdbc.internal.locate.Lookups;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.plan.Plan;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.session.Access;
import io.shardjdbc.internal.sql.ParsedStatement;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;

/** The database's own EXPLAIN: of the statement on its shard, or on one shard if it needs several. */
final class DatabaseExplain {
    private DatabaseExplain() {}

    static boolean applies(Tokens tokens) {
        return tokens.isAny(0, "EXPLAIN", "DESCRIBE", "DESC") && start(tokens) < tokens.size();
    }

    private static int start(Tokens tokens) {
        return tokens.seek(1, tokens.size(), at -> ParsedStatement.isVerb(tokens, at));
    }

    static Outcome run(StatementDispatcher dispatcher, PreparedText explain, Binding[] parameters, Options options)
            throws SQLException {
        Tokens tokens = explain.tokens;
        int start = start(tokens);
        StatementRun run =
                dispatcher.start(explain.rewritten(tokens.sql().substring(tokens.start(start))), parameters, options);
        Plan plan = run.compiled.plan;
        boolean runs = new Span(1, start).anyMatch(at -> tokens.isAny(at, "ANALYZE", "ANALYSE"));
        Placement direct = plan == null ? null : new Locator(run, Lookups.Trust.HINT).direct();
        if (runs && plan != null && (direct == null || !(plan instanceof Plan.Read))) {
            throw Errors.refused(
                    "EXPLAIN ANALYZE runs its statement on one node, so it takes only a query on one shard."
                            + " EXPLAIN ROUTE shows what each node is sent.");
        }
        Node node = direct == null ? run.cluster.nodes().defaultNode() : direct.node;
        String sql =
                tokens.text(new Span(0, start)) + " " + (direct == null ? run.textOn(node) : run.directText(direct));
        return NodeSender.send(
                run, run.session.lease(node, runs ? run.access() : Access.PRIMARY), sql, parameters, options);
    }
}
