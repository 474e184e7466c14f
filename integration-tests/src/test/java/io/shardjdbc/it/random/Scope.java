package io.shardjdbc.it.random;

import java.util.List;

/**
 * What an expression may use.
 *
 * @param relations those of its own FROM
 * @param outer those of the query around it
 * @param depth how many more levels of subquery are allowed
 * @param binds false where the database must see that two copies of an expression are the same, as in GROUP BY
 */
record Scope(List<Relation> relations, List<Relation> outer, int depth, boolean binds) {

    static Scope top(int depth) {
        return new Scope(List.of(), List.of(), depth, true);
    }

    Scope with(List<Relation> from) {
        return new Scope(List.copyOf(from), outer, depth, binds);
    }

    /** For a subquery that may refer to this query's rows. */
    Scope correlated() {
        return new Scope(List.of(), relations, depth - 1, binds);
    }

    Scope uncorrelated() {
        return new Scope(List.of(), List.of(), depth - 1, binds);
    }

    /** For the arguments of aggregates, and for keys of groups and windows. */
    Scope plain() {
        return new Scope(relations, List.of(), 0, false);
    }

    /** The columns that can be compared. */
    List<Expr> columns() {
        return relations.stream()
                .flatMap(relation -> relation.columns().stream())
                .filter(column -> column.type() != Type.JSON && column.type() != Type.OPAQUE)
                .toList();
    }

    List<Expr> documents() {
        return relations.stream()
                .flatMap(relation -> relation.columns().stream())
                .filter(column -> column.type() == Type.JSON)
                .toList();
    }

    List<Expr> columns(Type type) {
        return columns().stream().filter(column -> column.type() == type).toList();
    }

    /** Columns that together differ from row to row; empty if there are none. */
    List<String> ids() {
        return relations.stream().anyMatch(relation -> relation.id() == null)
                ? List.of()
                : relations.stream().map(relation -> relation.id().sql()).toList();
    }
}
