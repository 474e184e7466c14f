package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Grouping;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Decides whether a part can be aggregated on its shards before it is joined to the rest of its block. Its rows are
 * then grouped by all the columns that the rest uses, so one staged row stands for rows that nothing else can tell
 * apart, and its partial sums are repeated by the join exactly as those rows would be.
 */
final class PreAggregation {
    /** The kinds whose values are identical when they are equal; text is grouped by its bytes too. */
    private static final Set<Kind> EXACT = EnumSet.of(
            Kind.INTEGER, Kind.BOOLEAN, Kind.TEXT, Kind.DATE, Kind.DATETIME, Kind.UUID, Kind.ENUM, Kind.BINARY);

    private PreAggregation() {}

    /** The aggregates to split, or none. {@code done} are the spans that the shards have dealt with already. */
    static List<Bound.Call> calls(Analysis analysis, Part part, List<Span> done) {
        Bound bound = analysis.bound;
        Block block = part.block();
        Partials partials = new Partials(analysis);
        boolean preserved = block.preserved().containsAll(part.members());
        if (!Part.canRename(analysis, block)
                || !isIndifferentToGrouping(analysis, block)
                || bound.blocksIn(block.select().span()).stream()
                        .anyMatch(inner ->
                                !inner.equals(block) && !bound.aggregates(inner).isEmpty())) {
            return List.of();
        }
        List<Bound.Call> split = new ArrayList<>();
        for (Bound.Call call : bound.aggregates(block)) {
            boolean own = bound.blocksIn(call.span()).isEmpty()
                    && bound.mentions(call.span()).stream()
                            .allMatch(each -> each.ref() != null
                                    && part.members().contains(each.ref().source()));
            // For the row of NULLs that an outer join supplies, only a bare column is sure to add nothing.
            if (own && partials.canSplit(call) && (preserved || bound.ref(partials.arguments(call)) != null)) {
                split.add(call);
            } else if (!partials.ignoresRepeats(call)) {
                return List.of();
            }
        }
        List<Span> leftOut = new ArrayList<>(done);
        split.forEach(call -> leftOut.add(call.span()));
        return isWorthGrouping(analysis, part, leftOut) ? split : List.of();
    }

    /** Whether the part is in a subquery of EXISTS or IN, where one of several equal rows does as well as all. */
    static boolean dropsRepeats(Analysis analysis, Part part, List<Span> done) {
        Block block = part.block();
        Select select = block.select();
        Span span = select.span();
        boolean tested = Expressions.isUnderExists(analysis.tokens, span)
                || (analysis.tokens.are(span.from() - 2, "IN", "(") && analysis.tokens.is(span.to(), ")"));
        return tested
                && !select.unusual()
                && select.tail().span().isEmpty()
                && !Grouping.of(analysis.bound, block).aggregated()
                && analysis.bound.windows(block).isEmpty()
                && isIndifferentToGrouping(analysis, block)
                && isWorthGrouping(analysis, part, done)
                && part.members().stream()
                        .flatMap(member -> new UsedColumns(analysis).columns(member, done).stream())
                        .allMatch(column -> isShort(column.type()));
    }

    /** MySQL tells groups apart by no more than the first 1,024 bytes of a value. */
    private static boolean isShort(ColumnType type) {
        return !type.isUnbounded() && type.length() <= 255;
    }

    private static boolean isIndifferentToGrouping(Analysis analysis, Block block) {
        Span span = block.select().span();
        return !analysis.offloaded.needsValuesIn(span)
                && !analysis.bound.calls(span, FunctionKind.RANDOM)
                && !analysis.bound.calls(span, FunctionKind.UNPROVEN);
    }

    private static boolean isWorthGrouping(Analysis analysis, Part part, List<Span> leftOut) {
        boolean grouped = false;
        boolean unique = true;
        for (Source member : part.members()) {
            List<Column> columns = new UsedColumns(analysis).columns(member, leftOut);
            if (!columns.stream()
                    .allMatch(column -> EXACT.contains(column.type().kind()))) {
                return false;
            }
            grouped |= !columns.isEmpty();
            unique &= member.table().uniqueKeys().stream().anyMatch(key -> columns.containsAll(key.columns()));
        }
        // With nothing to group by, an empty shard would still give a row.
        return grouped && !unique;
    }
}
