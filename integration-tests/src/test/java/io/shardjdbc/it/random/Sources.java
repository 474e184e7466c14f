package io.shardjdbc.it.random;

import static io.shardjdbc.it.random.Dice.option;

import java.util.ArrayList;
import java.util.List;

/** FROM clauses. */
final class Sources {
    /** A FROM clause without its keyword, and the scope that it opens. */
    record From(String sql, Scope scope) {}

    private final Grammar g;

    Sources(Grammar grammar) {
        g = grammar;
    }

    From any(Scope around) {
        return g.dice.part("from", () -> {
            List<Relation> relations = new ArrayList<>(List.of(relation(around)));
            StringBuilder sql = new StringBuilder(relations.get(0).sql());
            // Few joins in a subquery, which may run once for each row.
            int joins =
                    g.dice.pick(around.outer().isEmpty() ? List.of(0, 0, 0, 0, 1, 1, 1, 2) : List.of(0, 0, 0, 0, 1));
            for (int i = 1; i <= joins; i++) {
                boolean last = i == joins;
                sql.append(g.dice.oneOf(
                        "join",
                        option(12, () -> join(around, relations)),
                        option(last, 1, () -> ", " + add(relations, named()).sql()),
                        option(joins == 1, 1, () -> nestedJoin(relations)),
                        option(joins == 1 && relations.get(0).id() != null, 1, () -> joinUsing(relations))));
            }
            // With a second table or a subquery, a bare name might mean another column.
            if (joins == 0 && around.depth() <= 0 && relations.get(0).id() != null && g.dice.chance(50)) {
                relations.set(0, relations.get(0).unqualified());
            }
            return new From(sql.toString(), around.with(relations));
        });
    }

    /** A table or a CTE: under a new alias, under its own name, or under the name of another table. */
    Relation named() {
        return g.dice.part("named", () -> {
            // The first two tables are co-located, and CTEs come last.
            Relation relation = g.dice.chance(45)
                    ? g.dice.pick(g.named)
                    : g.dice.pick(List.of(g.named.get(0), g.named.get(1), g.named.get(g.named.size() - 1)));
            return relation.as(g.dice.oneOf(
                    "alias",
                    option(8, g::alias),
                    option(3, () -> g.alias(relation.sql())),
                    option(1, () -> g.alias(g.anyName()))));
        });
    }

    private Relation relation(Scope around) {
        return g.dice.oneOf(
                "relation",
                option(7, this::named),
                option(g.hasViews(), 1, () -> g.anyView().as(g.alias())),
                option(
                        around.depth() > 0,
                        1,
                        () -> g.queries.derived(around.uncorrelated()).as(g.alias())));
    }

    private String nestedJoin(List<Relation> relations) {
        Relation first = relations.get(0);
        Relation second = add(relations, named());
        Relation third = add(relations, named());
        return "%s(%s%s%s ON %s) ON %s"
                .formatted(
                        g.dice.pick(" JOIN ", " LEFT JOIN "),
                        second.sql(),
                        g.dice.pick(" JOIN ", " LEFT JOIN "),
                        third.sql(),
                        g.conditions.tie(third, second),
                        g.conditions.tie(g.dice.pick(List.of(second, third)), first));
    }

    private String joinUsing(List<Relation> relations) {
        Relation next = add(relations, named());
        String kind = g.dice.pick(" JOIN ", " LEFT JOIN ", " RIGHT JOIN ");
        if (next.id() == null) {
            return " CROSS JOIN " + next.sql();
        }
        boolean sameKeys = next.columns().get(1).type() == Type.INT
                && relations.get(0).columns().get(1).type() == Type.INT;
        return kind + next.sql() + " USING (" + g.dice.pick("id", "a", sameKeys ? "k" : "id", "id, a") + ")";
    }

    private static Relation add(List<Relation> relations, Relation relation) {
        relations.add(relation);
        return relation;
    }

    private String join(Scope around, List<Relation> relations) {
        if (g.dice.chance(5) && g.postgres && around.depth() > 0) {
            Relation lateral =
                    g.queries.derived(around.with(relations).correlated()).as(g.alias());
            relations.add(lateral);
            return g.dice.pick(" JOIN", " LEFT JOIN") + " LATERAL " + lateral.sql() + " ON TRUE";
        }
        Relation earlier = g.dice.pick(relations);
        Relation next = relation(around);
        relations.add(next);
        Scope scope =
                new Scope(List.copyOf(relations), List.of(), g.dice.chance(10) ? around.depth() : 0, around.binds());
        String kind = g.dice.oneOf(
                "kind",
                option(8, () -> " JOIN "),
                option(5, () -> " LEFT JOIN "),
                option(2, () -> " RIGHT JOIN "),
                option(g.postgres, 1, () -> " FULL JOIN "),
                option(1, () -> " CROSS JOIN "));
        if (kind.contains("CROSS")) {
            return kind + next.sql();
        }
        String on = g.dice.oneOf(
                "on",
                option(8, () -> g.conditions.tie(next, earlier)),
                option(4, () -> g.conditions.tie(next, earlier) + " AND " + g.conditions.any(scope)),
                option(
                        !kind.contains("FULL"),
                        1,
                        () -> g.conditions.tie(next, earlier) + " OR " + g.conditions.any(scope)));
        return kind + next.sql() + " ON " + on;
    }
}
