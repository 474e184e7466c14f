package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.ArrayList;
import java.util.List;

/** Reads ORDER BY, every spelling of a row limit, and the locking clause. */
final class TailReader {
    private final Tokens tokens;

    TailReader(Tokens tokens) {
        this.tokens = tokens;
    }

    boolean startsAt(int at) {
        return !tokens.isAny(at - 1, ".", "AS") && (ordersAt(at) || limitsAt(at) || Tail.locksAt(tokens, at));
    }

    private boolean ordersAt(int at) {
        return tokens.are(at, "ORDER", "BY") && !tokens.is(at - 1, "FOR");
    }

    private boolean limitsAt(int at) {
        return tokens.is(at, "LIMIT")
                || (tokens.is(at, "OFFSET") && (tokens.has(Feature.RESERVED_OFFSET) || tokens.is(at - 2, "LIMIT")))
                || (tokens.is(at, "FETCH") && tokens.isAny(at + 1, "FIRST", "NEXT"));
    }

    Tail read(Span span) throws UnreadableException {
        List<Tail.Order> orderBy = new ArrayList<>();
        Tail.Limit limit = null;
        Span lock = new Span(span.to(), span.to());
        for (int at = span.from(); at < span.to(); ) {
            int end = at + 1;
            while (end < span.to() && !(startsAt(end) && !sameClause(at, end))) {
                if (tokens.isAny(end, "UNION", "INTERSECT", "EXCEPT", "INTO", "WHERE", "HAVING", ";")) {
                    throw new UnreadableException(tokens, end);
                }
                end = tokens.after(end);
            }
            if (ordersAt(at) && at == span.from() && end > at + 2) {
                for (Span item : tokens.split(new Span(at + 2, end), ",")) {
                    orderBy.add(order(item));
                }
            } else if (limitsAt(at) && limit == null) {
                limit = limit(new Span(at, end));
            } else if (Tail.locksAt(tokens, at) && lock.isEmpty()) {
                lock = new Span(at, end);
            } else {
                throw new UnreadableException(tokens, at);
            }
            at = end;
        }
        return new Tail(span, orderBy, limit, lock);
    }

    private boolean sameClause(int first, int second) {
        return (limitsAt(first) && limitsAt(second)) || (Tail.locksAt(tokens, first) && Tail.locksAt(tokens, second));
    }

    private Tail.Order order(Span item) throws UnreadableException {
        int end = item.to();
        Boolean nullsFirst = null;
        if (tokens.is(end - 2, "NULLS")) {
            nullsFirst = tokens.is(end - 1, "FIRST");
            end -= 2;
        }
        boolean descending = tokens.is(end - 1, "DESC");
        if (descending || tokens.is(end - 1, "ASC")) {
            end--;
        } else if (tokens.is(end - 2, "USING") && tokens.isAny(end - 1, "<", ">")) {
            descending = tokens.is(end - 1, ">");
            end -= 2;
        }
        if (end <= item.from() || tokens.find(new Span(item.from(), end), "USING") >= 0) {
            throw new UnreadableException(tokens, item.from());
        }
        return new Tail.Order(new Span(item.from(), end), new Span(end, item.to()), descending, nullsFirst);
    }

    private Tail.Limit limit(Span span) {
        int count = -1;
        int offset = -1;
        int at = span.from();
        while (at < span.to()) {
            if (tokens.is(at, "LIMIT") && isValue(at + 1) && count < 0) {
                boolean pair = tokens.is(at + 2, ",") && isValue(at + 3);
                offset = pair ? at + 1 : offset;
                count = at + (pair ? 3 : 1);
                at = count + 1;
            } else if (tokens.is(at, "OFFSET") && isValue(at + 1) && offset < 0) {
                offset = at + 1;
                at += tokens.isAny(at + 2, "ROW", "ROWS") ? 3 : 2;
            } else if (tokens.is(at, "FETCH") && isValue(at + 2) && tokens.is(at + 4, "ONLY") && count < 0) {
                count = at + 2;
                at += 5;
            } else {
                return new Tail.Limit(span, -1, -1, false);
            }
        }
        return new Tail.Limit(span, count, offset, true);
    }

    private boolean isValue(int token) {
        return tokens.is(token, TokenKind.NUMBER) || tokens.is(token, TokenKind.PARAMETER);
    }
}
