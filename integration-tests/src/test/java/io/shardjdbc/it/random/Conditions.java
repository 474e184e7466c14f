package io.shardjdbc.it.random;

import static io.shardjdbc.it.random.Dice.option;

import java.util.List;

/** Conditions, leaning towards the forms that the driver routes by. */
final class Conditions {
    private static final int NESTING = 2;

    private final Grammar g;

    Conditions(Grammar grammar) {
        g = grammar;
    }

    String any(Scope scope) {
        return any(scope, NESTING);
    }

    /** A WHERE clause or nothing. In a subquery it mostly ties rows to those of the query around it. */
    String where(Scope scope, int percent) {
        String tie = scope.outer().isEmpty()
                ? ""
                : g.dice.maybe(
                        "correlation", 75, () -> tie(g.dice.pick(scope.relations()), g.dice.pick(scope.outer())));
        String filter = g.dice.maybe("filter", percent, () -> any(scope));
        String both = tie.isEmpty() || filter.isEmpty() ? tie + filter : tie + " AND " + filter;
        return both.isEmpty() ? "" : " WHERE " + both;
    }

    /** An equality between two relations. */
    String tie(Relation left, Relation right) {
        return g.dice.part("tie", () -> {
            Expr from = g.dice.chance(45) ? g.dice.pick(scopeOf(left).columns()) : left.key();
            List<Expr> matches = scopeOf(right).columns().stream()
                    .filter(column -> comparable(column.type(), from.type()))
                    .toList();
            if (matches.isEmpty()) {
                return firstInt(left) + " = " + firstInt(right);
            }
            Expr to = matches.contains(right.key()) && !g.dice.chance(30) ? right.key() : g.dice.pick(matches);
            return from.sql() + " = " + to.sql();
        });
    }

    /** One column against constants. */
    String simple(Scope scope) {
        Expr column = g.values.column(scope);
        String sql = column.sql();
        Type type = column.type();
        return g.dice.oneOf(
                "test",
                option(6, () -> sql + " = " + g.values.constant(type, scope)),
                option(6, () -> sql + " " + operator() + " " + g.values.constant(type, scope)),
                option(1, () -> g.values.constant(type, scope) + " " + operator() + " " + sql),
                option(2, () -> sql + " IS" + not() + " NULL"),
                option(4, () -> sql + not() + " IN (" + constants(type, scope) + ")"),
                option(
                        2,
                        () -> sql + not() + " BETWEEN " + g.values.constant(type, scope) + " AND "
                                + g.values.constant(type, scope)),
                option(1, () -> sql + (g.mySqlFamily ? " <=> " : " IS NOT DISTINCT FROM ") + g.values.literal(type)),
                option(type == Type.TEXT, 3, () -> sql + not() + " LIKE " + g.dice.pick("'a%'", "'%b%'", "'E%'")),
                option(
                        type == Type.INT,
                        2,
                        () -> sql + " " + operator() + " " + g.dice.pick("2.5", "3.0", "'2'", "1 + 2")),
                option(
                        type == Type.DATETIME,
                        2,
                        () -> sql + " " + operator() + " " + g.values.constant(Type.DATE, scope)),
                option(
                        type == Type.DATE,
                        2,
                        () -> sql + " " + operator() + " " + g.values.constant(Type.DATETIME, scope)));
    }

    String operator() {
        return g.dice.pick("=", "<", ">", "<=", ">=", "<>");
    }

    private String any(Scope scope, int nesting) {
        boolean subqueries = scope.depth() > 0;
        return g.dice.oneOf(
                "condition",
                option(12, () -> simple(scope)),
                option(nesting > 0, 4, () -> any(scope, nesting - 1) + " AND " + any(scope, nesting - 1)),
                option(nesting > 0, 4, () -> "(" + any(scope, nesting - 1) + " OR " + any(scope, nesting - 1) + ")"),
                option(nesting > 0, 1, () -> "NOT (" + any(scope, nesting - 1) + ")"),
                option(3, () -> comparison(scope)),
                option(1, () -> rows(scope)),
                option(
                        subqueries,
                        2,
                        () -> (not() + " EXISTS " + g.queries.subquery(List.of(Type.INT), scope)).strip()),
                option(subqueries, 4, () -> quantified(scope)));
    }

    private String comparison(Scope scope) {
        Expr left = g.values.any(scope);
        return left.sql() + " " + operator() + " " + g.values.of(left.type(), scope);
    }

    private String rows(Scope scope) {
        List<Expr> columns = g.dice.several("member", 2, 2, () -> bindableColumn(scope));
        // H2's answer to a row that names one column twice depends on the table's indexes.
        if (g.h2 && columns.get(0).equals(columns.get(1))) {
            return simple(scope);
        }
        List<String> rows = g.dice.several(
                "row",
                1,
                3,
                () -> "(%s, %s)"
                        .formatted(
                                g.values.constant(columns.get(0).type(), scope),
                                g.values.constant(columns.get(1).type(), scope)));
        return "(" + Grammar.list(columns) + ") IN (" + String.join(", ", rows) + ")";
    }

    private String quantified(Scope scope) {
        Expr column = bindableColumn(scope);
        String test = g.dice.oneOf(
                "quantifier",
                option(4, () -> not() + " IN "),
                option(1, () -> " " + operator() + g.dice.pick(" ANY ", " ALL ")));
        return column.sql() + test + g.queries.subquery(List.of(column.type()), scope);
    }

    private Expr bindableColumn(Scope scope) {
        Expr column = g.values.column(scope);
        return column.type().bindable() ? column : new Expr("1", Type.INT);
    }

    private String constants(Type type, Scope scope) {
        return String.join(
                ", ",
                g.dice.several("constant", 1, 4, () -> g.dice.chance(5) ? "NULL" : g.values.constant(type, scope)));
    }

    private String not() {
        return g.dice.maybe("not", 25, () -> " NOT");
    }

    private static boolean comparable(Type first, Type second) {
        List<Type> numbers = List.of(Type.INT, Type.LONG, Type.DECIMAL);
        return first == second || (numbers.contains(first) && numbers.contains(second));
    }

    private static String firstInt(Relation relation) {
        return scopeOf(relation).columns(Type.INT).stream()
                .map(Expr::sql)
                .findFirst()
                .orElse("1");
    }

    private static Scope scopeOf(Relation relation) {
        return Scope.top(0).with(List.of(relation));
    }
}
