package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.compile.PreparedText;
import io.shardjdbc.internal.compile.Unplannable;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.write.DeferredKeys;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs a session statement. A subquery on managed tables, as in {@code SET @n = (SELECT ...)}, is answered first. */
final class SessionAssignments {
    private SessionAssignments() {}

    static long run(StatementDispatcher dispatcher, PreparedText prepared, Binding[] parameters) throws SQLException {
        Tokens tokens = prepared.tokens;
        if (!tokens.is(0, "SET")
                || Unplannable.namedTable(tokens, dispatcher.cluster().catalog()) == null) {
            long count = dispatcher.session().execute(tokens, parameters);
            if (tokens.are(0, "SET", "CONSTRAINTS")) {
                DeferredKeys.checkIfImmediate(dispatcher.session());
            }
            return count;
        }
        if (tokens.is(1, "STATEMENT")) {
            throw Errors.refused(
                    "SET STATEMENT cannot be used on managed tables. Use SET SESSION before the statement.");
        }
        Edits edits = new Edits(tokens);
        List<Binding> bindings = new ArrayList<>();
        int used = 0;
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.is(at, TokenKind.PARAMETER) && used < parameters.length) {
                bindings.add(parameters[used++]);
            } else if (tokens.is(at, "(") && tokens.isAny(at + 1, "SELECT", "WITH")) {
                boolean exists = tokens.is(at - 1, "EXISTS");
                Span subquery = new Span(exists ? at - 1 : at, tokens.after(at));
                PreparedText query = prepared.rewritten("SELECT " + tokens.text(subquery));
                Binding[] own = Arrays.copyOfRange(parameters, used, used + query.parameterCount());
                used += own.length;
                bindings.add(value(dispatcher, query, own));
                edits.replace(subquery, "?");
                at = subquery.last();
            }
        }
        return dispatcher.session().execute(edits.result(), bindings.toArray(Binding[]::new));
    }

    private static Binding value(StatementDispatcher dispatcher, PreparedText query, Binding[] parameters)
            throws SQLException {
        try (Outcome outcome = dispatcher.dispatch(query, parameters, Options.DEFAULT)) {
            Cursor rows = outcome.rows();
            return Binding.of(rows != null && rows.next() ? rows.object(1) : null);
        }
    }
}
