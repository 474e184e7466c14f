package io.shardjdbc.internal.sql;

import java.util.function.IntPredicate;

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

    /** Whether any of its tokens, at any depth, passes the test. */
    public boolean anyMatch(IntPredicate test) {
        for (int at = from; at < to; at++) {
            if (test.test(at)) {
                return true;
            }
        }
        return false;
    }

    /** Without the first and the last token, which are a pair of parentheses. */
    public Span inside() {
        return new Span(from + 1, to - 1);
    }
}
