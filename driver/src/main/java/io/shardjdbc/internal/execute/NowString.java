package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;

/**
 * PostgreSQL's {@code 'now'} where the text says that it is a time: {@code timestamp 'now'}, or under a cast.
 *
 * @param type empty if a cast follows, which stays
 */
record NowString(Span span, Span type) {
    private static final String[] TYPES = {"timestamp", "timestamptz", "date", "time", "timetz"};

    static boolean isAt(Tokens tokens, int at) {
        return tokens.is(at, "'now'");
    }

    /** Whether the string is there at all, be it a time or a text. */
    static boolean isIn(Tokens tokens) {
        return tokens.all().anyMatch(at -> isAt(tokens, at));
    }

    static List<NowString> typedIn(Tokens tokens) {
        List<NowString> found = new ArrayList<>();
        for (int at = 0; at < tokens.size(); at++) {
            if (isAt(tokens, at)) {
                Span type = typeBefore(tokens, at);
                boolean cast = tokens.is(at + 1, "::") || (tokens.are(at - 2, "CAST", "(") && tokens.is(at + 1, "AS"));
                if (!type.isEmpty() || (cast && tokens.isAny(at + 2, TYPES))) {
                    found.add(new NowString(new Span(type.from(), at + 1), type));
                } else if (tokens.are(at - 2, "COALESCE", "(")
                        && tokens.are(at + 1, ",", "CAST", "(", "NULL", "AS")
                        && tokens.isAny(at + 6, TYPES)) {
                    // So the driver asks what a column would store.
                    found.add(new NowString(Span.of(at), new Span(at + 6, tokens.closer(at + 3))));
                }
            }
        }
        return found;
    }

    private static Span typeBefore(Tokens tokens, int literal) {
        boolean zone = tokens.isAny(literal - 3, "WITH", "WITHOUT") && tokens.are(literal - 2, "TIME", "ZONE");
        int end = zone ? literal - 3 : literal;
        int name = tokens.is(end - 1, ")") ? end - 4 : end - 1;
        return new Span(tokens.isAny(name, TYPES) && !tokens.is(name - 1, ".") ? name : literal, literal);
    }

    /** What gives the same type and label. */
    String replacement(Tokens tokens, String moment) {
        return type.isEmpty() ? " " + moment : " CAST(" + moment + " AS " + tokens.text(type) + ")";
    }
}
