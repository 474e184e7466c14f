package io.shardjdbc.it.random;

import static io.shardjdbc.it.random.Dice.option;

import io.shardjdbc.it.differential.Step;
import io.shardjdbc.it.random.Table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes to one table. Each can break at most one kind of constraint, so that the error does not depend on order. */
final class Writes {
    private final Grammar g;
    private final Table stored;
    private final Table table;
    private final Relation target;
    private final Scope scope;

    /** @param view the one to write through, or null */
    Writes(Grammar grammar, Table stored, View view) {
        g = grammar;
        g.hide(stored, view != null);
        this.stored = stored;
        table = view == null ? stored : view.asTable();
        target = Relation.of(table).as(g.alias(table.name()));
        scope = Scope.top(g.dice.pick(List.of(0, 1, 1))).with(List.of(target));
    }

    Step any() {
        return g.dice.oneOf(
                "write",
                option(4, this::delete),
                option(7, this::update),
                option(5, this::insert),
                option(2, this::insertSelect),
                option(!g.h2, 2, this::joinedUpdate),
                option(!g.h2, 1, this::joinedDelete));
    }

    private Step delete() {
        String limit = limit();
        // A softly deleted row differs from a live one, so the driver refuses to return all of it.
        String returning = returning(!g.h2 && !g.mySql && !table.deletesSoftly());
        String where = g.conditions.where(scope, 85);
        // With a subquery on its own table, MariaDB collects the rows first and returns them in the order of storage.
        boolean ordered = !limit.isEmpty() && !(where + limit).contains("SELECT");
        return g.step("DELETE FROM " + table.name() + where + limit + returning, ordered);
    }

    private Step update() {
        List<String> assignments = g.dice.several("assigned", 1, 2, () -> g.dice.pick(table.columns())).stream()
                .distinct()
                .map(column -> column.name() + " = " + newValue(column, scope))
                .toList();
        return g.step(
                "UPDATE " + table.name() + " SET " + String.join(", ", assignments) + g.conditions.where(scope, 85)
                        + limit() + returning(g.postgres),
                false);
    }

    /** Joined by the other table's id, so that each row has at most one source for its new value. */
    private Step joinedUpdate() {
        Relation other = otherTable();
        Scope both = scope.with(List.of(target, other));
        Column column = g.dice.pick(table.columns());
        String on =
                other.id().sql() + " = " + g.dice.pick(scope.columns(Type.INT)).sql();
        String value = newValue(column, both.plain());
        String filter = g.dice.maybe("filter", 60, () -> " AND " + g.conditions.any(both.plain()));
        return g.step(
                g.mySqlFamily
                        ? "UPDATE %s JOIN %s ON %s%s SET %1$s.%s = %s"
                                .formatted(table.name(), other.sql(), on, filter, column.name(), value)
                        : "UPDATE %s SET %s = %s FROM %s WHERE %s%s"
                                .formatted(table.name(), column.name(), value, other.sql(), on, filter),
                false);
    }

    private Step joinedDelete() {
        Relation other = otherTable();
        String on = g.conditions.tie(target, other)
                + g.dice.maybe(
                        "filter",
                        60,
                        () -> " AND "
                                + g.conditions.any(
                                        scope.with(List.of(target, other)).plain()));
        return g.step(
                g.mySqlFamily
                        ? "DELETE %s FROM %1$s JOIN %s ON %s".formatted(table.name(), other.sql(), on)
                        : "DELETE FROM %s USING %s WHERE %s".formatted(table.name(), other.sql(), on),
                false);
    }

    private Step insert() {
        List<Column> columns = insertedColumns();
        List<String> rows = new ArrayList<>();
        int firstId = g.dice.pick(List.of(20, 20, 3, 13));
        if (g.postgres && g.dice.chance(10)) {
            rows.add("(" + each(columns, column -> insertedSet(column, firstId + 5)) + ")");
        } else {
            g.dice.several("row", 1, 4, () -> {
                int id = firstId + rows.size();
                return rows.add("(" + each(columns, column -> insertedValue(column, id)) + ")");
            });
        }
        String into =
                " INTO %s (%s) VALUES %s".formatted(table.name(), each(columns, Column::name), String.join(", ", rows));
        boolean keyed = !table.primaryKey().isEmpty();
        String sql = g.dice.oneOf(
                "conflict",
                option(6, () -> "INSERT" + into),
                option(g.mySqlFamily, 2, () -> g.dice.pick("INSERT IGNORE", "REPLACE") + into),
                // With two unique keys a row can conflict with two others, and either may be updated.
                option(
                        g.mySqlFamily && table.columns().stream().noneMatch(Column::unique),
                        2,
                        () -> "INSERT" + into + " ON DUPLICATE KEY UPDATE "
                                + g.dice.pick("a = a + ?[1]", "a = VALUES(a)", "k = VALUES(k)")),
                option(g.postgres, 1, () -> "INSERT" + into + " ON CONFLICT DO NOTHING"),
                option(
                        g.postgres && keyed,
                        2,
                        () -> "INSERT" + into + " ON CONFLICT (" + table.primaryKey() + ") DO UPDATE SET "
                                + g.dice.pick(
                                        "a = " + table.name() + ".a + ?[1]", "a = EXCLUDED.a", "k = EXCLUDED.k")));
        return g.step(sql + returning(!g.h2 && !g.mySql), true);
    }

