package io.shardjdbc.it.random;

import io.shardjdbc.it.differential.Step;
import io.shardjdbc.testkit.Engine;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What the parts of one statement's generator share. They make only statements that have one right answer: a LIMIT
 * follows a total order, arithmetic is exact, and nothing depends on the order in which rows are visited.
 */
final class Grammar {
    final Schema schema;
    final Dice dice;
    final boolean mySqlFamily;
    final boolean mySql;
    final boolean postgres;
    final boolean h2;
    final Values values = new Values(this);
    final Conditions conditions = new Conditions(this);
    final Aggregates aggregates = new Aggregates(this);
    final Sources sources = new Sources(this);
    final Selects selects = new Selects(this);
    final Queries queries = new Queries(this);

    /** The tables, filtering views and CTEs that FROM may name. */
    final List<Relation> named = new ArrayList<>();

    private final List<View> views = new ArrayList<>();
    private final Set<String> aliases = new HashSet<>();
    private boolean folded;

    Grammar(Schema schema, Dice dice) {
        this.schema = schema;
        this.dice = dice;
        mySqlFamily = schema.engine().isMySqlFamily();
        mySql = schema.engine().isMySql();
        postgres = schema.engine() == Engine.POSTGRESQL;
        h2 = schema.engine() == Engine.H2;
        schema.tables().forEach(table -> named.add(Relation.of(table)));
        views.addAll(schema.views());
        views.stream().filter(view -> view.table() != null).forEach(view -> named.add(2, view.relation()));
    }

    /** MySQL has errors of its own for a write that meets its table again through a view, or the other way round. */
    void hide(Table written, boolean throughView) {
        if (mySqlFamily) {
            views.forEach(view -> named.remove(view.relation()));
            views.clear();
            named.removeIf(relation -> throughView && relation.sql().equals(written.name()));
        }
    }

    boolean hasViews() {
        return !views.isEmpty();
    }

    Relation anyView() {
        View view = dice.pick(views);
        folded |= view.folded();
        return view.relation();
    }

    /** The wanted alias if it is still free, or else a new one. */
    String alias(String wanted) {
        return aliases.add(wanted) ? wanted : alias();
    }

    /** The name of any table or CTE, without its schema. */
    String anyName() {
        return dice.pick(named).sql().replaceFirst(".*\\.", "");
    }

    String alias() {
        return alias("r" + aliases.size());
    }

    /** Notes that the database picks one of several values that it calls equal, which on MariaDB may differ in case. */
    void picksAmongEqual(List<Expr> values) {
        folded |= mySqlFamily
                && values.stream().anyMatch(value -> value.type() == Type.TEXT || value.type() == Type.LONG_TEXT);
    }

    Step step(String sql, boolean ordered) {
        return new Step(Spelling.vary(this, sql), ordered, folded);
    }

    static String list(List<Expr> expressions) {
        return String.join(", ", expressions.stream().map(Expr::sql).toList());
    }
}
