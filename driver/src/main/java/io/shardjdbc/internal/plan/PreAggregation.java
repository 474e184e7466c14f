package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Source;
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
        Block block = part.members().get(0).block();
        Partials partials = new Partials(analysis);
        if (!block.preserved().containsAll(part.members())
                || !Part.canRename(analysis, block)
                || analysis.offloaded.needsValuesIn(block.select().span())
                || bound.calls(block.select().span(), FunctionKind.RANDOM)
                || bound.calls(block.select().span(), FunctionKind.UNPROVEN)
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
            if (own && partials.canSplit(call)) {
                split.add(call);
            } else if (!partials.ignoresRepeats(call)) {
                return List.of();
            }
        }
        List<Span> leftOut = new ArrayList<>(done);
        split.forEach(call -> leftOut.add(call.span()));
        return isWorthGrouping(analysis, part, leftOut) ? split : List.of();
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
