package io.shardjdbc.it.random;

import static io.shardjdbc.it.random.Dice.option;

import io.shardjdbc.it.random.Sources.From;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Single SELECTs. */
final class Selects {
    /** Where a SELECT stands, which decides what it may have. */
    enum Place {
        /** The whole statement: any labels, any order. */
        TOP,
        /** A derived table or a CTE: labelled columns, of which the first can be compared. */
        DERIVED,
        /** A subquery or a branch of a set operation: columns of given types, and no LIMIT. */
        OPERAND
    }

    private final Grammar g;

    Selects(Grammar grammar) {
        g = grammar;
    }

    /** {@code types} is empty except for an operand. */
    Query any(Place place, List<Type> types, Scope around) {
        return g.dice.part("select", () -> {
            From from = g.sources.any(around);
            String body = " FROM " + from.sql() + g.conditions.where(from.scope(), 60);
            return g.dice.oneOf(
                    "shape",
                    option(10, () -> rows(place, types, from.scope(), body)),
                    option(2, () -> distinct(place, types, from.scope(), body)),
                    option(6, () -> groups(place, types, from.scope(), body)),
                    option(place == Place.TOP, 2, () -> star(from.scope(), body)),
                    option(
                            g.postgres
                                    && place != Place.OPERAND
                                    && !from.scope().ids().isEmpty(),
                            1,
                            () -> firstOfEach(from.scope(), body)),
                    option(g.postgres && place != Place.OPERAND, 1, () -> expanded(place, from.scope(), body)));
        });
    }

    /** An ORDER BY that leaves ties only between equal rows, perhaps with a LIMIT. */
    String totalOrder(List<String> first, List<Expr> outputs, boolean labelled) {
        g.picksAmongEqual(outputs);
        List<String> keys = new ArrayList<>(first);
        int start = g.dice.below(outputs.size());
        for (int i = 0; i < outputs.size(); i++) {
            int index = (start + i) % outputs.size();
            keys.add((labelled && g.dice.chance(50) ? Query.label(index) : String.valueOf(index + 1)) + direction());
        }
        return " ORDER BY " + String.join(", ", keys) + limit();
    }

    /** An ORDER BY of any values and then the ids, which the scope must have. */
    String orderByIds(Scope scope) {
        List<String> keys = new ArrayList<>(sortKeys(() -> g.values.any(scope.plain())));
        scope.ids().forEach(id -> keys.add(id + direction()));
        return " ORDER BY " + String.join(", ", keys);
    }

    private Query rows(Place place, List<Type> types, Scope scope, String body) {
        List<Expr> items = place == Place.OPERAND
                ? types.stream()
                        .map(type -> new Expr(g.values.of(type, scope), type))
                        .toList()
                : items(
                        scope,
                        () -> g.dice.oneOf(
                                "output",
                                option(14, () -> g.values.any(scope)),
                                option(1, () -> g.aggregates.window(scope)),
                                option(!g.h2, 1, () -> shown(g.values.document(scope))),
                                option(
                                        scope.depth() > 0,
                                        1,
                                        () -> new Expr(g.queries.scalar(Type.INT, scope), Type.INT))));
        return query(
                place,
                "SELECT ",
                items,
                body,
                labelled -> !scope.ids().isEmpty() && !g.dice.chance(30)
                        ? orderByIds(scope) + limit()
                        : totalOrder(sortKeys(() -> g.values.any(scope.plain())), items, labelled));
    }

    /** As text, which can be sorted. */
    private Expr shown(Expr document) {
        return new Expr("CAST(%s AS %s)".formatted(document.sql(), g.postgres ? "TEXT" : "CHAR"), Type.OPAQUE);
    }

    /** Set-returning functions make none, one or several rows of each. */
    private Query expanded(Place place, Scope scope, String body) {
        List<Expr> items = items(scope, () -> {
            List<Expr> arrays = scope.columns(Type.ARRAY);
            return new Expr(
                    !arrays.isEmpty() && g.dice.chance(50)
                            ? "unnest(%s)".formatted(g.dice.pick(arrays).sql())
                            : "generate_series(1, MOD(%s, 4))".formatted(g.values.of(Type.INT, scope.plain())),
                    Type.INT);
        });
        return query(place, "SELECT ", items, body, labelled -> totalOrder(List.of(), items, labelled));
    }

    private Query distinct(Place place, List<Type> types, Scope scope, String body) {
        List<Expr> items = place == Place.OPERAND
                ? types.stream()
                        .map(type -> new Expr(g.values.of(type, scope), type))
                        .toList()
                : items(scope, () -> g.values.any(scope)).stream()
                        .map(this::groupable)
                        .toList();
        g.picksAmongEqual(items);
        return query(place, "SELECT DISTINCT ", items, body, labelled -> totalOrder(List.of(), items, labelled));
    }