    private Step insertSelect() {
        Relation source = g.sources.named();
        Scope from = scope.with(List.of(source));
        List<Column> columns = insertedColumns();
        String values = each(
                columns,
                column -> column.equals(table.id()) || column.unique()
                        ? source.id().sql() + " + " + g.dice.pick("100", "100", "10")
                        : newValue(column, from));
        String where = g.conditions.where(from, 70);
        String order = g.dice.maybe("limit", 20, () -> g.selects.orderByIds(from) + " LIMIT 3");
        if (order.isEmpty() && !columns.contains(table.id())) {
            // Rows get their ids in the order in which they come.
            order = " ORDER BY " + source.id().sql();
        }
        return g.step(
                "INSERT INTO %s (%s) SELECT %s FROM %s%s%s"
                        .formatted(table.name(), each(columns, Column::name), values, source.sql(), where, order),
                false);
    }

    private List<Column> insertedColumns() {
        return g.dice.part(
                "columns",
                () -> table.columns().stream()
                        .filter(column -> (!column.nullable() && !column.hasDefault()) || g.dice.chance(70))
                        .toList());
    }

    private String insertedValue(Column column, int id) {
        if (column.equals(table.id()) || column.unique()) {
            return g.dice.chance(15) ? (id - 1) + " + 1" : "?[" + id + "]";
        }
        Type type = column.type();
        return g.dice.oneOf(
                "inserted",
                option(12, () -> g.values.constant(type, scope)),
                option(column.nullable(), 2, () -> "NULL"),
                option(column.hasDefault(), 2, () -> "DEFAULT"),
                option(type.bindable(), 1, () -> "COALESCE(NULL, " + g.values.literal(type) + ")"));
    }

    /** Set-returning functions, which together make one row of VALUES three. */
    private String insertedSet(Column column, int firstId) {
        if (column.equals(table.id()) || column.unique()) {
            return "generate_series(%d, %d)".formatted(firstId, firstId + 2);
        }
        Type type = column.type();
        return type.bindable() && g.dice.chance(60)
                ? "unnest(ARRAY[%s])"
                        .formatted(String.join(", ", g.dice.several("member", 3, 3, () -> g.values.literal(type))))
                : g.values.literal(type);
    }

    private String newValue(Column column, Scope from) {
        Type type = column.type();
        if (column.equals(table.id()) || column.unique()) {
            // Far enough for no row to meet another's old value on the way.
            String old = table.name() + "." + column.name();
            return column.equals(table.id()) && g.dice.chance(20)
                    ? "CASE WHEN %1$s = 2 THEN 0 ELSE %1$s END".formatted(old)
                    : old + g.dice.pick(" + 101", "", " + 50");
        }
        return g.dice.oneOf(
                "assigned value",
                option(3, () -> g.values.constant(type, from)),
                option(column.nullable(), 1, () -> "NULL"),
                option(column.nullable(), 4, () -> g.values.of(type, from)),
                option(
                        !column.nullable(),
                        4,
                        () -> "COALESCE(%s, %s)".formatted(g.values.of(type, from), g.values.literal(type))));
    }

    /** A joined write that reads its own table sees some rows changed and some not, on MariaDB. */
    private Relation otherTable() {
        return Relation.of(g.dice.pick(g.schema.tables().stream()
                        .filter(other -> !other.equals(stored))
                        .toList()))
                .as(g.alias());
    }

    private String limit() {
        return g.mySqlFamily
                ? g.dice.maybe(
                        "limit", 25, () -> g.selects.orderByIds(scope) + " LIMIT ?[" + (1 + g.dice.below(4)) + "]")
                : "";
    }

    private String returning(boolean possible) {
        return possible
                ? g.dice.maybe("returning", 20, () -> " RETURNING " + g.dice.pick("id", "*", "k, a + 1 AS b"))
                : "";
    }

    private static String each(List<Column> columns, Function<Column, String> text) {
        return columns.stream().map(text).collect(Collectors.joining(", "));
    }
}
