package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.ArrayList;
import java.util.List;

/** Reads ORDER BY, every spelling of a row limit, and the locking clause. */
record TailReader(Tokens tokens) {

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
        TokenCursor cursor = new TokenCursor(tokens, span);
        while (!cursor.isDone()) {
            int at = cursor.at();
            Span clause = clause(cursor);
            if (ordersAt(at) && at == span.from() && clause.size() > 2) {
                for (Span item : tokens.split(new Span(at + 2, clause.to()), ",")) {
                    orderBy.add(order(item));
                }
            } else if (limitsAt(at) && limit == null) {
                limit = limit(clause);
            } else if (Tail.locksAt(tokens, at) && lock.isEmpty()) {
                lock = clause;
            } else {
                throw new UnreadableException(tokens, at);
            }
        }
        return new Tail(span, orderBy, limit, lock);
    }

    private Span clause(TokenCursor cursor) throws UnreadableException {
        int start = cursor.next();
        while (!cursor.isDone() && (!startsAt(cursor.at()) || sameClause(start, cursor.at()))) {
            if (cursor.sees("UNION", "INTERSECT", "EXCEPT", "INTO", "WHERE", "HAVING", ";")) {
                throw new UnreadableException(tokens, cursor.at());
            }
            cursor.skip();
        }
        return cursor.since(start);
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
        TokenCursor cursor = new TokenCursor(tokens, span);
        while (!cursor.isDone()) {
            boolean valueFollows = isValue(cursor.at() + 1);
            if (count < 0 && valueFollows && cursor.take("LIMIT")) {
                count = cursor.next();
                if (isValue(count + 2) && cursor.take(",")) {
                    offset = count;
                    count = cursor.next();
                }
            } else if (offset < 0 && valueFollows && cursor.take("OFFSET")) {
                offset = cursor.next();
                cursor.takeAny("ROW", "ROWS");
            } else if (count < 0
                    && cursor.take("FETCH")
                    && isValue(cursor.at() + 1)
                    && tokens.is(cursor.at() + 3, "ONLY")) {
                count = cursor.at() + 1;
                cursor.moveTo(count + 3);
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
