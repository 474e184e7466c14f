package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the ORDER BY of a derived table shows in the block that reads it. Applications rely on it for pages and lists. */
public final class DerivedOrder {
    private DerivedOrder() {}

    /** Whether the source is sorted, and its block's rows or values could differ if it were not. */
    static boolean matters(Bound bound, Source source) {
        Tokens tokens = bound.tokens();
        Select inner = source.query == null ? null : source.query.lone();
        if (inner == null || !isSorted(bound, inner, source.block.select)) {
            return false;
        }
        Select outer = source.block.select;
        List<Bound.Call> aggregates = bound.aggregates(source.block);
        // Sorting again by the first of the same keys leaves the others' order.
        boolean reordered = outer.tail().orderBy().size()
                        >= Math.max(1, inner.tail().orderBy().size())
                || (!aggregates.isEmpty() && outer.groupBy().isEmpty());
        return !reordered
                || !bound.windows(source.block).isEmpty()
                || !aggregates.stream()
                        .allMatch(call -> tokens.isAny(call.span().from(), "COUNT", "SUM", "AVG", "MIN", "MAX"));
    }

    private static boolean isSorted(Bound bound, Select inner, Select outer) {
        Dialect dialect = bound.tokens().syntax().dialect();
        if (inner.tail().orderBy().isEmpty()) {
            // An order that nobody wrote is worth moving all the groups only where it picks the rows.
            return dialect.has(Feature.SORTS_GROUPS)
                    && !inner.groupBy().isEmpty()
                    && outer.tail().limit() != null;
        }
        return !dialect.has(Feature.DROPS_PLAIN_DERIVED_ORDER)
                || inner.distinct()
                || !inner.groupBy().isEmpty()
                || !bound.windows(bound.block(inner)).isEmpty();
    }

    /** Whether the block's order shows, but would be ignored once the block only passes on staged rows. */
    public static boolean needsLimit(Bound bound, Block block) {
        return block.derived != null
                && block.select.tail().limit() == null
                && bound.tokens().has(Feature.DROPS_PLAIN_DERIVED_ORDER)
                && matters(bound, block.derived);
    }

    /** For a derived table's block, the limit of a block that does nothing but take the first of its rows. */
    public static Tail.@Nullable Limit limitOver(Bound bound, Block block) {
        Source derived = block.derived;
        if (derived == null || !matters(bound, derived)) {
            return null;
        }
        Select outer = derived.block.select;
        boolean takesFirst = derived.block.sources.size() == 1
                && outer.body().to() == outer.fromClause().to()
                && !outer.items().isEmpty()
                && !outer.distinct()
                && !outer.unusual()
                && outer.tail().orderBy().isEmpty()
                && bound.calls(outer.itemList()).isEmpty();
        return takesFirst ? outer.tail().limit() : null;
    }
}
