package io.shardjdbc.internal.sql;

import java.sql.SQLException;
import java.util.stream.Stream;

/** Spells out the short forms of a query, so that nothing after this needs to know them. */
public final class Shorthands {
    private Shorthands() {}

    /** Makes {@code TABLE t} a SELECT, and puts a final INTO before FROM. The same object if there is nothing to do. */
    public static Tokens expand(Tokens tokens) throws SQLException {
        Edits edits = new Edits(tokens);
        for (int at = 0; tokens.parsed().isQueryOrWrite() && at < tokens.size(); at++) {
            boolean startsQuery = at == 0
                    || tokens.isAny(at - 1, "(", ")", "UNION", "INTERSECT", "EXCEPT", "ALL")
                    || tokens.is(at - 2, "INTO");
            if (tokens.is(at, "TABLE") && tokens.isName(at + 1) && startsQuery) {
                edits.replace(Span.of(at), "SELECT * FROM");
            } else if (tokens.are(at, "{", "OJ")
                    && tokens.is(tokens.closer(at), "}")
                    && !tokens.sql().startsWith("{oj ", tokens.start(at))) {
                // The server takes this in any spelling, but a prepared statement of its driver only in one.
                edits.replace(new Span(at, at + 2), "(").replace(Span.of(tokens.closer(at)), ")");
            }
        }
        int from = tokens.is(0, "SELECT") ? tokens.find(tokens.all(), "FROM") : -1;
        int into =
                from < 0 || tokens.is(from - 1, "DISTINCT") ? -1 : tokens.find(new Span(from, tokens.size()), "INTO");
        // A union takes its INTO only at the end.
        boolean union = into >= 0 && Stream.of("UNION", "INTERSECT", "EXCEPT").anyMatch(tokens::hasOutsideBrackets);
        if (into >= 0
                && !union
                && tokens.is(into + 1, TokenKind.VARIABLE)
                && tokens.is(tokens.size() - 1, TokenKind.VARIABLE)) {
            Span clause = new Span(into, tokens.size());
            edits.insertBefore(from, tokens.text(clause) + " ").replace(clause, "");
        }
        return edits.result();
    }
}
