package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one FROM clause. It is strict: a table that it overlooked would be read on one node only. */
final class FromReader {
    /** Joins make a tree as deep as their number, and whatever walks it must fit on the stack. */
    private static final int MOST_JOINS = 1000;

    private final Tokens tokens;
    private final QueryReader queries;
    private final List<Query> subqueries;
    private final TokenCursor cursor;
    private int joins;

    /** Subqueries met in conditions and in function arguments are added to the list. */
    FromReader(Tokens tokens, QueryReader queries, Span clause, List<Query> subqueries) {
        this.tokens = tokens;
        this.queries = queries;
        this.subqueries = subqueries;
        this.cursor = new TokenCursor(tokens, clause);
    }

    From list() throws UnreadableException {
        int end = cursor.rest().to();
        int beside = queries.joinHeight;
        queries.joinHeight = 0;
        From from = joins(primary());
        while (cursor.take(",")) {
            from = new From.Join(
                    from, joins(primary()), From.JoinType.INNER, cursor.since(cursor.at()), List.of(), false);
        }
        expect(cursor.at() == end);
        queries.joinHeight = Math.max(beside, queries.joinHeight + joins);
        return from;
    }

    private void expect(boolean condition) throws UnreadableException {
        queries.expect(condition, cursor.at());
    }

    private boolean seesJoin() {
        return cursor.sees("JOIN", "STRAIGHT_JOIN", "INNER", "CROSS", "NATURAL", "LEFT", "RIGHT", "FULL")
                && !tokens.is(cursor.at() - 1, ".")
                && (cursor.sees("JOIN", "STRAIGHT_JOIN") || tokens.is(cursor.at() + 1, TokenKind.WORD))
                && (!cursor.sees("FULL") || tokens.has(Feature.FULL_JOIN));
    }

    private From joins(From first) throws UnreadableException {
        From left = first;
        while (seesJoin()) {
            boolean natural = cursor.take("NATURAL");
            boolean cross = cursor.take("CROSS");
            From.JoinType type = From.JoinType.INNER;
            for (From.JoinType each : From.JoinType.values()) {
                type = cursor.take(each.name()) ? each : type;
            }
            cursor.take("OUTER");
            expect(cursor.takeAny("JOIN", "STRAIGHT_JOIN"));
            From right = primary();
            boolean strict = tokens.has(Feature.STRICT_JOIN_CONDITIONS);
            if (!natural && (strict ? !cross : type != From.JoinType.INNER || hasLaterCondition())) {
                // The join has a condition, so any joins before that nest on its right.
                right = joins(right);
            }
            Span on = cursor.since(cursor.at());
            List<String> using = List.of();
            boolean takesCondition = !natural && !(cross && strict);
            if (takesCondition && cursor.take("ON")) {
                on = condition();
            } else if (takesCondition && cursor.take("USING")) {
                expect(cursor.sees("("));
                using = queries.columnList(cursor);
            }
            left = new From.Join(left, right, type, on, using, natural);
        }
        return left;
    }

    /** Whether a condition is left for the join just read, once each of those after it has taken one. */
    private boolean hasLaterCondition() {
        int open = 1;
        boolean natural = false;
        for (int at = cursor.at(); at < cursor.rest().to() && open > 0 && !tokens.is(at, ","); at = tokens.after(at)) {
            if (!tokens.isAny(at - 1, ".", "FOR")) {
                if (tokens.isAny(at, "JOIN", "STRAIGHT_JOIN")) {
                    open += natural ? 0 : 1;
                    natural = false;
                }
                natural |= tokens.is(at, "NATURAL");
                open -= tokens.isAny(at, "ON", "USING") ? 1 : 0;
            }
        }
        return open == 0;
    }

    private Span condition() throws UnreadableException {
        int start = cursor.at();
        while (!cursor.isDone() && !seesJoin() && !cursor.sees(",", "ON", "USING")) {
            cursor.skip();
        }
        Span condition = cursor.since(start);
        expect(!condition.isEmpty());
        subqueries.addAll(queries.subqueries(condition));
        return condition;
    }

