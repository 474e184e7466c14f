package io.shardjdbc.internal.sql;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A position in part of a statement, on which grammars read. Each method that finds what it looks for moves past it. */
public final class TokenCursor {
    public final Tokens tokens;
    private final int end;
    private int at;

    public TokenCursor(Tokens tokens, Span span) {
        this.tokens = tokens;
        this.at = span.from();
        this.end = span.to();
    }

    public TokenCursor(Tokens tokens, int from) {
        this(tokens, new Span(from, tokens.size()));
    }

    public int at() {
        return at;
    }

    public boolean isDone() {
        return at >= end;
    }

    public Span rest() {
        return new Span(Math.min(at, end), end);
    }

    /** What it has moved past since it stood at that token. */
    public Span since(int start) {
        return new Span(start, at);
    }

    /** Whether any of these comes next. Does not move. */
    public boolean sees(String... alternatives) {
        return at < end && tokens.isAny(at, alternatives);
    }

    /** Whether these words come next, one after the other. Does not move. */
    public boolean seesAll(String... words) {
        return at + words.length <= end && tokens.are(at, words);
    }

    public boolean seesName() {
        return at < end && tokens.isName(at);
    }

    /** Moves past one token, even an opening bracket, and returns its index. */
    public int next() {
        return at++;
    }

    public void moveTo(int token) {
        at = token;
    }

    /** Moves past these words if all of them come next, one after the other. */
    public boolean take(String... words) {
        boolean found = seesAll(words);
        at += found ? words.length : 0;
        return found;
    }

    public boolean takeAny(String... alternatives) {
        boolean found = sees(alternatives);
        at += found ? 1 : 0;
        return found;
    }

    /** Moves past one token, or a whole pair of brackets. */
    public void skip() {
        at = isDone() ? at : tokens.after(at);
    }

    /** Moves past the first of these words outside brackets. */
    public boolean skipPast(String... words) {
        int found = tokens.find(rest(), words);
        at = found < 0 ? at : found + words.length;
        return found >= 0;
    }

    public @Nullable Name name() {
        int from = at;
        List<String> parts = new ArrayList<>();
        do {
            if (!seesName()) {
                at = from;
                return null;
            }
            parts.add(tokens.name(at++));
        } while (take("."));
        return new Name(
                new Span(from, at), List.copyOf(parts.subList(0, parts.size() - 1)), parts.get(parts.size() - 1));
    }

    /** Table names with commas between them, each of which may have PostgreSQL's marks for inheritance. */
    public List<Name> names() {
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
    public @Nullable Span parenthesised() {
        return sees("(") ? bracketed() : null;
    }

    /** What is inside the bracket that is known to come next. */
    public Span bracketed() {
        Span inside = tokens.inside(at);
        skip();
        return inside;
    }

    /** The names in the parentheses that come next; none if they do not. */
    public List<String> columns() {
        Span inside = parenthesised();
        return inside == null
                ? List.of()
                : tokens.split(inside, ",").stream()
                        .map(column -> tokens.isName(column.from()) ? tokens.name(column.from()) : "")
                        .toList();
    }
}
