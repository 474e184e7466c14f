package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Conjunct;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a statement may lock, for locking them before it runs.
 *
 * @param rows FROM and WHERE of a logical query
 * @param exact false if the statement itself may lock fewer
 */
public record MatchingRows(Template rows, Template lock, boolean exact) {
    /** Null unless it is one block that locks. */
    static @Nullable MatchingRows of(Query query) {
        Select select = query.lone();
        if (select == null
                || select.tail().lock().isEmpty()
                || select.fromClause().isEmpty()) {
            return null;
        }
        Splices asWritten = new Splices();
        return new MatchingRows(
                Template.of(
                        " FROM ",
                        asWritten.cut(select.fromClause()),
                        Reduction.clause(" WHERE ", asWritten.cut(select.where()))),
                asWritten.cut(select.tail().lock()),
                select.tail().limit() == null);
    }

    /** Those of a write's target that pass its own conditions. */
    static MatchingRows of(Analysis analysis, Source target) {
        Bound bound = analysis.bound;
        List<Conjunct> all = analysis.facts.conjuncts(target.block());
        List<Template> own = all.stream()
                .filter(conjunct -> conjunct.governs().contains(target))
                .map(Conjunct::span)
                .filter(span -> bound.callsAtMost(span, FunctionKind.STABLE)
                        && bound.blocksIn(span).isEmpty()
                        && bound.mentions(span).stream()
                                .allMatch(name -> name.ref() != null
                                        && name.ref().source().equals(target)))
                .map(span -> Template.of("(", new Template.Copy(span), ")"))
                .toList();
        return new MatchingRows(
                Template.of(" FROM ", new Template.Copy(target.mention().span()), " WHERE ", Reduction.allOf(own)),
                Template.of(analysis.dialect.updateLock()),
                own.size() == all.size()
                        && target.block().sources().size() == 1
                        && target.block().select().tail().limit() == null);
    }
}
