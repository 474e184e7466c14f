package io.shardjdbc.execute;

import io.shardjdbc.error.Errors;
import io.shardjdbc.rows.Binding;
import io.shardjdbc.rows.Cursor;
import io.shardjdbc.sql.Edits;
import io.shardjdbc.sql.Span;
import io.shardjdbc.sql.TokenKind;
import io.shardjdbc.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs a session statement. A subquery on managed tables, as in {@code SET @n = (SELECT ...)}, is answered first. */
final class Assignments {
    private Assignments() {}

    static long run(Conversation conversation, Prepared prepared, Binding[] parameters) throws SQLException {
        Tokens tokens = prepared.tokens;
        Unplannable names = new Unplannable(tokens, conversation.cluster().catalog(), conversation.session());
        if (!tokens.is(0, "SET") || names.namedTable() == null) {
            long count = conversation.session().execute(tokens, parameters);
            if (tokens.are(0, "SET", "CONSTRAINTS")) {
                DeferredKeys.checkIfImmediate(conversation.session());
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
                Prepared query = prepared.rewritten("SELECT " + tokens.text(subquery));
                Binding[] own = Arrays.copyOfRange(parameters, used, used + query.parameterCount());
                used += own.length;
                bindings.add(value(conversation, query, own));
                edits.replace(subquery, "?");
                at = subquery.last();
            }
        }
        return conversation
                .session()
                .execute(Tokens.of(edits.apply(), tokens.syntax()), bindings.toArray(Binding[]::new));
    }

    private static Binding value(Conversation conversation, Prepared query, Binding[] parameters) throws SQLException {
        try (Outcome outcome = conversation.dispatch(query, parameters, Options.DEFAULT)) {
            Cursor rows = outcome.rows();
            return Binding.of(rows != null && rows.next() ? rows.object(1) : null);
        }
    }
}
