package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.DerivedOrder;
import io.shardjdbc.internal.plan.bind.Grouping;
import io.shardjdbc.internal.plan.bind.Locality;
import io.shardjdbc.internal.plan.bind.Ordering;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A block that its shards can run, with what is left to do over their answers.
 *
 * @param finish takes the place of the whole block
 */
record Reduction(Stage stage, Template finish) {
    static final String ALIAS = "shard_part";

    /** Null unless the block's tables are co-located and the rest of it can be split. */
    static @Nullable Reduction of(Analysis analysis, Block block) {
        Locality.Spread spread =
                analysis.offloaded.needsValuesIn(block.select().span()) ? null : analysis.locality.of(block);
        List<Output> outputs = analysis.bound.outputs(block);
        if (spread == null
                || outputs == null
                || outputs.isEmpty()
                || block.select().unusual()
                || PickedDecimals.areSelectedBy(analysis, block)
                || PickedDecimals.areSelectedBy(analysis, block)
                || new Partials(analysis).maySortByEnumExtreme(block)) {
            return null;
        }
        Slice slice = new Slice(analysis.bound.tablesIn(block.select().span()), spread.drivers());
        Grouping grouping = Grouping.of(analysis.bound, block);
        boolean complete = analysis.locality.keepsRowsApart(block, spread)
                || (!grouping.aggregated() && analysis.bound.windows(block).isEmpty());
        Reduction reduction = complete ? topRows(analysis, block, outputs, grouping, slice) : null;
        if (reduction == null && grouping.aggregated()) {
            return new GroupReduction(analysis, block, grouping, slice).plan(outputs);
        }
        return reduction;
    }

    /** The shards give finished rows; only their order, repeats and the limit are left. */
    private static @Nullable Reduction topRows(
            Analysis analysis, Block block, List<Output> outputs, Grouping grouping, Slice slice) {
        Bound bound = analysis.bound;
        Select select = block.select();
        List<Ordering.OrderKey> order = Ordering.of(bound, block);
        if (order == null
                || !grouping.understood()
                || usesAliases(bound, block, grouping)
                || needsTiesAsWritten(analysis, select, order)) {
            return null;
        }
        Stage stage = new Stage(slice, Stage.StageRole.STAGED);
        stage.distinct = select.distinct();
        stage.nested = select.distinct()
                || !select.having().isEmpty()
                || grouping.aggregated()
                || bound.calls(select.span(), FunctionKind.RANDOM);
        stage.fixedTypes = analysis.hasFixedColumns();
        List<Template> items = new ArrayList<>();
        for (Output output : outputs) {
            // A literal has no type or collation until it meets a column, and staging would give it one.
            boolean literal = analysis.isLiteral(output);
            String label = literal ? Stage.label(stage.addPlaceholder()) : analysis.stage(output, stage);
            items.add(Template.of(literal ? analysis.expression(output) : label, analysis.aliasFor(output)));
        }
        List<Template> onShards = new ArrayList<>();
        List<Template> finishing = new ArrayList<>();
        for (Ordering.OrderKey key : order) {
            if (analysis.isLiteral(key.value())) {
                continue;
            }
            if (key.position() < 0 && select.distinct()) {
                return null;
            }
            String label = key.position() < 0 ? analysis.stage(key.value(), stage) : Stage.label(key.position());
            Template direction = analysis.cut(key.order().direction());
            onShards.add(Template.of(stage.nested ? Template.of(label) : analysis.expression(key.value()), direction));
            finishing.add(Template.of(label, direction));
        }
        List<Template> groups = new ArrayList<>();
        for (Output key : grouping.keys()) {
            int position = outputs.indexOf(key);
            groups.add(
                    position < 0 || key.ref() != null ? analysis.expression(key) : Template.of(Stage.label(position)));
        }
        stage.from = rowsOf(analysis, select);
        stage.rest = Template.of(clause(" GROUP BY ", groups), clause(" HAVING ", analysis.cut(select.having())));
        Tail.Limit limit = select.tail().limit() != null ? select.tail().limit() : DerivedOrder.limitOver(bound, block);
        if (limit != null && limit.plain()) {
            stage.limit = limit;
            stage.order = clause(" ORDER BY ", onShards);
        }
        stage.lock = analysis.cut(select.tail().lock());
        String everyRow = DerivedOrder.needsLimit(bound, block) ? analysis.dialect.limit(Long.MAX_VALUE) : "";
        return new Reduction(
                stage, finish(analysis, select, stage, items, Template.of(clause(" ORDER BY ", finishing), everyRow)));
    }

    /** The shards' outputs have other names. */
    private static boolean usesAliases(Bound bound, Block block, Grouping grouping) {
        return bound.mentions(block.select().itemList()).stream()
                        .anyMatch(name -> name.ref() == null
                                && name.path().size() == 1
                                && !bound.isWholeRow(name)
                                && Ordering.named(bound, block, name.path().from()) != null)
                || !Ordering.usesOnlyColumns(bound, block, block.select().having())
                || grouping.usesAliases(bound, block);
    }

    /** WITH TIES needs its keys even if they are constants, and cannot be parted from SKIP LOCKED. */
    private static boolean needsTiesAsWritten(Analysis analysis, Select select, List<Ordering.OrderKey> order) {
        Tokens tokens = analysis.tokens;
        return tokens.find(select.tail().span(), "WITH", "TIES") >= 0
                && (tokens.find(select.tail().lock(), "SKIP") >= 0
                        || order.stream().map(Ordering.OrderKey::value).allMatch(analysis::isLiteral));
    }

    /** The block's FROM and WHERE clauses. */
    static Template rowsOf(Analysis analysis, Select select) {
        return Template.of(
                " FROM ", analysis.cut(select.fromClause()), clause(" WHERE ", analysis.cut(select.where())));
    }

    static Template finish(Analysis analysis, Select select, Stage stage, List<Template> items, Template clauses) {
        Tail.Limit limit = select.tail().limit();
        stage.reduced = true;
        stage.filtered = !select.where().isEmpty() || !select.having().isEmpty();
        return Template.of(
                select.distinct() ? "SELECT DISTINCT " : "SELECT ",
                Template.join(", ", items),
                " FROM ",
                new Slot.Rows(stage, ALIAS, Template.EMPTY),
                clauses,
                " ",
                analysis.cut(limit == null ? new Span(0, 0) : limit.span()));
    }

    static Template allOf(List<Template> conditions) {
        return conditions.isEmpty() ? Template.of("1 = 1") : Template.join(" AND ", conditions);
    }

    static Template clause(String keyword, List<Template> items) {
        return clause(keyword, Template.join(", ", items));
    }

    static Template clause(String keyword, Template content) {
        return content.isEmpty() ? content : Template.of(keyword, content);
    }
}
