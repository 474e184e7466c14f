package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a whole statement: a query, an UPDATE, a DELETE or a MERGE itself, and inserts through {@link InsertReader}. */
final class WriteReader {
    private final Tokens tokens;
    private final QueryReader queries;
    private final boolean multiTable;
    private final List<Query> subqueries = new ArrayList<>();

    WriteReader(Tokens tokens) {
        this(tokens, null);
    }

    WriteReader(Tokens tokens, @Nullable Edits aliasForms) {
        this.tokens = tokens;
        this.queries = new QueryReader(tokens, aliasForms);
        this.multiTable = tokens.has(Feature.MULTI_TABLE_WRITES);
    }

    Outline statement() throws UnreadableException {
        TokenCursor start = new TokenCursor(tokens, 0);
        Outline.With with = queries.with(start);
        int verb = start.at();
        if (!tokens.isAny(verb, "INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE")) {
            return queries.query(tokens.all());
        }
        int semicolon = tokens.find(tokens.all(), ";");
        queries.expect(semicolon < 0, semicolon);
        int end = keyword(new Span(verb, tokens.size()), "RETURNING");
        Span returning = new Span(Math.min(end + 1, tokens.size()), tokens.size());
        queries.expect(end == tokens.size() || !returning.isEmpty(), end);
        subqueries.addAll(queries.subqueries(returning));
        TokenCursor cursor = new TokenCursor(tokens, new Span(verb + 1, end));
        boolean ignore = false;
        while (tokens.has(Feature.WRITE_MODIFIERS)
                && cursor.sees("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE")) {
            ignore |= tokens.is(cursor.next(), "IGNORE");
        }
        Span rest = cursor.rest();
        if (tokens.is(verb, "UPDATE")) {
            return update(with, ignore, rest, returning);
        }
        if (tokens.is(verb, "DELETE")) {
            return delete(with, ignore, rest, returning);
        }
        if (tokens.is(verb, "MERGE") && keyword(rest, "WHEN") < end && keyword(rest, "USING") < end) {
            return merge(with, rest, returning);
        }
        return new InsertReader(tokens, queries, this, subqueries).read(with, verb, rest, returning);
    }

    /** Where the keyword first stands outside parentheses, or the span's end. */
    int keyword(Span span, String word) {
        for (int at = span.from(); at < span.to(); at = tokens.after(at)) {
            if (tokens.is(at, "CASE")) {
                at = Expressions.endOfCase(tokens, at);
            } else if (tokens.is(at, word) && !tokens.is(at - 1, ".") && !queries.comparesDistinctly(at)) {
                return at;
            }
        }
        return span.to();
    }

    private Change update(Outline.With with, boolean ignore, Span span, Span returning) throws UnreadableException {
        int set = keyword(span, "SET");
        int filter = filterStart(new Span(set, span.to()));
        int joined = keyword(new Span(set, filter), "FROM");
        Span tables = new Span(span.from(), set);
        From from = tables(tables);
        Span assigned = new Span(set + 1, joined);
        subqueries.addAll(queries.subqueries(assigned));
        List<Change.Target> targets = multiTable ? List.of() : List.of(target(from, span.from()));
        if (joined < filter) {
            from = crossed(from, tables(new Span(joined + 1, filter)));
        }
        Select rows = rows(from, tables, new Span(filter, span.to()));
        return new Change(Change.Verb.UPDATE, with, ignore, rows, targets, true, assignments(assigned), returning);
    }

    private Change delete(Outline.With with, boolean ignore, Span span, Span returning) throws UnreadableException {
        int filter = filterStart(span);
        int fromWord = keyword(new Span(span.from(), filter), "FROM");
        queries.expect(fromWord < filter, span.from());
        Span tables = new Span(fromWord + 1, filter);
        int using = fromWord > span.from() ? filter : keyword(tables, "USING");
        Span listed = new Span(span.from(), fromWord);
        if (using < filter) {
            listed = multiTable ? new Span(tables.from(), using) : listed;
            tables = multiTable ? new Span(using + 1, filter) : new Span(tables.from(), using);
        }
        From from = tables(tables);
        List<Change.Target> targets = new ArrayList<>();
        for (Span entry : tokens.split(listed, ",")) {
            int name = entry.last() - (tokens.is(entry.last(), "*") ? 2 : 0);
            queries.expect(
                    tokens.isName(name)
                            && Expressions.path(tokens, entry.from()).equals(entry),
                    entry.from());
            targets.add(new Change.Target(tokens.name(name), new Span(entry.from(), name)));
        }
        if (targets.isEmpty()) {
            targets.add(target(from, tables.from()));
        }
        if (using < filter && !multiTable) {
            from = crossed(from, tables(new Span(using + 1, filter)));
        }
        Select rows = rows(from, tables, new Span(filter, span.to()));
        boolean takesAlias = !multiTable || !listed.isEmpty();
        return new Change(Change.Verb.DELETE, with, ignore, rows, targets, takesAlias, List.of(), returning);
    }

