package io.shardjdbc.it.random;

import static io.shardjdbc.it.random.Dice.option;

import io.shardjdbc.it.random.Selects.Place;
import io.shardjdbc.it.random.Sources.From;
import java.util.List;

/** Whole queries: SELECTs combined by set operations and CTEs, and their use as subqueries. */
final class Queries {
    private final Grammar g;

    Queries(Grammar grammar) {
        g = grammar;
    }

    Query statement() {
        Scope top = Scope.top(g.dice.pick(List.of(0, 1, 1, 1, 2)));
        String with = g.dice.oneOf(
                "with", option(18, () -> ""), option(2, () -> commonTable(top)), option(1, this::recursiveTable));
        Query body = g.dice.oneOf(
                "query",
                option(9, () -> g.selects.any(Place.TOP, List.of(), top)),
                option(1, () -> orderedSetOperation(top)),
                option(with.isEmpty(), 1, () -> new References(g).query(top)));
        return new Query(with + body.sql(), body.types(), body.ordered());
    }

    Relation derived(Scope scope) {
        Query query = g.dice.oneOf(
                "query",
                option(5, () -> g.selects.any(Place.DERIVED, List.of(), scope)),
                // H2 pushes a join's condition into a union in spite of its LIMIT.
                option(1, () -> g.h2 ? setOperation(types(), scope, true) : orderedSetOperation(scope)));
        return Relation.of("(" + query.sql() + ")", query.columns());
    }

    /** In parentheses, for IN and EXISTS, inside which MariaDB takes no LIMIT. */
    String subquery(List<Type> types, Scope around) {
        Query query = g.dice.oneOf(
                "subquery",
                option(5, () -> g.selects.any(Place.OPERAND, types, around.uncorrelated())),
                option(5, () -> g.selects.any(Place.OPERAND, types, around.correlated())),
                option(1, () -> setOperation(types, around.uncorrelated(), !g.mySqlFamily)));
        return "(" + query.sql() + ")";
    }

    /** A subquery with at most one row. */
    String scalar(Type type, Scope around) {
        return g.dice.part("scalar", () -> {
            From from = g.sources.any(g.dice.chance(60) ? around.correlated() : around.uncorrelated());
            Scope scope = from.scope();
            String body = " FROM " + from.sql() + g.conditions.where(scope, 40);
            return g.dice.chance(25) && !scope.ids().isEmpty()
                    ? "(SELECT " + g.values.of(type, scope.plain()) + body + g.selects.orderByIds(scope) + " LIMIT 1)"
                    : "(SELECT " + g.aggregates.of(type, scope) + body + ")";
        });
    }

    private Query orderedSetOperation(Scope scope) {
        Query query = setOperation(types(), scope, true);
        String order = g.dice.maybe("order", 40, () -> g.selects.totalOrder(List.of(), query.columns(), true));
        return new Query(query.sql() + order, query.types(), !order.isEmpty());
    }

    private List<Type> types() {
        return g.dice.several("type", 1, 3, () -> g.dice.pick(Type.COMMON));
    }

    private Query setOperation(List<Type> types, Scope scope, boolean mayLimit) {
        Query first = g.selects.any(Place.OPERAND, types, scope);
        g.picksAmongEqual(first.columns());
        List<String> rest = g.dice.several("branch", 1, 2, () -> {
            String operator = g.dice.oneOf(
                    "operator",
                    option(6, () -> g.dice.pick(" UNION ALL ", " UNION ")),
                    option(4, () -> g.dice.pick(" INTERSECT ", " EXCEPT ")),
                    option(g.postgres, 1, () -> g.dice.pick(" INTERSECT ALL ", " EXCEPT ALL ")));
            boolean limited = g.dice.chance(20) && mayLimit;
            return operator
                    + (limited ? g.selects.firstRows(types, scope) : g.selects.any(Place.OPERAND, types, scope)).sql();
        });
        return new Query(first.sql() + String.join("", rest), types, false);
    }

    private String commonTable(Scope top) {
        // H2 loses the values of parameters inside a CTE.
        Relation query = derived(new Scope(List.of(), List.of(), top.depth() - 1, !g.h2));
        // H2 prefers a table to a CTE of the same name.
        String name = g.dice.chance(25) && !g.h2 ? g.anyName() : "w";
        g.named.removeIf(relation -> relation.sql().equals(name));
        g.named.add(Relation.of(name, query.columns()));
        return "WITH " + name + " AS " + query.sql() + " ";
    }

    private String recursiveTable() {
        Relation start = g.sources.named();
        Relation next = g.sources.named();
        Scope startScope = Scope.top(0).with(List.of(start)).plain();
        String where = g.conditions.where(startScope, 70);
        String link = g.dice.pick("w.v1 + 1", "w.v1 * 2");
        String sql = ("WITH RECURSIVE w (v1, v2) AS (SELECT %s, 0 FROM %s%s"
                        + " UNION ALL SELECT %s, w.v2 + 1 FROM w JOIN %s ON %s = %s WHERE w.v2 < 2) ")
                .formatted(
                        start.id().sql(),
                        start.sql(),
                        where,
                        next.id().sql(),
                        next.sql(),
                        next.id().sql(),
                        link);
        g.named.add(Relation.of("w", List.of(new Expr("v1", Type.INT), new Expr("v2", Type.INT))));
        return sql;
    }
}
