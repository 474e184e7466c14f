package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.execute.ExpectedResult;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.sql.ParsedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Runs a text of several statements, one by one, where the node's own driver would run it. */
final class Scripts {
    private Scripts() {}

    static Outcome run(StatementDispatcher dispatcher, PreparedText script, Binding[] parameters, Options options)
            throws SQLException {
        Cluster cluster = dispatcher.cluster();
        String url = cluster.config().node(cluster.config().defaultNode()).url().toLowerCase(Locale.ROOT);
        if (script.tokens.has(Feature.SCRIPTS_NEED_URL_OPTION) && !url.contains("allowmultiqueries=true")) {
            // Running it anyway would take away the application's defence against injected statements.
            throw Errors.of(
                    "You have an error in your SQL syntax: a statement follows the semicolon. To send several at"
                            + " once, put allowMultiQueries=true on the nodes' URLs.",
                    "42000",
                    1064);
        }
        List<PreparedText> statements = Each.map(script.tokens.statements(), sql -> cluster.compiler.part(script, sql));
        SqlSupplier<Outcome> all = () -> runAll(dispatcher, statements, parameters, options);
        boolean oneTransaction = script.tokens.has(Feature.ATOMIC_SCRIPTS)
                && !dispatcher.session().inTransaction()
                && statements.stream()
                        .noneMatch(each -> each.tokens.parsed().kind() == ParsedStatement.StatementKind.SESSION
                                && !each.tokens.is(0, "SET"));
        return oneTransaction ? dispatcher.session().atomically(all) : all.get();
    }

    private static Outcome runAll(
            StatementDispatcher dispatcher, List<PreparedText> statements, Binding[] parameters, Options options)
            throws SQLException {
        Outcome first = null;
        int used = 0;
        for (PreparedText statement : statements) {
            int count = statement.parameterCount();
            Binding[] own = Arrays.copyOfRange(parameters, Math.min(used, parameters.length), used + count);
            used += count;
            if (first != null) {
                dispatcher.diagnostics.begin();
            }
            Outcome outcome = dispatcher.dispatch(statement, own, options.withExpect(ExpectedResult.ANY));
            dispatcher
                    .diagnostics
                    .ended(statement.tokens, own, options, outcome)
                    .stored();
            if (first == null) {
                first = outcome;
            } else {
                first.append(outcome);
            }
        }
        return first == null ? Outcome.count(0) : first;
    }
}
