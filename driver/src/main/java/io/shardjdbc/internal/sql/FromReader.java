package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Dialect;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one FROM clause. It is strict: a table that it overlooked would be read on one node only. */
final class FromReader {
    /** Joins make a tree as deep as their number, and whatever walks it must fit on the stack. */
    private static final int MOST_JOINS = 1000;

    private final Tokens tokens;
    private final QueryReader queries;
    private final List<Query> subqueries;
    private final int end;
    private int at;
    private int joins;

    /** Subqueries met in conditions and in function arguments are added to the list. */
    FromReader(Tokens tokens, QueryReader queries, Span clause, List<Query> subqueries) {
        this.tokens = tokens;
        this.queries = queries;
        this.subqueries = subqueries;
        this.at = clause.from();
        this.end = clause.to();
    }

    From list() throws UnreadableException {
        int beside = queries.joinHeight;
        queries.joinHeight = 0;
        From from = joins(primary());
        while (accept(",")) {
            from = new From.Join(from, joins(primary()), From.Type.INNER, new Span(at, at), List.of(), false);
        }
        queries.expect(at == end, at);
        queries.joinHeight = Math.max(beside, queries.joinHeight + joins);
        return from;
    }

    private boolean accept(String word) {
        boolean found = at < end && tokens.is(at, word);
        at += found ? 1 : 0;
        return found;
    }

    private boolean joinsAt(int token) {
        return token < end
                && tokens.isAny(token, "JOIN", "STRAIGHT_JOIN", "INNER", "CROSS", "NATURAL", "LEFT", "RIGHT", "FULL")
                && !tokens.is(token - 1, ".")
                && (tokens.isAny(token, "JOIN", "STRAIGHT_JOIN") || tokens.is(token + 1, TokenKind.WORD))
                && !(tokens.is(token, "FULL") && tokens.syntax().dialect().isMySqlFamily());
    }

    private From joins(From first) throws UnreadableException {
        From left = first;
        while (joinsAt(at)) {
            boolean natural = accept("NATURAL");
            boolean cross = accept("CROSS");
            From.Type type = From.Type.INNER;
            for (From.Type each : From.Type.values()) {
                type = accept(each.name()) ? each : type;
            }
            accept("OUTER");
            queries.expect(accept("JOIN") || accept("STRAIGHT_JOIN"), at);
            From right = primary();
            boolean postgres = tokens.syntax().dialect() == Dialect.POSTGRESQL;
            if (!natural && !cross && (postgres || type != From.Type.INNER)) {
                // The join needs a condition, so any joins before it nest on its right.
                right = joins(right);
            }
            Span on = new Span(at, at);
            List<String> using = List.of();
            boolean takesCondition = !natural && !(cross && postgres);
            if (takesCondition && accept("ON")) {
                on = condition();
            } else if (takesCondition && accept("USING")) {
                queries.expect(tokens.is(at, "("), at);
                using = queries.names(at);
                at = tokens.after(at);
            }
            left = new From.Join(left, right, type, on, using, natural);
        }
        return left;
    }

    private Span condition() throws UnreadableException {
        int start = at;
        while (at < end && !joinsAt(at) && !tokens.isAny(at, ",", "ON", "USING")) {
            at = tokens.after(at);
        }
        queries.expect(at > start, at);
        Span condition = new Span(start, at);
        subqueries.addAll(queries.subqueries(condition));
        return condition;
    }

    private From primary() throws UnreadableException {
        if (queries.joinHeight + joins++ > MOST_JOINS) {
            throw new UnreadableException("of more than " + MOST_JOINS + " joins");
        }
        int start = at;
        boolean lateral = accept("LATERAL");
        queries.expect(at < end, at);
        if (tokens.is(at, "(") || tokens.are(at, "{", "oj")) {
            int open = at;
            at = tokens.after(open);
            Span content = new Span(open + (tokens.is(open, "{") ? 2 : 1), at - 1);
            if (!queries.holdsQuery(open, true)) {
                return new FromReader(tokens, queries, content, subqueries).list();
            }
            return new From.Derived(queries.query(content), alias(), columnList(), lateral);
        }
        if (tokens.syntax().dialect() == Dialect.POSTGRESQL && !accept("ONLY") && tokens.are(at, "ROWS", "FROM")) {
            at++;
        }
        queries.expect(tokens.isName(at), at);
        Span path = Expressions.path(tokens, at);
        at = path.to();
        queries.expect(tokens.isName(path.last()), at);
        if (at < end && tokens.is(at, "(")) {
            return function(start, tokens.name(path.last()));
        }
        if (at < end && tokens.are(at, "PARTITION", "(")) {
            at = tokens.after(at + 1);
        }
        int aliasAt = at;
        String alias = alias();
        skipHints();
        return new From.Named(
                new Span(start, at),
                path,
                Expressions.qualifier(tokens, path),
                tokens.name(path.last()),
                alias,
                aliasAt);
    }

    private From function(int start, String name) throws UnreadableException {
        subqueries.addAll(queries.subqueries(new Span(at, tokens.after(at))));
        at = tokens.after(at);
        if (tokens.are(at, "WITH", "ORDINALITY")) {
            at += 2;
        }
        Span call = new Span(start, at);
        String alias = alias();
        columnList();
        return new From.Function(call, alias == null ? name : alias);
    }

    private @Nullable String alias() {
        boolean marked = accept("AS");
        boolean named = at < end && tokens.isName(at) && (marked || !Keywords.followsTable(tokens, at));
        return named ? tokens.name(at++) : null;
    }

    private List<String> columnList() throws UnreadableException {
        if (at == end || !tokens.is(at, "(")) {
            return List.of();
        }
        List<String> names = queries.names(at);
        at = tokens.after(at);
        return names;
    }

    private void skipHints() {
        while (at < end && tokens.isAny(at, "USE", "FORCE", "IGNORE", "TABLESAMPLE", "REPEATABLE")) {
            while (at < end && !tokens.is(at, "(")) {
                at++;
            }
            at = tokens.after(at);
        }
    }
}
