package io.shardjdbc.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** ORDER BY, the row limit and the locking clause. {@code lock} includes its keywords, and is empty if absent. */
public record Tail(Span span, List<Order> orderBy, @Nullable Limit limit, Span lock) {
    /**
     * One key of ORDER BY.
     *
     * @param direction the words after the expression
     * @param nullsFirst null unless it is spelt out
     */
    public record Order(
            Span expression,
            Span direction,
            boolean descending,
            @Nullable Boolean nullsFirst) {}

    /**
     * LIMIT, OFFSET and FETCH together.
     *
     * @param count the token of a number or parameter, or -1; so is {@code offset}
     * @param plain false for expressions, ties and percentages
     */
    public record Limit(Span span, int count, int offset, boolean plain) {}

    /** Whether a locking clause starts at the token. */
    public static boolean locksAt(Tokens tokens, int at) {
        return (tokens.is(at, "FOR") && tokens.isAny(at + 1, "UPDATE", "SHARE", "NO", "KEY"))
                || tokens.are(at, "LOCK", "IN", "SHARE");
    }

    /** Whether a value at the token would be the count or the offset of a row limit. */
    public static boolean countsRowsAt(Tokens tokens, int at) {
        return tokens.isAny(at - 1, "LIMIT", "OFFSET", "FIRST", "NEXT")
                || (tokens.is(at - 3, "LIMIT") && tokens.is(at - 1, ","));
    }

    static Tail none(int at) {
        Span empty = new Span(at, at);
        return new Tail(empty, List.of(), null, empty);
    }
}
