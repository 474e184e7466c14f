package io.shardjdbc.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One query block. An absent clause is an empty span; none includes its keyword.
 *
 * @param head SELECT and its modifiers
 * @param unusual it has DISTINCT ON, TOP, QUALIFY, INTO or the like, which only a whole database can run
 * @param body from the end of the select list to the start of the tail
 * @param subqueries those in its expressions, not its derived tables
 */
public record Select(
        Span span,
        Span head,
        boolean distinct,
        boolean unusual,
        List<Item> items,
        Span body,
        Span fromClause,
        @Nullable From from,
        Span where,
        Span groupBy,
        Span having,
        Span windows,
        Tail tail,
        List<Query> subqueries)
        implements SetOperand {

    public record Item(Span span, Span expression, @Nullable String alias) {}

    /** A block with nothing but a table, as the scope of an insert's other clauses. */
    public static Select over(From.Named table) {
        Span none = new Span(0, 0);
        return withoutItems(table.span(), none, table.span(), table, none, Tail.none(0), List.of());
    }

    static Select withoutItems(
            Span span, Span body, Span fromClause, From from, Span where, Tail tail, List<Query> subqueries) {
        Span none = new Span(0, 0);
        return new Select(
                span, none, false, false, List.of(), body, fromClause, from, where, none, none, none, tail, subqueries);
    }

    public Span itemList() {
        return new Span(head.to(), body.from());
    }
}
