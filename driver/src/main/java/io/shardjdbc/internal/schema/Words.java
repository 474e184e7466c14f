package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A position in part of a statement. Each method that finds what it looks for moves past it. */
final class Words {
    final Tokens tokens;
    private final int end;
    private int at;

    Words(Tokens tokens, Span span) {
        this.tokens = tokens;
        this.at = span.from();
        this.end = span.to();
    }

    Words(Tokens tokens, int from) {
        this(tokens, new Span(from, tokens.size()));
    }

    int at() {
        return at;
    }

    boolean isDone() {
        return at >= end;
    }

    Span rest() {
        return new Span(Math.min(at, end), end);
    }

    /** Does not move. */
    boolean sees(String... alternatives) {
        return at < end && tokens.isAny(at, alternatives);
    }

    boolean take(String... words) {
        boolean found = at + words.length <= end && tokens.are(at, words);
        at += found ? words.length : 0;
        return found;
    }

    boolean takeAny(String... alternatives) {
        boolean found = sees(alternatives);
        at += found ? 1 : 0;
        return found;
    }

    /** Moves past one token, or a whole pair of brackets. */
    void skip() {
        at = isDone() ? at : tokens.after(at);
    }

    /** Moves past the first of these words outside brackets. */
    boolean skipPast(String... words) {
        int found = tokens.find(rest(), words);
        at = found < 0 ? at : found + words.length;
        return found >= 0;
    }

    @Nullable
    Name name() {
        int from = at;
        List<String> parts = new ArrayList<>();
        do {
            if (isDone() || !tokens.isName(at)) {
                at = from;
                return null;
            }
            parts.add(tokens.name(at++));
        } while (take("."));
        return new Name(
                new Span(from, at), List.copyOf(parts.subList(0, parts.size() - 1)), parts.get(parts.size() - 1));
    }

    /** Table names with commas between them, each of which may have PostgreSQL's marks for inheritance. */
    List<Name> names() {
        List<Name> names = new ArrayList<>();
        do {
            take("ONLY");
            Name name = name();
            if (name == null) {
                return List.of();
            }
            names.add(name);
            take("*");
        } while (take(","));
        return names;
    }

    /** What is inside the parentheses that come next, if they do. */
    @Nullable
    Span parenthesised() {
        if (!sees("(")) {
            return null;
        }
        Span inside = new Span(at + 1, tokens.closer(at));
        skip();
        return inside;
    }

    /** The names in the parentheses that come next; none if they do not. */
    List<String> columns() {
        Span inside = parenthesised();
        return inside == null
                ? List.of()
                : tokens.split(inside, ",").stream()
                        .map(column -> tokens.isName(column.from()) ? tokens.name(column.from()) : "")
                        .toList();
    }
}
