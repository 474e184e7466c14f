package io.shardjdbc.plan;

import io.shardjdbc.plan.bind.Block;
import io.shardjdbc.plan.bind.Bound;
import io.shardjdbc.plan.bind.Grouping;
import io.shardjdbc.plan.bind.Ref;
import io.shardjdbc.plan.bind.Source;
import io.shardjdbc.sql.Select;
import io.shardjdbc.sql.Span;
import io.shardjdbc.sql.Splices;
import io.shardjdbc.sql.Template;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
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
            return new Gather(whole.finish(), List.of(whole.stage()), true, false, null);
        }
        stageSources(false);
        return gather(splices.cut(analysis.tokens.all()));
    }

    /** With {@code copyTargets}, each target gets a stage that reads and locks the rows which it may change. */
    void stageSources(boolean copyTargets) {
        List<Span> reduced = new ArrayList<>();
        List<Block> remaining = new ArrayList<>();
        for (Block block : bound.blocks()) {
            Span span = block.select().span();
            if (reduced.stream().anyMatch(outer -> outer.contains(span))) {
                continue;
            }
            Reduction reduction = isWorthReducing(block) ? Reduction.of(analysis, block) : null;
            if (reduction == null) {
                remaining.add(block);
            } else {
                reduced.add(span);
                stages.add(reduction.stage());
                splices.dropSuffixes(span);
                splices.replace(span, reduction.finish());
            }
        }
        List<PartPlanner> parts = new ArrayList<>();
        remaining.forEach(block -> planParts(block, copyTargets, parts));
        // A join's new text has its tables' text in it, so single tables and inner blocks go first.
        Collections.reverse(parts);
        parts.stream().filter(part -> part.stage().role != Stage.Role.TARGET).forEach(part -> part.splicer.splice());
        parts.forEach(part -> connectFeeds(part.stage()));
    }

    Gather gather(Template sql) {
        String refusal = GatherLimits.refusal(analysis, sql, stages);
        return refusal != null
                ? Gather.refused(refusal)
                : new Gather(sql, stages, false, bound.blocks().size() > 1, null);
    }

    /** A block that only filters its tables is better staged table by table, where join keys can narrow it. */
    private boolean isWorthReducing(Block block) {
        Select select = block.select();
        return Collections.disjoint(block.sources(), targets)
                && !analysis.mayYieldCollation(select.itemList())
                && (select.distinct()
                        || select.tail().limit() != null
                        || !select.tail().lock().isEmpty()
                        || Grouping.of(bound, block).aggregated());
    }

    private void planParts(Block block, boolean copyTargets, List<PartPlanner> planned) {
        List<Source> written =
                block.sources().stream().filter(targets::contains).toList();
        boolean aggregated = false;
        for (Part part : Part.of(analysis, block, written)) {
            Source first = part.members().get(0);
            Stage.Role role = first.isSharded() ? Stage.Role.STAGED : Stage.Role.WHOLE;
            if (!written.contains(first) || copyTargets) {
                PartPlanner planner =
                        new PartPlanner(analysis, part, written.contains(first) ? Stage.Role.TARGET : role, splices);
                aggregated |= planner.plan(!aggregated);
                if (written.contains(first)) {
                    planner.stage().lock = Template.of(analysis.dialect.updateLock());
                }
                stages.add(planner.stage());
                planned.add(planner);
            }
        }
    }

    private void connectFeeds(Stage stage) {
        for (Stage.Field field : stage.fields) {
            Ref column = field.origin();
            for (Stage other : column == null || stage.limit != null || analysis.offloaded.isFilledIn(column)
                    ? List.<Stage>of()
                    : stages) {
                for (int i = 0; column != null && !other.equals(stage) && i < other.fields.size(); i++) {
                    Ref origin = other.fields.get(i).origin();
                    if (origin != null && analysis.facts.confiners(column).contains(origin)) {
                        stage.feeds.add(new Stage.Feed(other, i, column, field.expression()));
                    }
                }
            }
        }
    }
}