    private Query groups(Place place, List<Type> types, Scope scope, String body) {
        boolean rollup = g.dice.chance(10) && !g.h2 && place == Place.TOP;
        List<Expr> keys =
                g
                        .dice
                        .several("key", 0, 2, () -> rollup ? g.values.column(scope) : g.values.any(scope.plain()))
                        .stream()
                        .map(this::groupable)
                        .distinct()
                        .toList();
        g.picksAmongEqual(keys);
        List<Expr> items = new ArrayList<>();
        if (place == Place.OPERAND) {
            types.forEach(type ->
                    items.add(new Expr(g.dice.part("operand", () -> g.aggregates.of(type, scope)), type)));
        } else {
            keys.stream().filter(key -> !g.dice.chance(15)).forEach(items::add);
            if (place == Place.DERIVED && items.isEmpty()) {
                items.add(new Expr(g.aggregates.of(Type.INT, scope), Type.INT));
            }
            items.addAll(g.dice.several("item", items.isEmpty() ? 1 : 0, 3, () -> g.aggregates.any(scope)));
        }
        String list = Grammar.list(keys);
        String grouping = !rollup ? list : g.mySqlFamily ? list + " WITH ROLLUP" : "ROLLUP (" + list + ")";
        String grouped = body
                + (keys.isEmpty() ? "" : " GROUP BY " + grouping)
                + g.dice.maybe("having clause", 25, () -> " HAVING " + g.aggregates.having(scope));
        return query(
                place,
                "SELECT ",
                items,
                grouped,
                labelled -> rollup && g.mySqlFamily
                        ? ""
                        : totalOrder(sortKeys(() -> g.aggregates.any(scope)), items, labelled));
    }

    /** The type and value that MariaDB gives a grouped BIT depend on whether its plan has a temporary table. */
    private Expr groupable(Expr value) {
        return g.mySqlFamily && value.type() == Type.BIT
                ? new Expr("CAST(" + value.sql() + " AS SIGNED)", Type.INT)
                : value;
    }

    private Query star(Scope scope, String body) {
        String order = scope.ids().isEmpty() ? "" : g.dice.maybe("order", 60, () -> orderByIds(scope) + limit());
        Relation first = scope.relations().get(0);
        String columns = g.dice.pick("*", first.key().sql().replaceFirst("\\w+$", "*"));
        boolean oneTable = scope.relations().size() == 1 && first.id() != null && scope.depth() <= 0;
        String lock = oneTable ? g.dice.maybe("lock", 30, () -> " FOR UPDATE") : "";
        return new Query("SELECT " + columns + body + order + lock, List.of(), !order.isEmpty());
    }

    private Query firstOfEach(Scope scope, String body) {
        String key = g.values.column(scope).sql();
        String order = orderByIds(scope).replace(" ORDER BY ", " ORDER BY " + key + ", ");
        Query query = query(
                Place.DERIVED,
                "SELECT DISTINCT ON (" + key + ") ",
                items(scope, () -> g.values.any(scope)),
                body,
                labelled -> "");
        return new Query(query.sql() + order + limit(), query.types(), true);
    }

    /** A branch of a set operation that has a LIMIT of its own. */
    Query firstRows(List<Type> types, Scope around) {
        Query query = any(Place.OPERAND, types, around);
        return new Query("(" + query.sql() + totalOrder(List.of(), query.columns(), true) + ")", types, false);
    }

    private List<Expr> items(Scope scope, Supplier<Expr> more) {
        List<Expr> items = new ArrayList<>(List.of(g.values.any(scope)));
        items.addAll(g.dice.several("item", 0, 3, more));
        return items;
    }

    private Query query(Place place, String select, List<Expr> items, String body, Function<Boolean, String> orderBy) {
        // The label of a subquery is its text, where H2 shows physical names and MariaDB's driver the bound values.
        String list = Grammar.list(items);
        boolean needsLabels = list.contains("(SELECT") && (g.h2 || list.contains("?["));
        boolean labelled = g.dice.chance(50) || place != Place.TOP || needsLabels;
        List<String> outputs = IntStream.range(0, items.size())
                .mapToObj(i -> items.get(i).sql() + (labelled ? " AS " + Query.label(i) : ""))
                .toList();
        String order = place == Place.OPERAND
                ? ""
                : g.dice.maybe("order", place == Place.TOP ? 55 : 25, () -> orderBy.apply(labelled));
        return new Query(
                select + String.join(", ", outputs) + body + order,
                items.stream().map(Expr::type).toList(),
                !order.isEmpty());
    }

    private List<String> sortKeys(Supplier<Expr> key) {
        return g.dice.several("sort key", 0, 2, () -> key.get().sql() + direction());
    }

    private String direction() {
        return g.dice.oneOf(
                "direction",
                option(6, () -> ""),
                option(3, () -> " DESC"),
                option(!g.mySqlFamily, 1, () -> g.dice.pick(" NULLS FIRST", " NULLS LAST", " DESC NULLS LAST")));
    }

    private String limit() {
        return g.dice.oneOf(
                "limit",
                option(6, () -> ""),
                option(3, () -> " LIMIT ?[" + g.dice.pick("3", "1", "5", "0", "20") + "]"),
                option(2, () -> " LIMIT ?[" + (1 + g.dice.below(5)) + "] OFFSET ?[" + g.dice.below(6) + "]"),
                option(!g.mySql, 1, () -> " OFFSET " + g.dice.below(4) + " ROWS FETCH FIRST 3 ROWS ONLY"));
    }
}