    private Change merge(Outline.With with, Span span, Span returning) throws UnreadableException {
        int using = keyword(span, "USING");
        int when = keyword(span, "WHEN");
        int on = keyword(new Span(using, when), "ON");
        queries.expect(tokens.is(span.from(), "INTO") && on < when, span.from());
        Span tables = new Span(span.from() + 1, using);
        From target = tables(tables);
        // Unless a clause acts on the target's unmatched rows, only the source's are kept.
        From.JoinType type = tokens.find(span, "BY", "SOURCE") < 0 ? From.JoinType.RIGHT : From.JoinType.FULL;
        From join =
                new From.Join(target, tables(new Span(using + 1, on)), type, new Span(on + 1, when), List.of(), false);
        subqueries.addAll(queries.subqueries(new Span(on, span.to())));
        Select rows = rows(join, tables, new Span(span.to(), span.to()));
        return new Change(
                Change.Verb.MERGE, with, false, rows, List.of(target(target, span.from())), true, List.of(), returning);
    }

    private From tables(Span span) throws UnreadableException {
        return new FromReader(tokens, queries, span, subqueries).list();
    }

    private static From crossed(From left, From right) {
        return new From.Join(left, right, From.JoinType.INNER, new Span(0, 0), List.of(), false);
    }

    private Change.Target target(From from, int token) throws UnreadableException {
        if (from instanceof From.Named named) {
            return new Change.Target(named.visibleName(), new Span(token, token));
        }
        throw new UnreadableException(tokens, token);
    }

    private int filterStart(Span span) {
        return tokens.seek(
                span.from(),
                span.to(),
                at -> (tokens.is(at, "WHERE") && !tokens.is(at - 1, ".")) || queries.tails.startsAt(at));
    }

    private Select rows(From from, Span tables, Span filter) throws UnreadableException {
        boolean filtered = !filter.isEmpty() && tokens.is(filter.from(), "WHERE");
        int tail = filtered ? filterStart(new Span(filter.from() + 1, filter.to())) : filter.from();
        Span where = new Span(filtered ? filter.from() + 1 : tail, tail);
        queries.expect(!filtered || !(where.isEmpty() || tokens.are(where.from(), "CURRENT", "OF")), filter.from());
        subqueries.addAll(queries.subqueries(filter));
        Tail rest = queries.tails.read(new Span(tail, filter.to()));
        return Select.withoutItems(tokens.all(), new Span(0, tail), tables, from, where, rest, subqueries);
    }

    List<Assignment> assignments(Span list) throws UnreadableException {
        queries.expect(!list.isEmpty(), list.from());
        List<Assignment> assignments = new ArrayList<>();
        for (Span entry : tokens.split(list, ",")) {
            int first = entry.from();
            if (tokens.is(first, "(")) {
                for (Span column : tokens.entries(first)) {
                    queries.expect(tokens.isName(column.from()), column.from());
                    assignments.add(new Assignment(column(column.from()), null));
                }
            } else {
                queries.expect(tokens.isName(first), first);
                Span column = column(first);
                boolean whole = tokens.isAny(column.to(), "=", ":=");
                queries.expect(column.to() + 1 < entry.to(), entry.to());
                assignments.add(new Assignment(column, whole ? new Span(column.to() + 1, entry.to()) : null));
            }
        }
        return assignments;
    }

    private Span column(int first) throws UnreadableException {
        Span name = tokens.has(Feature.FIELD_ASSIGNMENTS) ? Span.of(first) : Expressions.path(tokens, first);
        queries.expect(tokens.isName(name.last()), name.last());
        return name;
    }
}
