package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.DerivedOrder;
import io.shardjdbc.internal.plan.bind.Grouping;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Condition;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Template;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Replaces whole blocks where it can, and otherwise their tables, by stages. What is left runs on one node. */
final class GatherPlanner {
    private final Analysis analysis;
    private final Bound bound;
    private final Splices splices;
    private final List<Source> targets;
    private final List<Stage> stages = new ArrayList<>();

    /** {@code targets} are written to, so they keep their place in the text. */
    GatherPlanner(Analysis analysis, Splices splices, List<Source> targets) {
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.splices = splices;
        this.targets = targets;
    }

    /** {@code top} is the block that is the whole statement, if one is. */
    Gather plan(@Nullable Select top) {
        Reduction whole = top == null ? null : Reduction.of(analysis, bound.block(top));
        if (whole != null) {
            return new Gather(whole.finish(), List.of(whole.stage()), true, false, false, null);
        }
        stageSources(false);
        return gather(splices.cut(analysis.tokens.all()));
    }

    /** With {@code copyTargets}, each target gets a stage that reads and locks the rows which it may change. */
    void stageSources(boolean copyTargets) {
        Set<Block> onShards = new HashSet<>();
        List<List<Part>> remaining = new ArrayList<>();
        for (Block block : bound.blocks()) {
            Span span = block.select().span();
            if (onShards.contains(block)) {
                continue;
            }
            Reduction reduction = isWorthReducing(block) ? Reduction.of(analysis, block) : null;
            if (reduction == null) {
                List<Part> parts = Part.of(analysis, block, Each.filter(block.sources(), targets::contains));
                remaining.add(parts);
                parts.stream()
                        .flatMap(part -> new PushedConditions(analysis, part).withSubqueries().stream())
                        .forEach(condition -> onShards.addAll(bound.blocksIn(condition)));
            } else {
                onShards.addAll(bound.blocksIn(span));
                stages.add(reduction.stage());
                splices.overwrite(span, reduction.finish());
            }
        }
        List<PartPlanner> parts = new ArrayList<>();
        remaining.forEach(ofBlock -> planParts(ofBlock, copyTargets, parts));
        // A join's new text has its tables' text in it, so single tables and inner blocks go first.
        Collections.reverse(parts);
        parts.stream()
                .filter(part -> part.stage().role != Stage.StageRole.TARGET)
                .forEach(part -> part.splicer.splice());
        Map<Ref, List<FieldPlace>> origins = origins();
        parts.forEach(part -> connectFeeds(part.stage(), origins));
        Set<Source> rescanned = rescanned();
        stages.forEach(stage -> stage.rescanned = !Collections.disjoint(stage.slice.tables(), rescanned));
    }

    /** The tables in correlated subqueries, and in the blocks that read a WITH query which may be recursive. */
    private Set<Source> rescanned() {
        Set<Source> tables = new HashSet<>();
        for (Block block : bound.blocks()) {
            if ((analysis.locality.isCorrelated(block) && !becomesJoin(block))
                    || block.sources().stream().anyMatch(Source::isShared)) {
                tables.addAll(bound.tablesIn(block.select().span()));
            }
        }
        return tables;
    }

    /** Whether the block is an EXISTS or NOT EXISTS that a server can answer by a hash join, for all rows at once. */
    private boolean becomesJoin(Block block) {
        Select select = block.select();
        return Expressions.isUnderExists(analysis.tokens, select.span())
                && select.tail().span().isEmpty()
                && select.subqueries().isEmpty()
                && block.sources().size() == 1
                && !Grouping.of(bound, block).aggregated()
                && analysis.facts.conjuncts(block).stream()
                        .filter(conjunct -> !bound.mentions(conjunct.span()).stream()
                                .allMatch(mention -> isOf(block, mention.ref())))
                        .allMatch(conjunct -> conjunct.condition() instanceof Condition.Equal equal
                                && !equal.nullSafe()
                                && isOf(block, bound.ref(equal.left())) != isOf(block, bound.ref(equal.right())));
    }

    private static boolean isOf(Block block, @Nullable Ref column) {
        return column != null && column.source().block().equals(block);
    }

    Gather gather(Template sql) {
        String refusal = GatherLimits.refusal(analysis, sql, stages);
        boolean rereads = bound.sources().anyMatch(Source::isShared);
        return refusal != null ? Gather.refused(refusal) : new Gather(sql, stages, false, joins(), rereads, null);
    }

    private boolean joins() {
        return stages.stream()
                        .noneMatch(stage ->
                                stage.slice.tables().size() == bound.tables().size())
                && bound.blocks().stream()
                        .anyMatch(block -> block.sources().size() > 1
                                || !block.select().subqueries().isEmpty());
    }

    /** A block that only filters its tables is better staged table by table, where join keys can narrow it. */
    private boolean isWorthReducing(Block block) {
        Select select = block.select();
        return Collections.disjoint(block.sources(), targets)
                && !analysis.mayYieldCollation(select.itemList())
                && (select.distinct()
                        || select.tail().limit() != null
                        || DerivedOrder.limitOver(bound, block) != null
                        || !select.tail().lock().isEmpty()
                        || Grouping.of(bound, block).aggregated());
    }

    private void planParts(List<Part> ofBlock, boolean copyTargets, List<PartPlanner> planned) {
        boolean aggregated = false;
        for (Part part : ofBlock) {
            boolean written = part.role() == Stage.StageRole.TARGET;
            if (!written || copyTargets) {
                PartPlanner planner = new PartPlanner(analysis, part, splices);
                aggregated |= planner.plan(!aggregated);
                if (written) {
                    planner.stage().lock = Template.of(analysis.dialect.updateLock());
                }
                stages.add(planner.stage());
                planned.add(planner);
            }
        }
    }

    /** A field that has every value of a column, and its stage's position. */
    private record FieldPlace(int stage, int field) {}

    private Map<Ref, List<FieldPlace>> origins() {
        Map<Ref, List<FieldPlace>> origins = new HashMap<>();
        for (int stage = 0; stage < stages.size(); stage++) {
            List<Stage.StageField> fields = stages.get(stage).fields;
            for (int field = 0; field < fields.size(); field++) {
                Ref column = fields.get(field).origin();
                if (column != null) {
                    origins.computeIfAbsent(column, key -> new ArrayList<>()).add(new FieldPlace(stage, field));
                }
            }
        }
        return origins;
    }

    private void connectFeeds(Stage stage, Map<Ref, List<FieldPlace>> origins) {
        for (Stage.StageField field : stage.fields) {
            Ref column = field.origin();
            if (column != null && stage.limit == null && !analysis.offloaded.isFilledIn(column)) {
                analysis.facts.confiners(column).stream()
                        .flatMap(confiner -> origins.getOrDefault(confiner, List.of()).stream())
                        .filter(origin -> !stages.get(origin.stage()).equals(stage))
                        .sorted(Comparator.comparingInt(FieldPlace::stage).thenComparingInt(FieldPlace::field))
                        .forEach(origin -> stage.feeds.add(new Stage.Feed(
                                stages.get(origin.stage()), origin.field(), column, field.expression())));
            }
        }
    }
}
