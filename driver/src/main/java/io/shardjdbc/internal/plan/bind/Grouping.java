package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a block groups its rows.
 *
 * @param keys the expressions grouped by, with positions and aliases followed to the select list
 * @param sets it has ROLLUP, CUBE or GROUPING SETS, so a key may be missing from a group
 * @param understood false if some key is not listed
 */
public record Grouping(boolean aggregated, List<Output> keys, boolean sets, boolean understood) {
    public static Grouping of(Bound bound, Block block) {
        Tokens tokens = bound.tokens();
        Span clause = block.select.groupBy();
        boolean aggregated = !clause.isEmpty()
                || !bound.aggregates(block).isEmpty()
                || bound.hasOuterAggregate(block.select.span())
                || (!block.select.having().isEmpty() && tokens.has(Feature.HAVING_ALONE_GROUPS));
        boolean rollup = tokens.are(clause.to() - 2, "WITH", "ROLLUP") && clause.size() > 2;
        List<Span> written = tokens.split(new Span(clause.from(), clause.to() - (rollup ? 2 : 0)), ",");
        List<Span> leaves = new ArrayList<>();
        written.forEach(key -> flatten(tokens, key, leaves));
        List<Output> keys = leaves.stream()
                .map(leaf -> key(bound, block, leaf))
                .filter(Objects::nonNull)
                .toList();
        return new Grouping(aggregated, keys, rollup || !leaves.equals(written), keys.size() == leaves.size());
    }

    private static void flatten(Tokens tokens, Span key, List<Span> leaves) {
        int open = key.from() + (tokens.isAny(key.from(), "ROLLUP", "CUBE") ? 1 : 0);
        open += tokens.are(key.from(), "GROUPING", "SETS") ? 2 : 0;
        Span list = new Span(open, key.to());
        if (tokens.isParenthesised(list) && !tokens.isAny(open + 1, "SELECT", "WITH")) {
            List<Span> parts = tokens.split(list.inside(), ",");
            if (open > key.from() || parts.size() != 1) {
                parts.forEach(part -> flatten(tokens, part, leaves));
                return;
            }
        }
        leaves.add(key);
    }

    private static @Nullable Output key(Bound bound, Block block, Span key) {
        Tokens tokens = bound.tokens();
        if (key.isEmpty() || tokens.isAny(key.last(), "ASC", "DESC") || tokens.isAny(key.from(), "ALL", "DISTINCT")) {
            return null;
        }
        Span inner = Expressions.withoutParentheses(tokens, key);
        if (inner.size() == 1 && !tokens.isName(inner.from())) {
            boolean position = tokens.is(inner.from(), TokenKind.NUMBER) && tokens.has(Feature.GROUPS_BY_POSITION);
            return position ? Ordering.at(bound, block, inner.from()) : null;
        }
        Ref column = bound.ref(key);
        Output aliased = inner.size() == 1 ? Ordering.named(bound, block, inner.from()) : null;
        if (aliased == null || column == null) {
            return aliased != null ? aliased : new Output(null, key, column);
        }
        // The name is both a column and an alias, and databases differ on which wins.
        return Objects.equals(aliased.ref(), column) ? new Output(null, key, column) : null;
    }

    /** Whether all rows of any one group have the same value of this column. */
    public boolean fixes(Ref column) {
        return !sets && keys.stream().anyMatch(key -> column.equals(key.ref()));
    }

    /** Whether a key is an expression over the select list's aliases, which means nothing outside GROUP BY. */
    public boolean usesAliases(Bound bound, Block block) {
        return keys.stream()
                .map(Output::expression)
                .anyMatch(key -> key != null
                        && block.select.groupBy().contains(key)
                        && !Ordering.usesOnlyColumns(bound, block, key));
    }
}
