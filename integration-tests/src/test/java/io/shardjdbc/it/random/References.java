package io.shardjdbc.it.random;

import java.util.ArrayList;
import java.util.List;

/** The join that an ORM writes: the rows with one shard key, and the rows whose ids they hold. */
final class References {
    private final Grammar g;

    References(Grammar grammar) {
        g = grammar;
    }

    Query query(Scope top) {
        Relation root = Relation.of(g.dice.pick(g.schema.tables())).as(g.alias());
        List<Relation> relations = new ArrayList<>(List.of(root));
        List<String> joins = g.dice.several("reference", 1, 2, () -> {
            Expr from = g.dice.pick(only(top, g.dice.pick(relations)).columns(Type.INT));
            Relation next = Relation.of(g.dice.pick(withUniqueIds())).as(g.alias());
            relations.add(next);
            return g.dice.pick(" JOIN ", " LEFT JOIN ") + next.sql() + " ON "
                    + next.id().sql() + " = " + from.sql() + filter(only(top, next));
        });
        Scope all = top.with(relations).plain();
        List<Expr> items = g.dice.several("item", 1, 4, () -> g.values.column(all));
        String where = " WHERE " + root.key().sql() + " = "
                + g.values.constant(root.key().type(), top) + filter(only(top, g.dice.pick(relations)));
        String order = g.dice.maybe(
                "order",
                50,
                () -> g.selects.orderByIds(only(top, root)) + g.dice.pick("", " LIMIT ?[2]", " LIMIT 2 OFFSET 1"));
        return new Query(
                "SELECT " + Grammar.list(items) + " FROM " + root.sql() + String.join("", joins) + where + order,
                List.of(),
                !order.isEmpty());
    }

    /** Those whose primary key is the id, if there are any. */
    private List<Table> withUniqueIds() {
        List<Table> keyed = g.schema.tables().stream()
                .filter(table -> table.primaryKey().equals("id"))
                .toList();
        return keyed.isEmpty() ? g.schema.tables() : keyed;
    }

    private String filter(Scope scope) {
        return g.dice.maybe("filter", 30, () -> " AND " + g.conditions.any(scope));
    }

    private static Scope only(Scope top, Relation relation) {
        return top.with(List.of(relation)).plain();
    }
}
