package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Locality;
import io.shardjdbc.internal.plan.bind.Ordering;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plans a query. */
final class ReadPlanner {
    private static final int LONGEST_LABEL = 255;

    private final Analysis analysis;
    private final Tokens tokens;
    private final Query query;
    private final Splices labelled;

    ReadPlanner(Analysis analysis, Query query) {
        this.analysis = analysis;
        this.tokens = analysis.tokens;
        this.query = query;
        this.labelled = analysis.names();
    }

    Plan plan() {
        keepLabels();
        Gather gather = new GatherPlanner(analysis, analysis.names(), List.of()).plan(query.lone());
        Select lone = query.lone();
        Stitch stitch = lone == null ? null : StitchPlanner.plan(analysis, lone);
        return new Plan.Read(
                analysis.direct(labelled), locking(), merge(), stitch, gather, probe(), MatchingRows.of(query));
    }

    /** Where a column's label is its text, a physical name in that text would show. */
    private void keepLabels() {
        Select first = query.first();
        for (Block block : analysis.has(Feature.SPLICING_CHANGES_LABELS) ? analysis.bound.blocks() : List.<Block>of()) {
            boolean isResult =
                    first != null && first.span().equals(block.select().span());
            block.select().items().forEach(item -> keepLabel(item, isResult));
        }
    }

    /** An inner block's label may come out through a star, but as a column's name it cannot be as long. */
    private void keepLabel(Select.Item item, boolean isResult) {
        Span span = item.expression();
        boolean named = item.alias() != null
                || Expressions.asReference(tokens, span) != null
                || Expressions.isStar(tokens, span);
        if (!named && !analysis.cut(span).equals(Template.of(new Template.Copy(span)))) {
            String text = analysis.label(span);
            String alias = isResult
                    ? " AS " + analysis.quote(text.substring(0, Math.min(text.length(), LONGEST_LABEL)))
                    : analysis.aliasFor(new Output(null, span, null));
            labelled.append(span.last(), Template.of(alias));
        }
    }

    private Plan.Locking locking() {
        Plan.Locking locking = Plan.Locking.NONE;
        for (int at = 0; at < tokens.size(); at++) {
            if (Tail.locksAt(tokens, at)) {
                boolean exclusive = locking == Plan.Locking.EXCLUSIVE || tokens.isAny(at + 1, "UPDATE", "NO");
                locking = exclusive ? Plan.Locking.EXCLUSIVE : Plan.Locking.SHARED;
            } else if (locking != Plan.Locking.NONE && tokens.are(at, "SKIP", "LOCKED")) {
                return Plan.Locking.SKIPPING;
            }
        }
        return locking;
    }

    private @Nullable Probe probe() {
        Query inner = query;
        while (inner.terms().size() == 1 && inner.terms().get(0) instanceof Query nested) {
            // PostgreSQL allows only one limit on a query, inside its parentheses or out.
            if (!inner.tail().span().isEmpty() || !inner.with().tables().isEmpty()) {
                return null;
            }
            inner = nested;
        }
        Tail tail = inner.terms().size() == 1 && inner.terms().get(0) instanceof Select select
                ? select.tail()
                : inner.tail();
        Span rows = new Span(inner.span().from(), orderBy(tail).to());
        return tokens.find(rows, "INTO") >= 0 || tokens.are(rows.from(), "SELECT", "TOP")
                ? null
                : probe(labelled.cut(rows), tail.limit());
    }

    private static Span orderBy(Tail tail) {
        int from = tail.span().from();
        List<Tail.Order> keys = tail.orderBy();
        return new Span(
                from,
                keys.isEmpty() ? from : keys.get(keys.size() - 1).direction().to());
    }

    private Probe probe(Template rows, Tail.@Nullable Limit limit) {
        return new Probe(Template.of(rows, noRows(limit)), analysis.hasFixedColumns());
    }

    /** A limit of 0 in the user's own spelling. A merge sends the shards another, so only the probe can find it invalid. */
    private Template noRows(Tail.@Nullable Limit limit) {
        if (limit == null || !limit.plain()) {
            return Template.of(analysis.dialect.limit(0));
        }
        Splices zeroed = new Splices();
        IntStream.of(limit.count(), limit.offset())
                .filter(token -> token >= 0)
                .forEach(token -> zeroed.replace(Span.of(token), Template.of("0 ")));
        return Template.of(zeroed.cut(limit.span()), limit.count() < 0 ? " FETCH FIRST 0 ROWS ONLY" : "");
    }

