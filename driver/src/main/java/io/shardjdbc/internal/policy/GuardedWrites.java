package io.shardjdbc.internal.policy;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.policy.Guards;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Turns deletes into updates, and adds versions and guards to whatever updates a row. */
record GuardedWrites(Tokens tokens, Edits edits, boolean withDeleted) {
    void change(Change change, List<TableMention> uses) throws SQLException {
        List<TableMention> targets = uses.stream()
                .filter(use -> change.targets().stream().anyMatch(target -> use.isCalled(target.name())))
                .toList();
        switch (change.verb()) {
            case UPDATE -> update(change.assignments(), change.targets().isEmpty() ? uses : targets, change.ignore());
            case DELETE -> delete(change, targets);
            case MERGE -> {
                if (targets.stream().anyMatch(use -> use.policy() != null)) {
                    throw refusal("MERGE", targets.get(0), "Use INSERT, UPDATE and DELETE.");
                }
            }
        }
    }

    void insert(Insert insert, TableMention target) throws SQLException {
        Policy policy = target.policy();
        if (policy == null) {
            return;
        }
        int verb = insert.verb().from();
        boolean replaces = tokens.is(verb, "REPLACE") && (policy.version != null || policy.state != null);
        if (replaces || tokens.is(verb, "MERGE")) {
            throw refusal(tokens.text(verb), target, "Use INSERT with ON DUPLICATE KEY UPDATE or ON CONFLICT.");
        }
        List<Assignment> assignments = insert.assignments();
        if (assignments.isEmpty()) {
            return;
        }
        boolean ignore = insert.ignores(tokens);
        update(assignments, List.of(target), ignore);
        Column marker = policy.marker;
        if (marker != null && !withDeleted && !assigns(assignments, marker)) {
            if (ignore) {
                throw refusal("An upsert with IGNORE", target, "Leave out IGNORE.");
            }
            // Otherwise the new values would vanish into a row that nobody sees.
            String value = target.reference(marker);
            append(
                    assignments,
                    target.target(marker) + " = CASE WHEN " + policy.live(target.prefix()) + " THEN " + value + " ELSE "
                            + failure(Violation.DELETED, policy, value) + " END");
        }
    }

    private void update(List<Assignment> assignments, List<TableMention> targets, boolean ignore) throws SQLException {
        List<String> versions = new ArrayList<>();
        for (TableMention target : targets) {
            Policy policy = target.policy();
            List<Assignment> own = assignments.stream()
                    .filter(each -> target.has(each.column()))
                    .toList();
            if (policy == null || own.isEmpty()) {
                continue;
            }
            for (Assignment assignment : own) {
                if (policy.state != null && assigns(List.of(assignment), policy.state)) {
                    guardState(assignment.value(), target, policy, policy.state, ignore);
                }
            }
            if (policy.version != null && !assigns(own, policy.version)) {
                versions.add(nextVersion(target, policy.version));
            }
        }
        versions.forEach(version -> append(assignments, version));
    }

    private boolean assigns(List<Assignment> assignments, Column column) {
        return assignments.stream()
                .anyMatch(each ->
                        tokens.syntax().sameColumn(tokens.name(each.column().last()), column.name()));
    }

    private static String nextVersion(TableMention target, Column version) {
        return target.target(version) + " = COALESCE(" + target.reference(version) + ", 0) + 1";
    }

    private void append(List<Assignment> assignments, String assignment) {
        Assignment last = assignments.get(assignments.size() - 1);
        Span value = last.value();
        edits.insertAfter(value != null ? value.last() : endOfList(last.column().to()), ", " + assignment);
    }

    /** After {@code (a, b) = ...} or {@code a[1] = ...}, whose end the outline does not give. */
    private int endOfList(int from) {
        int next = tokens.seek(
                from,
                tokens.size(),
                at -> tokens.isAny(at, "WHERE", "FROM", "RETURNING", "LIMIT") && !tokens.is(at - 1, "DISTINCT"));
        return next - 1;
    }

