package io.shardjdbc.plan.bind;

import io.shardjdbc.dialect.ReadBehaviour;
import io.shardjdbc.sql.Select;
import io.shardjdbc.sql.Tail;
import io.shardjdbc.sql.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the ORDER BY of a derived table shows in the block that reads it. Applications rely on it for pages and lists. */
public final class DerivedOrder {
    private DerivedOrder() {}

    /** Whether the source is sorted, and its block's rows or values could differ if it were not. */
    static boolean matters(Bound bound, Source source) {
        Tokens tokens = bound.tokens();
        Select inner = source.query == null ? null : source.query.lone();
        if (inner == null
                || inner.tail().orderBy().isEmpty()
                || !new ReadBehaviour(tokens.syntax().dialect()).keepsDerivedOrder()) {
            return false;
        }
        Select outer = source.block.select;
        List<Bound.Call> aggregates = bound.aggregates(source.block);
        boolean reordered = !outer.tail().orderBy().isEmpty()
                || (!aggregates.isEmpty() && outer.groupBy().isEmpty());
        return !reordered
                || !bound.windows(source.block).isEmpty()
                || !aggregates.stream()
                        .allMatch(call -> tokens.isAny(call.span().from(), "COUNT", "SUM", "AVG", "MIN", "MAX"));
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
