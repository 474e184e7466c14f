package io.shardjdbc.it.random;

import static io.shardjdbc.it.random.Dice.option;

import java.util.List;

/** Scalar expressions. Functions of text keep equal strings equal under a collation that ignores case and accents. */
final class Values {
    private static final int NESTING = 2;

    private final Grammar g;

    Values(Grammar grammar) {
        g = grammar;
    }

    /** An expression that uses a column, since a constant means something else in ORDER BY and GROUP BY. */
    Expr any(Scope scope) {
        return g.dice.part("any value", () -> {
            if (!scope.documents().isEmpty() && !g.h2 && g.dice.chance(15)) {
                return new Expr(member(g.dice.pick(scope.documents())), Type.LONG_TEXT);
            }
            Expr column = column(scope);
            if (column.type() == Type.TEXT && g.dice.chance(5)) {
                return new Expr("CONCAT(TRIM(%s), REPEAT('z', 600))".formatted(column.sql()), Type.LONG_TEXT);
            }
            return g.dice.chance(25) ? new Expr(around(column, scope, NESTING), column.type()) : column;
        });
    }

    /** A JSON object of a column and a condition. */
    Expr document(Scope scope) {
        String function = g.postgres ? "json_build_object" : "JSON_OBJECT";
        List<Expr> columns =
                g.dice.chance(50) && !scope.documents().isEmpty() ? scope.documents() : List.of(column(scope));
        return new Expr(
                "%s('v', %s, 'c', %s)"
                        .formatted(function, g.dice.pick(columns).sql(), g.conditions.simple(scope.plain())),
                Type.JSON);
    }

    /** Text from inside a document, whose length the server cannot know beforehand. */
    private String member(Expr document) {
        String form = g.postgres
                ? "(%s ->> 'a')"
                : g.dice.pick("JSON_VALUE(%s, '$.a')", "JSON_UNQUOTE(JSON_EXTRACT(%s, '$.a'))");
        return form.replace("%s", document.sql());
    }

    /** Often a column that places rows. */
    Expr column(Scope scope) {
        return g.dice.part(
                "column",
                () -> g.dice.chance(25) ? g.dice.pick(scope.relations()).key() : g.dice.pick(scope.columns()));
    }

    String of(Type type, Scope scope) {
        return of(type, scope, NESTING);
    }

    String literal(Type type) {
        return g.dice.part("literal", () -> g.dice.pick(type.literals(g.schema.engine())));
    }

    /** A literal that may be bound. */
    String constant(Type type, Scope scope) {
        return scope.binds() && type.bindable() ? "?[" + literal(type) + "]" : literal(type);
    }

    private String of(Type type, Scope scope, int nesting) {
        List<Expr> columns = scope.columns(type);
        boolean usable = !columns.isEmpty();
        return g.dice.oneOf(
                "value",
                option(10, () -> usable ? g.dice.pick(columns).sql() : literal(type)),
                option(type.bindable(), 2, () -> literal(type)),
                option(usable && nesting > 0, 4, () -> around(g.dice.pick(columns), scope, nesting - 1)),
                option(
                        type == Type.INT && !scope.columns(Type.TEXT).isEmpty(),
                        1,
                        () -> "CHAR_LENGTH(TRIM(%s))"
                                .formatted(g.dice.pick(scope.columns(Type.TEXT)).sql())),
                option(
                        type == Type.INT && !scope.columns(Type.DATE).isEmpty(),
                        1,
                        () -> (g.mySqlFamily ? "EXTRACT(MONTH FROM %s)" : "CAST(EXTRACT(MONTH FROM %s) AS INT)")
                                .replace(
                                        "%s",
                                        g.dice.pick(scope.columns(Type.DATE)).sql())),
                option(scope.depth() > 0 && type.bindable(), 1, () -> g.queries.scalar(type, scope)));
    }

    private String around(Expr column, Scope scope, int nesting) {
        Type type = column.type();
        String sql = column.sql();
        boolean number = type == Type.INT || type == Type.DECIMAL || type == Type.DOUBLE;
        if (type == Type.LONG_TEXT) {
            return g.dice.pick("CONCAT(%s, '.')", "REPLACE(%s, 'x', 'yy')", "COALESCE(%s, 'none')")
                    .replace("%s", sql);
        }
        if (type == Type.FRACTION) {
            return g.dice.pick("(-%s)", "COALESCE(%s, -0.5)").replace("%s", sql);
        }
        if (!type.bindable()) {
            return sql;
        }
        return g.dice.oneOf(
                "operation",
                option(3, () -> "COALESCE(%s, %s)".formatted(sql, of(type, scope, nesting))),
                option(1, () -> "NULLIF(%s, %s)".formatted(sql, literal(type))),
                option(
                        2,
                        () -> "CASE WHEN %s THEN %s ELSE %s END"
                                .formatted(g.conditions.simple(scope), sql, of(type, scope, nesting))),
                option(number, 4, () -> "(%s %s %s)".formatted(sql, g.dice.pick("+", "-"), of(type, scope, nesting))),
                option(number, 1, () -> "(%s * %d)".formatted(sql, 2 + g.dice.below(2))),
                option(number, 1, () -> "ABS(%s)".formatted(sql)),
                option(type == Type.INT, 2, () -> "MOD(%s, %d)".formatted(sql, 2 + g.dice.below(3))),
                option(
                        type == Type.TEXT,
                        5,
                        () -> g.dice.pick("UPPER(%s)", "LOWER(%s)", "LEFT(%s, 1)", "CONCAT('x', %s)")
                                .replace("%s", sql)));
    }
}
