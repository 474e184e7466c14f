package io.shardjdbc.it.random;

import static io.shardjdbc.it.random.Dice.option;

import java.util.ArrayList;
import java.util.List;

/** Aggregates and window functions. */
final class Aggregates {
    private final Grammar g;

    Aggregates(Grammar grammar) {
        g = grammar;
    }

    Expr any(Scope from) {
        Scope scope = from.plain();
        return g.dice.oneOf(
                "aggregate",
                option(5, () -> new Expr(count(scope), Type.INT)),
                option(4, () -> extreme(g.values.any(scope))),
                option(6, () -> result("%s(%s%s)".formatted(g.dice.pick("SUM", "AVG"), distinct(), number(scope)))),
                option(1, () -> result("SUM(%s) - COUNT(*)".formatted(number(scope)))),
                // H2 gives this zero a scale only once it has been stored, as a plan may or may not do.
                option(!g.h2, 1, () -> result("COALESCE(SUM(%s), 0)".formatted(number(scope)))),
                option(1, () -> result("AVG(%s) * 3".formatted(g.values.of(Type.INT, scope)))),
                option(1, () -> result("ROUND(STDDEV_POP(%s), 3)".formatted(g.values.of(Type.INT, scope)))),
                option(1, () -> result("BIT_OR(%s)".formatted(g.values.of(Type.INT, scope)))),
                option(!scope.ids().isEmpty(), 1, () -> concatenation(scope)));
    }

    /** An aggregate whose values are of this type. */
    String of(Type type, Scope from) {
        Scope scope = from.plain();
        return type == Type.INT && !g.dice.chance(50)
                ? count(scope)
                : extreme(new Expr(g.values.of(type, scope), type)).sql();
    }

    String having(Scope scope) {
        return g.dice.oneOf(
                "having",
                option(
                        3,
                        () -> of(Type.INT, scope) + " " + g.conditions.operator() + " "
                                + g.values.constant(Type.INT, scope)),
                option(1, () -> "AVG(%s) > 2".formatted(number(scope.plain()))),
                option(
                        scope.depth() > 0,
                        1,
                        () -> "COUNT(*) " + g.conditions.operator() + " "
                                + g.queries.scalar(Type.INT, scope.with(List.of()))));
    }

    Expr window(Scope from) {
        Scope scope = from.plain();
        String partition = g.dice.maybe(
                "partition", 60, () -> "PARTITION BY " + g.values.column(scope).sql() + " ");
        String order = "ORDER BY " + g.values.column(scope).sql() + g.dice.pick("", " DESC");
        List<String> total = new ArrayList<>(List.of(order));
        total.addAll(scope.ids());
        String tied = " OVER (" + partition + order + ")";
        String untied = " OVER (" + partition + String.join(", ", total);
        boolean ids = !scope.ids().isEmpty();
        return g.dice.oneOf(
                "window",
                option(2, () -> new Expr("COUNT(*) OVER (" + partition.strip() + ")", Type.INT)),
                option(2, () -> new Expr(g.dice.pick("RANK()", "DENSE_RANK()") + tied, Type.INT)),
                option(2, () -> result(g.dice.pick("SUM(", "AVG(") + number(scope) + ")" + tied)),
                option(ids, 2, () -> new Expr("ROW_NUMBER()" + untied + ")", Type.INT)),
                option(ids, 1, () -> new Expr("LAG(" + g.values.of(Type.INT, scope) + ")" + untied + ")", Type.INT)),
                option(ids, 1, () -> result("SUM(" + number(scope) + ")" + untied + " ROWS 1 PRECEDING)")));
    }

    private String count(Scope scope) {
        return g.dice.oneOf(
                "count",
                option(4, () -> "COUNT(*)"),
                option(4, () -> "COUNT(" + distinct() + g.values.any(scope).sql() + ")"),
                option(!g.mySqlFamily, 1, () -> "COUNT(*) FILTER (WHERE " + g.conditions.simple(scope) + ")"));
    }

    private Expr extreme(Expr argument) {
        if (!argument.type().hasMinAndMax(g.schema.engine())) {
            return new Expr("COUNT(" + argument.sql() + ")", Type.INT);
        }
        g.picksAmongEqual(List.of(argument));
        // On MariaDB the extreme of an ENUM is of another type than the column.
        Type type = argument.type().bindable() ? argument.type() : Type.OPAQUE;
        // There the type of an extreme of COALESCE, NULLIF or an ENUM depends on whether the plan has a temporary
        // table.
        String sql =
                g.mySqlFamily ? argument.sql().replaceFirst("^(?:COALESCE|NULLIF)\\(([^,]+),.*", "$1") : argument.sql();
        String extreme = g.dice.pick("MIN(", "MAX(") + sql + ")";
        return new Expr(g.mySqlFamily && argument.type() == Type.ENUM ? "CONCAT(" + extreme + ")" : extreme, type);
    }

    private Expr concatenation(Scope scope) {
        String value = g.values.of(Type.INT, scope);
        String order = String.join(", ", scope.ids());
        return new Expr(
                g.mySqlFamily
                        ? "GROUP_CONCAT(%s ORDER BY %s)".formatted(value, order)
                        : "STRING_AGG(CAST(%s AS VARCHAR), ',' ORDER BY %s)".formatted(value, order),
                Type.OPAQUE);
    }

    private String number(Scope scope) {
        List<Type> present = new ArrayList<>(List.of(Type.INT));
        for (Type type : List.of(Type.DECIMAL, Type.DOUBLE, Type.LONG, Type.WIDE_DECIMAL, Type.FRACTION)) {
            if (!scope.columns(type).isEmpty()) {
                present.add(type);
            }
        }
        return g.dice.part("number", () -> g.values.of(g.dice.pick(present), scope));
    }

    private String distinct() {
        return g.dice.maybe("distinct", 20, () -> "DISTINCT ");
    }

    private static Expr result(String sql) {
        return new Expr(sql, Type.OPAQUE);
    }
}
