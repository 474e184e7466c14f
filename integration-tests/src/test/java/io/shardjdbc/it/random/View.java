package io.shardjdbc.it.random;

import java.util.List;

/**
 * A random view.
 *
 * @param table the one whose rows it filters and passes on whole; null for a view of any other query
 * @param folded whether it may show any one of several strings that are equal
 */
record View(Relation relation, String create, Table table, boolean folded) {
    /** Some filter a table, and the others may read those. */
    static void addAll(Schema schema, Dice dice) {
        for (int i = 0; i < 2; i++) {
            Table table = dice.pick(schema.tables());
            Relation rows = Relation.of(table);
            String name = "filter" + i;
            Grammar g = new Grammar(schema, dice);
            Scope scope = Scope.top(0).with(List.of(rows.as(g.alias()))).plain();
            String query = "SELECT %s FROM %s WHERE id < 5 OR %s"
                    .formatted(table.columnNames(), scope.relations().get(0).sql(), g.conditions.any(scope));
            Relation view = new Relation(name, rows.columns(), rows.key(), rows.id());
            schema.views().add(new View(view, create(name, query), table, false));
        }
        for (int i = 0; i < 3; i++) {
            Grammar g = new Grammar(schema, dice);
            Relation query = g.queries.derived(new Scope(List.of(), List.of(), dice.below(2), false));
            String name = "query" + i;
            String head = dice.chance(30) ? name + " (" + Grammar.list(query.columns()) + ")" : name;
            String sql = query.sql().substring(1, query.sql().length() - 1);
            schema.views()
                    .add(new View(
                            Relation.of(name, query.columns()),
                            create(head, sql),
                            null,
                            g.step("", false).folded()));
        }
    }

    private static String create(String head, String query) {
        return "CREATE VIEW " + head + " AS " + query.replaceAll("\\?\\[([^\\]]*)]", "$1");
    }

    String name() {
        return relation.sql();
    }

    /** Its table under its own name, for a write through it. */
    Table asTable() {
        return new Table(name(), table.columns(), table.key(), table.primaryKey(), table.layout());
    }
}
