package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Conjunct;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.sql.ConditionReader;
import io.shardjdbc.internal.sql.Disjuncts;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The conditions that a {@link Part}'s shards can test, and what they can test of the others. */
final class PushedConditions {
    private final Analysis analysis;
    private final Bound bound;
    private final Part part;

    PushedConditions(Analysis analysis, Part part) {
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.part = part;
    }

    /** Whether the shards can evaluate the expression over the part's own rows. */
    boolean isOwn(Span span) {
        return bound.callsAtMost(span, FunctionKind.STABLE)
                && bound.blocksIn(span).isEmpty()
                && !bound.mentions(span).isEmpty()
                && bound.mentions(span).stream().allMatch(mention -> isOwn(mention.ref()));
    }

    boolean isOwn(@Nullable Ref ref) {
        return ref != null && part.members().contains(ref.source()) && !analysis.offloaded.isFilledIn(ref);
    }

    /** Whether the shards can test the whole conjunct, and drop the rows that fail it. */
    boolean takes(Conjunct conjunct) {
        boolean filters = isOwn(conjunct.span())
                && (governs(conjunct)
                        || (conjunct.reaches().containsAll(part.members())
                                && part.members().stream()
                                        .anyMatch(member -> analysis.facts.rejectsNulls(conjunct, member))));
        return filters || takesSubqueriesOf(conjunct);
    }

    boolean governs(Conjunct conjunct) {
        return conjunct.governs().containsAll(part.members());
    }

    /** The conjuncts whose subqueries need only the shard of the row at hand, so that their tables need not move. */
    List<Span> withSubqueries() {
        return analysis.facts.conjuncts(part.block()).stream()
                .filter(this::takesSubqueriesOf)
                .map(Conjunct::span)
                .toList();
    }

    private boolean takesSubqueriesOf(Conjunct conjunct) {
        Span span = conjunct.span();
        // Under require-key, it may be the subquery's keys that spare the table a visit to every shard.
        return part.role() == Stage.StageRole.STAGED
                && conjunct.join() == null
                && !bound.blocksIn(span).isEmpty()
                && governs(conjunct)
                && part.members().stream()
                        .noneMatch(member -> member.table().config().requireKey())
                && bound.mentions(span).stream().anyMatch(mention -> isOwn(mention.ref()))
                && !bound.calls(span, FunctionKind.RANDOM)
                && !span.anyMatch(at -> Tail.locksAt(analysis.tokens, at))
                && !analysis.offloaded.needsValuesIn(span)
                && analysis.locality.staysOnShard(part.members(), span);
    }

    /**
     * A condition on the part alone that is true wherever the conjunct is: of {@code a.x = 1 AND b.y = 2 OR a.x = 3},
     * it is {@code a.x = 1 OR a.x = 3}. Null if there is none.
     */
    @Nullable
    Template impliedBy(Conjunct conjunct) {
        return governs(conjunct) ? impliedBy(conjunct.span()) : null;
    }

    private @Nullable Template impliedBy(Span condition) {
        // The final statement tests it again, and must not read another time from the clock.
        if (isOwn(condition) && bound.callsAtMost(condition, FunctionKind.PURE)) {
            return Template.of("(", analysis.cut(condition), ")");
        }
        List<Span> branches = Disjuncts.of(analysis.tokens, condition);
        boolean either = branches.size() > 1;
        List<Span> parts = either ? branches : ConditionReader.conjuncts(analysis.tokens, condition);
        List<Template> implied = new ArrayList<>();
        for (Span each : parts.size() > 1 ? parts : List.<Span>of()) {
            Template own = impliedBy(each);
            if (own != null) {
                implied.add(own);
            } else if (either) {
                return null;
            }
        }
        return implied.isEmpty() ? null : Template.of("(", Template.join(either ? " OR " : " AND ", implied), ")");
    }
}
