package io.shardjdbc.internal.sql;

/** The tokens from index {@code from} up to, and not including, {@code to}. */
public record Span(int from, int to) {
    public static Span of(int token) {
        return new Span(token, token + 1);
    }

    public int size() {
        return to - from;
    }

    public boolean isEmpty() {
        return to <= from;
    }

    public int last() {
        return to - 1;
    }

    public boolean contains(int token) {
        return token >= from && token < to;
    }

    public boolean contains(Span other) {
        return other.from >= from && other.to <= to;
    }

    /** Without the first and the last token, which are a pair of parentheses. */
    public Span inside() {
        return new Span(from + 1, to - 1);
    }
}