    private @Nullable Merge merge() {
        Select select = query.lone();
        if (select == null
                || analysis.offloaded.needsValues()
                || select.items().stream().anyMatch(this::isWholeRow)) {
            return null;
        }
        Block block = analysis.bound.block(select);
        Locality.Spread spread = analysis.locality.of(block);
        List<Ordering.OrderKey> order = Ordering.of(analysis.bound, block);
        Tail.Limit limit = select.tail().limit();
        List<Merge.Total> totals = totals(block);
        if (spread == null
                || order == null
                || new Partials(analysis).maySortByEnumExtreme(block)
                || (totals.isEmpty() && !analysis.locality.keepsRowsApart(block, spread))
                || (limit != null && !limit.plain())) {
            return null;
        }
        int hidden = (int) order.stream().filter(key -> key.position() < 0).count();
        if (hidden > 0 && select.distinct()) {
            return null;
        }
        Splices branch = labelled.copy();
        for (int at = select.head().from(); at < select.head().to(); at++) {
            // MySQL allows these only in a union's first branch, and they change no answer.
            if (tokens.isAny(at, "HIGH_PRIORITY", "SQL_BUFFER_RESULT", "SQL_CACHE", "SQL_NO_CACHE")) {
                branch.replace(Span.of(at), Template.EMPTY);
            }
        }
        Template rows = branch.cut(new Span(select.span().from(), select.body().from()));
        List<Merge.Key> keys = new ArrayList<>();
        int added = 0;
        for (Ordering.OrderKey key : order) {
            int column = key.position() + 1;
            if (key.position() < 0) {
                rows = Template.of(rows, ", ", analysis.expression(key.value()), " AS " + Stage.label(added));
                column = added++ - hidden;
            }
            boolean descending = key.order().descending();
            Boolean written = key.order().nullsFirst();
            boolean nullsFirst = written != null ? written : tokens.syntax().nullsFirst(descending);
            keys.add(new Merge.Key(column, analysis.cut(key.order().direction()), descending, nullsFirst));
        }
        rows = Template.of(rows, analysis.cut(select.body()));
        Slice slice = new Slice(analysis.bound.tables(), spread.drivers());
        return new Merge(
                slice,
                rows,
                hidden,
                keys,
                totals,
                limit,
                analysis.cut(select.tail().lock()),
                // The shards sort by position, so only the probe can find a name in ORDER BY to be ambiguous.
                probe(Template.of(rows, analysis.cut(orderBy(select.tail()))), limit));
    }

    /** Each shard's rows are of a type of their own, which a union cannot combine. */
    private boolean isWholeRow(Select.Item item) {
        Bound.Mention name = analysis.bound.mentionAt(item.expression().from());
        return name != null && name.path().equals(item.expression()) && analysis.bound.isWholeRow(name);
    }

    /** Empty unless the block is nothing but counts, sums and extremes over all its rows. */
    private List<Merge.Total> totals(Block block) {
        Select select = block.select();
        List<Bound.Call> calls = analysis.bound.aggregates(block);
        if (select.unusual()
                || !select.groupBy().isEmpty()
                || !select.having().isEmpty()
                || !select.tail().span().equals(select.tail().lock())
                || calls.size() != select.items().size()) {
            return List.of();
        }
        List<Merge.Total> totals = new ArrayList<>();
        for (Bound.Call call : calls) {
            int name = call.span().from();
            if (!call.span().equals(select.items().get(totals.size()).expression())
                    || !tokens.isAny(name, "COUNT", "SUM", "MIN", "MAX")
                    || !new Partials(analysis).canSplit(call)) {
                return List.of();
            }
            Merge.Total extreme = tokens.is(name, "MIN") ? Merge.Total.MIN : Merge.Total.MAX;
            totals.add(tokens.isAny(name, "COUNT", "SUM") ? Merge.Total.SUM : extreme);
        }
        return totals;
    }
}