    private From primary() throws UnreadableException {
        if (queries.joinHeight + joins++ > MOST_JOINS) {
            throw new UnreadableException("of more than " + MOST_JOINS + " joins");
        }
        int start = cursor.at();
        boolean lateral = cursor.take("LATERAL");
        expect(!cursor.isDone());
        if (cursor.sees("(") || cursor.seesAll("{", "oj")) {
            int open = cursor.at();
            cursor.skip();
            Span content = new Span(open + (tokens.is(open, "{") ? 2 : 1), cursor.at() - 1);
            if (!queries.holdsQuery(open, true)) {
                From joined = new FromReader(tokens, queries, content, subqueries).list();
                if (queries.aliasForms != null && alias() != null) {
                    queries.columnList(cursor);
                    expect(joined instanceof From.Join && !seesOutside(joined));
                    queries.aliasForms.replace(Span.of(open), "(SELECT * FROM ");
                }
                return joined;
            }
            return new From.Derived(queries.query(content), alias(), queries.columnList(cursor), lateral);
        }
        if (tokens.has(Feature.ONLY_AND_ROWS_FROM) && !cursor.take("ONLY") && tokens.are(cursor.at(), "ROWS", "FROM")) {
            cursor.next();
        }
        Span path = queries.tablePath(cursor);
        String name = tokens.name(path.last());
        if (cursor.sees("(")) {
            return function(start, name);
        }
        if (cursor.seesAll("PARTITION", "(")) {
            cursor.next();
            cursor.skip();
        }
        if (queries.aliasForms != null && cursor.sees("*")) {
            queries.aliasForms.replace(Span.of(cursor.next()), " ");
        }
        int aliasAt = cursor.at();
        String alias = alias();
        if (queries.aliasForms != null && alias != null && cursor.sees("(")) {
            // A whole row keeps the table's own column names, which that of a derived table would not.
            expect(queries.columnList(cursor).contains(alias) || !isWholeArgument(alias));
            queries.aliasForms.insertBefore(start, "(SELECT * FROM ").insertAfter(path.last(), ")");
        }
        skipHints();
        return new From.Named(cursor.since(start), path, Expressions.qualifier(tokens, path), name, alias, aliasAt);
    }

    private boolean isWholeArgument(String alias) {
        return tokens.all()
                .anyMatch(at -> tokens.isAny(at - 1, "(", ",")
                        && tokens.isName(at)
                        && tokens.name(at).equals(alias)
                        && (tokens.isAny(at + 1, ")", ",") || tokens.are(at + 1, ".", "*", ")")));
    }

    /** Whether an item may use the tables before it, which a derived table could not. */
    private static boolean seesOutside(From item) {
        return item instanceof From.Join join
                ? seesOutside(join.left()) || seesOutside(join.right())
                : item instanceof From.Function || (item instanceof From.Derived derived && derived.lateral());
    }

    private From function(int start, String name) throws UnreadableException {
        int open = cursor.at();
        cursor.skip();
        subqueries.addAll(queries.subqueries(cursor.since(open)));
        cursor.take("WITH", "ORDINALITY");
        Span call = cursor.since(start);
        String alias = alias();
        queries.columnList(cursor);
        return new From.Function(call, alias == null ? name : alias);
    }

    private @Nullable String alias() {
        boolean marked = cursor.take("AS");
        boolean named = cursor.seesName() && (marked || !Keywords.followsTable(tokens, cursor.at()));
        return named ? tokens.name(cursor.next()) : null;
    }

    private void skipHints() {
        while (cursor.sees("USE", "FORCE", "IGNORE", "TABLESAMPLE", "REPEATABLE")) {
            while (!cursor.isDone() && !cursor.sees("(")) {
                cursor.next();
            }
            // Without parentheses this goes past the end, which makes the clause unreadable.
            cursor.moveTo(tokens.after(cursor.at()));
        }
    }
}
