package io.shardjdbc.internal.policy;

import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Edits;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Hides deleted rows from a query block. A table's condition goes to the ON of the first outer join that may pad it with
 * NULLs, and otherwise to WHERE. Those are the shapes that the planner pushes down; a derived table is the last resort.
 */
record LiveRows(Tokens tokens, Edits edits) {
    /** Whether the block had anything to hide. */
    boolean filter(Select select, List<TableMention> uses) {
        addToWhere(select.where(), select.fromClause().last(), conditions(unfiltered(select.from(), uses)));
        return uses.stream().anyMatch(use -> use.softDelete() != null);
    }

    /** Filters what it can within the FROM clause, and returns what is left for WHERE. */
    List<String> conditions(Change change, List<TableMention> uses) {
        List<TableMention> left = unfiltered(change.rows().from(), uses);
        if (change.verb() == Change.Verb.MERGE) {
            left.forEach(this::derive);
            return List.of();
        }
        return conditions(left);
    }

    /** @param before the token after which a WHERE clause can be added */
    void addToWhere(Span where, int before, List<String> conditions) {
        if (conditions.isEmpty()) {
            return;
        }
        if (where.isEmpty()) {
            edits.insertAfter(before, " WHERE " + String.join(" AND ", conditions) + " ");
        } else {
            addTo(where, conditions);
        }
    }

    private void addTo(Span condition, List<String> more) {
        edits.insertBefore(condition.from(), " (")
                .insertAfter(condition.last(), ") AND " + String.join(" AND ", more) + " ");
    }

    private static List<String> conditions(List<TableMention> uses) {
        return uses.stream()
                .map(use -> Objects.requireNonNull(use.softDelete()).live(use.prefix()))
                .toList();
    }

    /** The tables whose deleted rows are still in the result of this part of the FROM clause. */
    private List<TableMention> unfiltered(@Nullable From from, List<TableMention> uses) {
        if (!(from instanceof From.Join join)) {
            return uses.stream()
                    .filter(use -> use.named().equals(from) && use.softDelete() != null)
                    .toList();
        }
        List<TableMention> preserved = new ArrayList<>();
        List<TableMention> padded = new ArrayList<>();
        boolean full = join.type() == From.JoinType.FULL;
        (full || join.type() == From.JoinType.RIGHT ? padded : preserved).addAll(unfiltered(join.left(), uses));
        (full || join.type() == From.JoinType.LEFT ? padded : preserved).addAll(unfiltered(join.right(), uses));
        if (full || join.on().isEmpty()) {
            padded.forEach(this::derive);
        } else if (!padded.isEmpty()) {
            addTo(join.on(), conditions(padded));
        }
        return preserved;
    }

    private void derive(TableMention use) {
        From.Named named = use.named();
        int first = named.span().from();
        // The table keeps its alias and hints inside, and the derived table takes the same name.
        edits.insertBefore(first, "(SELECT * FROM ");
        edits.insertAfter(
                named.span().last(),
                " WHERE " + conditions(List.of(use)).get(0) + ") AS "
                        + tokens.syntax().quote(named.visibleName()));
        for (int i = 2; i < tokens.size(); i++) {
            boolean qualifies = tokens.is(i - 1, ".") && tokens.is(i + 1, ".") && tokens.isName(i);
            if (qualifies && !named.span().contains(i) && use.isCalled(tokens.name(i))) {
                edits.replace(new Span(i - 2, i), "");
            }
        }
    }
}
