package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Each;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts a query into terms and clauses, by the keywords that stand outside parentheses. */
final class QueryReader {
    static final String[] MODIFIERS = {
        "HIGH_PRIORITY",
        "STRAIGHT_JOIN",
        "SQL_SMALL_RESULT",
        "SQL_BIG_RESULT",
        "SQL_BUFFER_RESULT",
        "SQL_CACHE",
        "SQL_NO_CACHE",
        "SQL_CALC_FOUND_ROWS",
    };

    private final Tokens tokens;
    final TailReader tails;

    /** The height of the tallest tree of joins read so far within the current FROM clause. */
    int joinHeight;

    /** Where to respell the forms of {@link AliasForms}; null if they are unreadable. */
    final @Nullable Edits aliasForms;

    QueryReader(Tokens tokens, @Nullable Edits aliasForms) {
        this.tokens = tokens;
        this.aliasForms = aliasForms;
        this.tails = new TailReader(tokens);
    }

    /** Moves past the WITH clause, if one comes next. */
    Outline.With with(TokenCursor cursor) throws UnreadableException {
        if (!cursor.take("WITH")) {
            return Outline.With.NONE;
        }
        boolean recursive = cursor.take("RECURSIVE");
        List<Outline.Cte> tables = new ArrayList<>();
        do {
            expect(cursor.seesName(), cursor.at());
            String name = tokens.name(cursor.next());
            // An empty list is invalid, and fails where AS is expected.
            List<String> columns = cursor.seesAll("(", ")") ? List.of() : columnList(cursor);
            expect(cursor.take("AS"), cursor.at());
            while (cursor.sees("NOT", "MATERIALIZED")) {
                cursor.skip();
            }
            expect(cursor.sees("("), cursor.at());
            tables.add(new Outline.Cte(name, columns, query(cursor.bracketed())));
            if (cursor.sees("SEARCH", "CYCLE")) {
                skipCycleClause(cursor);
            }
        } while (cursor.take(","));
        return new Outline.With(tables, recursive);
    }

    private void skipCycleClause(TokenCursor cursor) {
        while (!cursor.isDone()
                && !cursor.sees("SELECT", "(")
                && !(cursor.sees(",") && tokens.isAny(cursor.at() + 2, "AS", "("))) {
            cursor.next();
        }
    }

    Query query(Span span) throws UnreadableException {
        TokenCursor cursor = new TokenCursor(tokens, span);
        Outline.With with = with(cursor);
        List<Span> operands = new ArrayList<>();
        int from = cursor.at();
        int at = from;
        for (; at < span.to() && !tails.startsAt(at); at = tokens.after(at)) {
            expect(!tokens.is(at, ";"), at);
            if (isSetOperator(at)) {
                operands.add(new Span(from, at));
                from = at + (tokens.isAny(at + 1, "ALL", "DISTINCT") ? 2 : 1);
            }
        }
        operands.add(new Span(from, at));
        Tail tail = tails.read(new Span(at, span.to()));
        if (operands.size() == 1 && tokens.is(from, "SELECT")) {
            return new Query(span, with, List.of(select(operands.get(0), tail)), Tail.none(span.to()), List.of());
        }
        List<SetOperand> terms = new ArrayList<>();
        List<Query> subqueries = subqueries(tail.span());
        for (Span operand : operands) {
            if (tokens.isParenthesised(operand)) {
                terms.add(query(operand.inside()));
            } else if (tokens.is(operand.from(), "VALUES")) {
                terms.add(new SetOperand.Values(operand));
                subqueries.addAll(subqueries(operand));
            } else {
                expect(tokens.is(operand.from(), "SELECT"), operand.from());
                terms.add(select(operand, Tail.none(operand.to())));
            }
        }
        return new Query(span, with, terms, tail, subqueries);
    }

    private boolean isSetOperator(int at) {
        return (tokens.isAny(at, "UNION", "INTERSECT", "EXCEPT")
                        || (tokens.has(Feature.TOP_QUALIFY_MINUS) && tokens.is(at, "MINUS")))
                && !tokens.isAny(at - 1, ".", "AS");
    }

    private Select select(Span core, Tail tail) throws UnreadableException {
        TokenCursor cursor = new TokenCursor(tokens, core.from() + 1);
        boolean distinct = false;
        boolean unusual = false;
        while (true) {
            if (cursor.take("DISTINCT", "ON") || (tokens.has(Feature.TOP_QUALIFY_MINUS) && cursor.take("TOP"))) {
                unusual = true;
                cursor.skip();
            } else if (cursor.sees("ALL", "DISTINCT", "DISTINCTROW")) {
                distinct = !tokens.is(cursor.next(), "ALL");
            } else if (!tokens.has(Feature.SELECT_MODIFIERS) || !cursor.takeAny(MODIFIERS)) {
                break;
            }
        }
        Span head = new Span(core.from(), cursor.at());
        Span body = new Span(nextClause(head.to(), core.to()), core.to());
        Span none = new Span(core.to(), core.to());
        Span[] clauses = {none, none, none, none, none};
        List<String> keywords = List.of("FROM", "WHERE", "GROUP", "HAVING", "WINDOW");
        for (int keyword = body.from(); keyword < core.to(); ) {
            int end = nextClause(keyword + 1, core.to());
            int index = 0;
            while (index < clauses.length && !tokens.is(keyword, keywords.get(index))) {
                index++;
            }
            Span content = new Span(keyword + (tokens.is(keyword, "GROUP") ? 2 : 1), end);
            expect(!content.isEmpty(), end);
            if (index == clauses.length) {
                unusual = true;
            } else {
                expect(clauses[index].isEmpty(), keyword);
                clauses[index] = content;
            }
            keyword = end;
        }
        Span whole = new Span(core.from(), tail.span().to());
        List<Query> subqueries = new ArrayList<>();
        From from = null;
        if (clauses[0].isEmpty()) {
            subqueries.addAll(subqueries(whole));
        } else {
            subqueries.addAll(subqueries(new Span(whole.from(), clauses[0].from())));
            from = new FromReader(tokens, this, clauses[0], subqueries).list();
            subqueries.addAll(subqueries(new Span(clauses[0].to(), whole.to())));
        }
        List<Select.Item> items = Each.map(tokens.split(new Span(head.to(), body.from()), ","), this::item);
        return new Select(
                whole,
                head,
                distinct,
                unusual,
                items,
                body,
                clauses[0],
                from,
                clauses[1],
                clauses[2],
                clauses[3],
                clauses[4],
                tail,
                subqueries);
    }