    /** The new value stands once, as the subject of a CASE, so its parameters and side effects are not doubled. */
    private void guardState(@Nullable Span value, TableMention target, Policy policy, Column state, boolean ignore)
            throws SQLException {
        if (value == null || ignore || (value.size() == 1 && tokens.is(value.from(), "DEFAULT"))) {
            throw refusal("This change of " + state.name(), target, "Assign it a value by itself, without IGNORE.");
        }
        String before = Guards.beforeComparable(tokens.syntax().dialect());
        String after = Guards.afterComparable(tokens.syntax().dialect());
        String old = target.reference(state);
        StringBuilder cases = new StringBuilder(" WHEN " + before + old + after + " THEN " + old);
        for (Map.Entry<String, TreeSet<String>> to : policy.origins.entrySet()) {
            String next = policy.literal(state, to.getKey());
            String origins = Each.join(to.getValue(), ", ", origin -> policy.literal(state, origin));
            cases.append(" WHEN CASE WHEN %s IN (%s) THEN %s END THEN %s"
                    .formatted(old, origins, before + next + after, next));
        }
        edits.insertBefore(value.from(), " CASE " + before);
        edits.insertAfter(
                value.last(), after + cases + " ELSE " + failure(Violation.TRANSITION, policy, old) + " END ");
    }

    private String failure(Violation violation, Policy policy, String column) {
        return Guards.failure(tokens.syntax().dialect(), violation.mark(policy.table.layout()), column);
    }

    private void delete(Change change, List<TableMention> targets) throws SQLException {
        List<String> assignments = new ArrayList<>();
        for (TableMention target : targets) {
            Policy policy = target.softDelete();
            if (policy != null && policy.marker != null && !withDeleted) {
                assignments.add(target.target(policy.marker) + " = " + policy.deleted());
                if (policy.version != null) {
                    assignments.add(nextVersion(target, policy.version));
                }
            }
        }
        if (assignments.isEmpty()) {
            return;
        }
        if (targets.size() < change.targets().size() || targets.stream().anyMatch(use -> use.softDelete() == null)) {
            throw Errors.refused(
                    "One DELETE cannot both mark rows of a table with soft-delete and remove rows of another."
                            + " Use a statement for each table.");
        }
        requireSameReturned(change.returning(), targets.get(0));
        Span tables = change.rows().fromClause();
        int verb = tokens.find(tokens.all(), "DELETE");
        edits.replace(Span.of(verb), change.ignore() ? "UPDATE IGNORE" : "UPDATE");
        // Token by token, so that a hint between them stays.
        for (int i = verb + 1; i < tables.from(); i++) {
            edits.replace(Span.of(i), "");
        }
        edits.insertAfter(tables.last(), " SET " + String.join(", ", assignments) + " ");
        if (tokens.is(tables.to(), "USING")) {
            edits.replace(Span.of(tables.to()), "FROM");
        }
    }

    /** An update returns the new values where a delete returns the old, and only PostgreSQL's returns any. */
    private void requireSameReturned(Span returning, TableMention target) throws SQLException {
        if (!returning.isEmpty() && !tokens.has(Feature.UPDATE_RETURNING)) {
            throw refusal("DELETE ... RETURNING", target, "Select the rows FOR UPDATE, then delete them.");
        }
        Policy policy = Objects.requireNonNull(target.policy());
        for (int i = returning.from(); i < returning.to(); i++) {
            Column column = tokens.isName(i) ? policy.table.column(tokens.name(i)) : null;
            boolean all = tokens.is(i, "*") && (i == returning.from() || tokens.isAny(i - 1, ".", ","));
            if (all || (column != null && (column.equals(policy.marker) || column.equals(policy.version)))) {
                throw refusal(
                        "DELETE ... RETURNING " + tokens.text(i),
                        target,
                        "List the columns that deleting leaves alone.");
            }
        }
    }

    private static SQLException refusal(String what, TableMention target, String remedy) {
        return Errors.refused(
                what + " cannot keep to the row policies of " + target.named().name() + ". " + remedy);
    }
}
