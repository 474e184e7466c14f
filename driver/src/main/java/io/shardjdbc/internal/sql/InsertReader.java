package io.shardjdbc.internal.sql;

import java.util.ArrayList;
import java.util.List;

/** Reads an insert in any of its spellings: VALUES, SET, DEFAULT VALUES or a query. */
final class InsertReader {
    private final Tokens tokens;
    private final QueryReader queries;
    private final WriteReader writes;
    private final List<Query> subqueries;
    private int at;

    InsertReader(Tokens tokens, QueryReader queries, WriteReader writes, List<Query> subqueries) {
        this.tokens = tokens;
        this.queries = queries;
        this.writes = writes;
        this.subqueries = subqueries;
    }

    /** {@code span} starts after the verb's modifiers and ends before RETURNING. */
    Insert read(Outline.With with, int verb, Span span, Span returning) throws UnreadableException {
        at = span.from() + (tokens.is(span.from(), "INTO") ? 1 : 0);
        Span words = new Span(verb, at);
        From.Named target = target();
        List<String> columns = null;
        if (tokens.is(at, "(") && !queries.holdsQuery(at, true)) {
            columns = columns();
        }
        int optionsFrom = at;
        if (tokens.is(at, "OVERRIDING")) {
            at += 3;
        } else if (tokens.are(at, "KEY", "(")) {
            at = tokens.after(at + 1);
        }
        Span options = new Span(optionsFrom, at);
        int clause = conflictClause(new Span(at, span.to()));
        List<List<Span>> rows = new ArrayList<>();
        Query source = null;
        if (tokens.are(at, "DEFAULT", "VALUES")) {
            columns = List.of();
            rows.add(List.of());
            at += 2;
        } else if (tokens.is(at, "SET")) {
            columns = new ArrayList<>();
            rows.add(assignedRow(columns, writes.keyword(new Span(at, clause), "AS")));
        } else if (!readRows(rows, clause)) {
            source = queries.query(new Span(at, clause));
            at = clause;
        }
        queries.expect(at == clause || tokens.is(at, "AS"), at);
        Span conflict = new Span(at, span.to());
        subqueries.addAll(queries.subqueries(conflict));
        return new Insert(
                with,
                words,
                target,
                columns,
                options,
                rows,
                source,
                conflict,
                updates(conflict),
                returning,
                subqueries);
    }

    private From.Named target() throws UnreadableException {
        queries.expect(tokens.isName(at), at);
        Span path = Expressions.path(tokens, at);
        at = path.to();
        queries.expect(tokens.isName(path.last()), at);
        String alias = null;
        if (tokens.is(at, "AS") && tokens.isName(at + 1)) {
            alias = tokens.name(at + 1);
            at += 2;
        }
        return new From.Named(
                new Span(path.from(), at),
                path,
                Expressions.qualifier(tokens, path),
                tokens.name(path.last()),
                alias,
                path.to());
    }

    private List<String> columns() throws UnreadableException {
        List<String> columns = new ArrayList<>();
        for (Span entry : tokens.split(new Span(at + 1, tokens.closer(at)), ",")) {
            queries.expect(Expressions.asReference(tokens, entry) != null, entry.from());
            columns.add(tokens.name(entry.last()));
        }
        at = tokens.after(at);
        return columns;
    }

    private int conflictClause(Span span) {
        int clause = Math.max(tokens.find(span, "ON", "DUPLICATE", "KEY"), tokens.find(span, "ON", "CONFLICT"));
        return clause < 0 ? span.to() : clause;
    }

    private List<Span> assignedRow(List<String> columns, int end) throws UnreadableException {
        Span list = new Span(at + 1, end);
        List<Span> row = new ArrayList<>();
        for (Assignment assignment : writes.assignments(list)) {
            Span value = assignment.value();
            if (value == null) {
                throw new UnreadableException(tokens, assignment.column().from());
            }
            columns.add(tokens.name(assignment.column().last()));
            row.add(value);
        }
        subqueries.addAll(queries.subqueries(list));
        at = end;
        return row;
    }

    /** Reads a plain list of rows. One that goes on, as with ORDER BY or UNION, is left to be read as a query. */
    private boolean readRows(List<List<Span>> rows, int end) throws UnreadableException {
        if (!tokens.isAny(at, "VALUES", "VALUE")) {
            return false;
        }
        int next = at;
        List<Query> found = new ArrayList<>();
        do {
            next += tokens.is(next + 1, "ROW") ? 2 : 1;
            if (!tokens.is(next, "(")) {
                break;
            }
            Span row = new Span(next + 1, tokens.closer(next));
            rows.add(tokens.split(row, ","));
            for (Span value : rows.get(rows.size() - 1)) {
                queries.expect(!value.isEmpty() && !tokens.is(value.from(), "SELECT"), value.from());
            }
            found.addAll(queries.subqueries(row));
            next = tokens.after(next);
        } while (tokens.is(next, ","));
        if (!tokens.is(next - 1, ")") || (next != end && !tokens.is(next, "AS"))) {
            rows.clear();
            return false;
        }
        subqueries.addAll(found);
        at = next;
        return true;
    }

    private List<Assignment> updates(Span conflict) throws UnreadableException {
        int update = writes.keyword(conflict, "UPDATE");
        if (update == conflict.to()) {
            return List.of();
        }
        int first = update + (tokens.is(update + 1, "SET") ? 2 : 1);
        return writes.assignments(new Span(first, writes.keyword(new Span(first, conflict.to()), "WHERE")));
    }
}
