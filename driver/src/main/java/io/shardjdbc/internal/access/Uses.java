package io.shardjdbc.internal.access;

import io.shardjdbc.internal.config.Operation;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.SetOperand;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists what a statement does to each table that it names, at any depth. */
final class Uses {
    private final Tokens tokens;
    private final List<Use> found = new ArrayList<>();

    record Use(Operation operation, From.Named table) {}

    private Uses(Tokens tokens) {
        this.tokens = tokens;
    }

    static List<Use> of(Outline statement, Tokens tokens) {
        Uses uses = new Uses(tokens);
        if (statement instanceof Query query) {
            uses.query(query, Set.of());
        } else if (statement instanceof Insert insert) {
            uses.insert(insert, uses.with(insert.with(), Set.of()));
        } else if (statement instanceof Change change) {
            uses.change(change, uses.with(change.with(), Set.of()));
        }
        return uses.found;
    }

    /** Returns the names that now stand for common table expressions. Each is seen by those after it. */
    private Set<String> with(Outline.With with, Set<String> outer) {
        Set<String> scope = new HashSet<>(outer);
        for (Outline.Cte table : with.tables()) {
            if (with.recursive()) {
                scope.add(table.name());
            }
            query(table.query(), scope);
            scope.add(table.name());
        }
        return scope;
    }

    private void query(Query query, Set<String> outer) {
        Set<String> scope = with(query.with(), outer);
        for (SetOperand term : query.terms()) {
            if (term instanceof Query nested) {
                query(nested, scope);
            } else if (term instanceof Select select) {
                tables(select, scope).forEach(table -> found.add(new Use(Operation.SELECT, table)));
            }
        }
        query.subqueries().forEach(subquery -> query(subquery, scope));
    }

    /** Returns the tables of a block's own FROM clause, having dealt with all that is nested in it. */
    private List<From.Named> tables(Select select, Set<String> scope) {
        select.subqueries().forEach(subquery -> query(subquery, scope));
        List<From.Named> tables = new ArrayList<>();
        collect(select.from(), scope, tables);
        return tables;
    }

    private void collect(@Nullable From from, Set<String> scope, List<From.Named> tables) {
        if (from instanceof From.Join join) {
            collect(join.left(), scope, tables);
            collect(join.right(), scope, tables);
        } else if (from instanceof From.Derived derived) {
            query(derived.query(), scope);
        } else if (from instanceof From.Named named && !(named.qualifier().isEmpty() && scope.contains(named.name()))) {
            tables.add(named);
        }
    }

    private void insert(Insert insert, Set<String> scope) {
        found.add(new Use(Operation.INSERT, insert.target()));
        if (!insert.assignments().isEmpty() || tokens.is(insert.verb().from(), "MERGE")) {
            found.add(new Use(Operation.UPDATE, insert.target()));
        }
        if (!insert.returning().isEmpty()) {
            found.add(new Use(Operation.SELECT, insert.target()));
        }
        Query source = insert.source();
        if (source != null) {
            query(source, scope);
        }
        insert.subqueries().forEach(subquery -> query(subquery, scope));
    }

    private void change(Change change, Set<String> scope) {
        tables(change.rows(), scope).stream()
                .filter(table -> !isTarget(change, table) || !change.returning().isEmpty())
                .forEach(table -> found.add(new Use(Operation.SELECT, table)));
        // What is written is a real table, even if a common table expression has its name.
        List<From.Named> all = new ArrayList<>();
        new Uses(tokens).collect(change.rows().from(), Set.of(), all);
        List<Operation> writes = switch (change.verb()) {
            case UPDATE -> List.of(Operation.UPDATE);
            case DELETE -> List.of(Operation.DELETE);
            case MERGE ->
                List.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE).stream()
                        .filter(write -> tokens.find(tokens.all(), "THEN", write.name()) >= 0)
                        .toList();
        };
        for (From.Named table : all) {
            if (isTarget(change, table)) {
                writes.forEach(write -> found.add(new Use(write, table)));
            } else if (mayBeTarget(change)) {
                found.add(new Use(Operation.UPDATE, table));
            }
        }
    }

    private boolean isTarget(Change change, From.Named table) {
        if (!change.targets().isEmpty()) {
            return change.targets().stream().anyMatch(target -> target.name().equalsIgnoreCase(table.visibleName()));
        }
        return change.rows().from() instanceof From.Named
                || change.assignments().stream()
                        .map(this::qualifier)
                        .anyMatch(names ->
                                !names.isEmpty() && names.get(names.size() - 1).equalsIgnoreCase(table.visibleName()));
    }

    /** In MySQL's UPDATE of several tables, a bare column could be that of any of them. */
    private boolean mayBeTarget(Change change) {
        return change.targets().isEmpty()
                && change.assignments().stream().map(this::qualifier).anyMatch(List::isEmpty);
    }

    private List<String> qualifier(Assignment assignment) {
        return Expressions.qualifier(tokens, assignment.column());
    }
}
