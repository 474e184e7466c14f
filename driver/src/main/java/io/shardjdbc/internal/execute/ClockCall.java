package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.sql.Keywords;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A place in a text that reads the clock.
 *
 * @param word the token of the function or keyword
 * @param listed it is in a select list or RETURNING, where it may give a column its name, or in a clause that must match one
 */
public record ClockCall(Span span, int word, boolean listed) {
    public static List<ClockCall> in(Tokens tokens) {
        List<ClockCall> calls = new ArrayList<>();
        findCalls(tokens, tokens.all(), false, calls);
        return calls;
    }

    /** The value, in a form that gives a column the same label as the call did. */
    public String replacement(StatementRun run, String value, String label) {
        return listed && run.has(Feature.LABELS_BY_FUNCTION)
                ? " (SELECT " + value + " AS \"" + label + "\")"
                : " " + value;
    }

    private static void findCalls(Tokens tokens, Span span, boolean inList, List<ClockCall> calls) {
        boolean listed = inList;
        for (int at = span.from(); at < span.to(); at = tokens.after(at)) {
            Span call = callAt(tokens, at);
            if (call != null) {
                calls.add(new ClockCall(call, at, listed));
            } else if (tokens.opens(at)) {
                findCalls(tokens, new Span(at + 1, tokens.closer(at)), listed, calls);
            } else if (tokens.isAny(at, "SELECT", "RETURNING", "GROUP", "HAVING", "ORDER")) {
                listed = true;
            } else if (tokens.isAny(at, "FROM", "WHERE") && !tokens.is(at - 1, "DISTINCT")) {
                listed = false;
            }
        }
    }

    /** The reading of the clock that this word names, with any schema or JDBC escape. */
    private static @Nullable Span callAt(Tokens tokens, int at) {
        boolean called = tokens.is(at + 1, "(");
        int end = called ? tokens.after(at + 1) : at + 1;
        boolean plain = !called || end == at + 3 || (end == at + 4 && tokens.is(at + 2, TokenKind.NUMBER));
        boolean clock = tokens.is(at, TokenKind.WORD)
                && (called || Keywords.isClock(tokens, at))
                && Functions.readsClock(tokens.text(at), tokens.syntax().dialect());
        if (!clock || !plain || tokens.is(at - 1, "AS")) {
            return null;
        }
        if (tokens.is(at - 1, ".")) {
            return called && tokens.is(at - 2, "PG_CATALOG") ? new Span(at - 2, end) : null;
        }
        return tokens.are(at - 2, "{", "FN") && tokens.is(end, "}") ? new Span(at - 2, end + 1) : new Span(at, end);
    }
}
