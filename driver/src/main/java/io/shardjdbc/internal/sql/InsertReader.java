package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Reads an insert in any of its spellings: VALUES, SET, DEFAULT VALUES or a query. */
final class InsertReader {
    private final Tokens tokens;
    private final QueryReader queries;
    private final WriteReader writes;
    private final List<Query> subqueries;
    private final TokenCursor cursor;

    InsertReader(Tokens tokens, QueryReader queries, WriteReader writes, List<Query> subqueries) {
        this.tokens = tokens;
        this.queries = queries;
        this.writes = writes;
        this.subqueries = subqueries;
        this.cursor = new TokenCursor(tokens, 0);
    }

    /** {@code span} starts after the verb's modifiers and ends before RETURNING. */
    Insert read(Outline.With with, int verb, Span span, Span returning) throws UnreadableException {
        cursor.moveTo(span.from());
        cursor.take("INTO");
        Span words = cursor.since(verb);
        From.Named target = target();
        List<String> columns = cursor.sees("(") && !queries.holdsQuery(cursor.at(), true) ? columns() : null;
        int optionsFrom = cursor.at();
        if (cursor.sees("OVERRIDING")) {
            cursor.moveTo(optionsFrom + 3);
        } else if (cursor.seesAll("KEY", "(")) {
            cursor.moveTo(tokens.after(optionsFrom + 1));
        }
        Span options = cursor.since(optionsFrom);
        Span values = new Span(cursor.at(), conflictClause(new Span(cursor.at(), span.to())));

        List<List<Span>> rows = new ArrayList<>();
        Query source = null;
        if (cursor.take("DEFAULT", "VALUES")) {
            columns = List.of();
            rows.add(List.of());
        } else if (cursor.take("SET")) {
            columns = new ArrayList<>();
            rows.add(assignedRow(columns, writes.keyword(values, "AS")));
        } else {
            rows = rows(values.to());
            if (rows.isEmpty()) {
                source = queries.query(values);
                cursor.moveTo(values.to());
            }
            // To MySQL, an empty list of columns before values is no list.
            boolean givesValues = rows.isEmpty() || !rows.get(0).isEmpty();
            columns = givesValues && List.of().equals(columns) && tokens.has(Feature.FILLS_IN_MISSING_VALUES)
                    ? null
                    : columns;
        }
        queries.expect(cursor.at() == values.to() || cursor.sees("AS"), cursor.at());
        Span conflict = new Span(cursor.at(), span.to());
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
        Span path = queries.tablePath(cursor);
        String alias = tokens.isName(path.to() + 1) && cursor.take("AS") ? tokens.name(cursor.next()) : null;
        return new From.Named(
                cursor.since(path.from()),
                path,
                Expressions.qualifier(tokens, path),
                tokens.name(path.last()),
                alias,
                path.to());
    }

    private List<String> columns() throws UnreadableException {
        List<String> columns = new ArrayList<>();
        for (Span entry : tokens.split(cursor.bracketed(), ",")) {
            boolean partial = tokens.has(Feature.FIELD_ASSIGNMENTS)
                    && tokens.isName(entry.from())
                    && tokens.isAny(entry.from() + 1, "[", ".")
                    && !entry.anyMatch(at -> tokens.isAny(at, "SELECT", "TABLE"));
            queries.expect(partial || Expressions.asReference(tokens, entry) != null, entry.from());
            columns.add(tokens.name(partial ? entry.from() : entry.last()));
        }
        return columns;
    }

    private int conflictClause(Span span) {
        int clause = Math.max(tokens.find(span, "ON", "DUPLICATE", "KEY"), tokens.find(span, "ON", "CONFLICT"));
        return clause < 0 ? span.to() : clause;
    }

    private List<Span> assignedRow(List<String> columns, int end) throws UnreadableException {
        Span list = new Span(cursor.at(), end);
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
        cursor.moveTo(end);
        return row;
    }

    /** Reads a plain list of rows. One that goes on, as with ORDER BY or UNION, is left to be read as a query. */
    private List<List<Span>> rows(int end) throws UnreadableException {
        if (!cursor.sees("VALUES", "VALUE")) {
            return List.of();
        }
        int next = cursor.at();
        List<Query> found = new ArrayList<>();
        IntStream.Builder openers = IntStream.builder();
        do {
            next += tokens.is(next + 1, "ROW") ? 2 : 1;
            if (!tokens.is(next, "(")) {
                break;
            }
            Span row = tokens.inside(next);
            openers.add(next);
            for (Span value : tokens.entries(next)) {
                queries.expect(!value.isEmpty() && !tokens.is(value.from(), "SELECT"), value.from());
            }
            found.addAll(queries.subqueries(row));
            next = tokens.after(next);
        } while (tokens.is(next, ","));
        if (!tokens.is(next - 1, ")") || (next != end && !tokens.is(next, "AS"))) {
            return List.of();
        }
        subqueries.addAll(found);
        cursor.moveTo(next);
        int[] opens = openers.build().toArray();
        // Split beforehand, the rows would take several times the memory of their tokens.
        return new ComputedList<>(opens.length, row -> tokens.entries(opens[row]));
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
