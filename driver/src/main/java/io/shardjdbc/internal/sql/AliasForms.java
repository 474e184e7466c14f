package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.sql.SQLException;
import java.util.function.Predicate;

/**
 * PostgreSQL's ways to rename columns in a FROM clause: {@code t AS a (x, y)} and {@code (t JOIN u ON ...) AS a}. Each is
 * respelt as the derived table that means the same, and {@code t*} as {@code t}, so that no outline has to know them.
 */
public final class AliasForms {
    private AliasForms() {}

    /** The same object if there is nothing to do, as for a text that names no managed table. */
    public static Tokens respell(Tokens tokens, Predicate<String> isManaged) throws SQLException {
        if (!tokens.has(Feature.ONLY_AND_ROWS_FROM)
                || !tokens.parsed().mayHaveOutline()
                || !tokens.isWellFormed()
                || !tokens.all().anyMatch(at -> mayBeOne(tokens, at))
                || tokens.parsed().names().noneMatch(isManaged)) {
            return tokens;
        }
        Edits edits = new Edits(tokens);
        try {
            new WriteReader(tokens, edits).statement();
        } catch (UnreadableException e) {
            return tokens;
        }
        return edits.result();
    }

    /** Spares most texts the reading, which one whose shape has a plan otherwise never needs. */
    private static boolean mayBeOne(Tokens tokens, int at) {
        if (!tokens.isAny(at - 1, "FROM", "JOIN", "USING", "ONLY", ",", "(")) {
            return false;
        } else if (tokens.is(at, "(")) {
            return tokens.find(tokens.inside(at), "JOIN") >= 0 && isAlias(tokens, tokens.after(at));
        }
        int next = tokens.isName(at) ? Expressions.path(tokens, at).to() : -1;
        return next > 0
                && !Keywords.isOperator(tokens, at)
                && (tokens.is(next, "*")
                        || (isAlias(tokens, next) && tokens.is(next + (tokens.is(next, "AS") ? 2 : 1), "(")));
    }

    private static boolean isAlias(Tokens tokens, int at) {
        return tokens.is(at, "AS")
                || (tokens.isName(at) && !Keywords.followsTable(tokens, at) && !Keywords.isOperator(tokens, at));
    }
}