    private int nextClause(int from, int end) {
        for (int at = from; at < end; at = tokens.after(at)) {
            boolean rowsFrom = tokens.is(from - 1, "FROM") && tokens.are(at - 1, "ROWS", "FROM", "(");
            boolean keyword = (tokens.is(at, "FROM") && !comparesDistinctly(at) && !rowsFrom)
                    || tokens.isAny(at, "WHERE", "HAVING", "INTO")
                    || (tokens.are(at, "GROUP", "BY") && !tokens.is(at - 1, "FOR"))
                    || (tokens.is(at, "WINDOW") && tokens.is(at + 2, "AS"))
                    || (tokens.has(Feature.TOP_QUALIFY_MINUS) && tokens.is(at, "QUALIFY"))
                    || (tokens.has(Feature.SELECT_MODIFIERS) && tokens.is(at, "PROCEDURE"));
            if (keyword && !tokens.isAny(at - 1, ".", "AS")) {
                return at;
            }
        }
        return end;
    }

    /** Whether this FROM is the last word of IS [NOT] DISTINCT FROM. */
    boolean comparesDistinctly(int from) {
        return tokens.is(from - 1, "DISTINCT") && tokens.isAny(from - 2, "IS", "NOT");
    }

    private Select.Item item(Span span) throws UnreadableException {
        expect(!span.isEmpty(), span.from());
        int last = span.last();
        boolean marked = span.size() > 2 && tokens.is(last - 1, "AS");
        boolean text = tokens.has(Feature.STRING_ALIASES) && tokens.isPlainString(last);
        boolean bare = span.size() > 1
                && (tokens.isName(last)
                        || (text
                                && !tokens.is(last - 1, TokenKind.STRING)
                                && !Expressions.prefixesString(tokens, last - 1)))
                && Expressions.endsOperand(tokens, last - 1)
                && !endsExpression(span);
        if (!marked && !bare) {
            return new Select.Item(span, span, null);
        }
        expect(text || tokens.isName(last), last);
        return new Select.Item(
                span, new Span(span.from(), marked ? last - 1 : last), text ? tokens.string(last) : tokens.name(last));
    }

    /** Whether an item's last word, which follows an operand, is syntax rather than an alias. */
    private boolean endsExpression(Span item) {
        int last = item.last();
        int interval = tokens.find(item, "INTERVAL");
        boolean unit = interval >= 0
                && (Keywords.isPart(tokens, last)
                        || (tokens.has(Feature.INTERVAL_UNITS) && !Keywords.isPart(tokens, last - 1)));
        return unit
                || tokens.isAny(last, "ISNULL", "NOTNULL")
                || (tokens.is(last, "END") && tokens.find(item, "CASE") >= 0)
                || (tokens.isAny(last, "PRECISION", "VARYING", "ZONE", "ARRAY") && tokens.find(item, "::") >= 0);
    }

    /** The outermost queries in parentheses within a run of expressions. */
    List<Query> subqueries(Span span) throws UnreadableException {
        List<Query> found = new ArrayList<>();
        for (int at = span.from(); at < span.to(); at++) {
            if (tokens.is(at, "(") && holdsQuery(at, false)) {
                found.add(query(tokens.inside(at)));
                at = tokens.closer(at);
            } else {
                expect(!tokens.is(at, ";"), at);
            }
        }
        return found;
    }

    /** Outside a FROM clause, a lone VALUES may be MySQL's function of that name. */
    boolean holdsQuery(int open, boolean inFrom) {
        int first = open + 1;
        if (tokens.is(first, "(")) {
            int next = tokens.after(first);
            return (next == tokens.closer(open) || isSetOperator(next) || tails.startsAt(next))
                    && holdsQuery(first, inFrom || isSetOperator(next));
        }
        if (tokens.is(first, "VALUES") && !inFrom) {
            return tokens.find(new Span(first, tokens.closer(open)), "SELECT") >= 0;
        }
        return tokens.isAny(first, "SELECT", "WITH", "VALUES")
                || (tokens.is(first, "TABLE") && tokens.isName(first + 1));
    }

    /** Moves past the dotted name that must come next. */
    Span tablePath(TokenCursor cursor) throws UnreadableException {
        expect(tokens.isName(cursor.at()), cursor.at());
        Span path = Expressions.path(tokens, cursor.at());
        cursor.moveTo(path.to());
        expect(tokens.isName(path.last()), path.to());
        return path;
    }

    /** The first name of each entry of the list that comes next; none if no list does. */
    List<String> columnList(TokenCursor cursor) throws UnreadableException {
        List<String> names = new ArrayList<>();
        for (Span entry : cursor.sees("(") ? tokens.split(cursor.bracketed(), ",") : List.<Span>of()) {
            expect(tokens.isName(entry.from()), entry.from());
            names.add(tokens.name(entry.from()));
        }
        return names;
    }

    void expect(boolean condition, int token) throws UnreadableException {
        if (!condition) {
            throw new UnreadableException(tokens, token);
        }
    }
}
