package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.Condition;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Proves that a block can run once per shard number, with each sharded table replaced by its shard of that number.
 * That holds when no row of one shard could ever meet a row of another: every sharded table is co-located with the
 * others and tied to them by an equality of shard keys, and every other table has a copy on each of their nodes.
 */
public final class Locality {
    /**
     * The rows of a FROM item that differs from shard to shard.
     *
     * @param anchors columns whose value, unless NULL, is a key of the shard at hand
     * @param total the anchors that no outer join makes NULL
     * @param drivers the tables of which each row contains a row
     */
    public record Spread(Set<Ref> anchors, Set<Ref> total, List<Source> drivers) {
        /** Stands for an item that is the same on every shard. */
        static final Spread EVERYWHERE = new Spread(Set.of(), Set.of(), List.of());

        boolean isEverywhere() {
            return drivers.isEmpty();
        }

        Spread with(Spread other, boolean preserved) {
            List<Source> all = new ArrayList<>(drivers);
            all.addAll(preserved ? other.drivers : List.of());
            return new Spread(union(anchors, other.anchors), preserved ? union(total, other.total) : total, all);
        }
    }

    private final Bound bound;
    private final Facts facts;
    private final Tokens tokens;
    private final Map<Block, Optional<Spread>> known = new HashMap<>();

    public Locality(Bound bound, Facts facts) {
        this.bound = bound;
        this.facts = facts;
        this.tokens = bound.tokens();
    }

    private static Set<Ref> union(Set<Ref> first, Set<Ref> second) {
        Set<Ref> both = new HashSet<>(first);
        both.addAll(second);
        return both;
    }

    /** How the rows that pass the block's WHERE clause are spread, or null unless it can run by itself on each shard. */
    public @Nullable Spread of(Block block) {
        Span span = block.select.span();
        List<Source> tables = bound.tablesIn(span);
        Table model = tables.stream()
                .filter(Source::isSharded)
                .map(Source::table)
                .findFirst()
                .orElse(null);
        if (model == null || !isSelfContained(span, block.nested, List.of())) {
            return null;
        }
        boolean alone = tables.stream().filter(Source::isSharded).count() == 1;
        return tables.stream().allMatch(source -> (alone && source.isSharded()) || isBeside(source.table(), model))
                ? rows(block)
                : null;
    }

    /** Whether a condition on co-located tables, whose rows are on one shard, can be tested there with its subqueries. */
    public boolean staysOnShard(List<Source> tables, Span condition) {
        Source first = tables.get(0);
        Set<Ref> keys = tables.stream().map(Source::key).collect(Collectors.toSet());
        Spread spread = new Spread(keys, keys, tables);
        return isSelfContained(condition, true, tables)
                && bound.tablesIn(condition).stream().allMatch(source -> isBeside(source.table(), first.table()))
                && first.block.select.subqueries().stream()
                        .filter(subquery -> condition.contains(subquery.span()))
                        .allMatch(subquery -> isTied(subquery, spread));
    }

    private static boolean isBeside(Table table, Table model) {
        return table.isSharded() ? table.colocatedWith(model) : table.nodes().containsAll(model.nodes());
    }

    /** Whether the block may use the columns of one around it. */
    public boolean isCorrelated(Block block) {
        return block.nested && !namesOnly(block.select.span(), true, List.of());
    }

    /** Whether any node could run the span with nothing from around it but the given sources. */
    private boolean isSelfContained(Span span, boolean nested, List<Source> given) {
        return !bound.needsDefaultNode(span)
                && !bound.hasOuterAggregate(span)
                && namesOnly(span, nested, given)
                && bound.blocksIn(span).stream()
                        .flatMap(each -> each.sources.stream())
                        .noneMatch(source -> source.item instanceof From.Named && source.query != null);
    }

    /** In a {@code nested} span, an unresolved name could be an outer block's, unless it is an alias. */
    private boolean namesOnly(Span span, boolean nested, List<Source> given) {
        for (Bound.Mention mention : bound.mentions(span)) {
            Span path = mention.path();
            Ref ref = mention.ref();
            Source source = ref != null ? ref.source() : tokens.is(path.last(), "*") ? bound.qualifier(path) : null;
            if (source == null
                    ? nested && !bound.isAlias(mention, span)
                    : !span.contains(source.block.select.span()) && !given.contains(source)) {
                return false;
            }
        }
        return true;
    }

    /** Kept, since every level of subqueries asks more than once about the next. */
    private @Nullable Spread rows(Block block) {
        return Each.computeIfAbsent(known, block, first -> Optional.ofNullable(findRows(block)))
                .orElse(null);
    }

    private @Nullable Spread findRows(Block block) {
        From from = block.select.from();
        Spread spread = from == null ? null : spread(block, from, facts.equalities(block, null));
        if (spread == null || spread.isEverywhere()) {
            return null;
        }
        return block.select.subqueries().stream().allMatch(subquery -> isTied(subquery, spread)) ? spread : null;
    }

    /** {@code above} are equalities that every row must meet further up. */
    private @Nullable Spread spread(Block block, From item, List<Facts.Equality> above) {
        if (!(item instanceof From.Join join)) {
            return spread(block.source(item));
        }
        if (join.type() == From.JoinType.INNER) {
            return innerJoin(block, join, above);
        }
        boolean left = join.type() != From.JoinType.RIGHT;
        List<Facts.Equality> on = facts.equalities(block, join);
        Spread kept = spread(block, left ? join.left() : join.right(), above);
        Spread optional = spread(block, left ? join.right() : join.left(), on);
        if (kept == null || optional == null) {
            return null;
        }
        if (join.type() == From.JoinType.FULL) {
            return kept.isEverywhere() && optional.isEverywhere() ? kept : null;
        }
        return optional.isEverywhere() || links(on, kept, optional) ? kept.with(optional, false) : null;
    }

    private @Nullable Spread innerJoin(Block block, From.Join join, List<Facts.Equality> above) {
        List<Facts.Equality> all = new ArrayList<>(above);
        List<From> units = new ArrayList<>();
        flatten(block, join, units, all);
        List<Spread> apart = new ArrayList<>();
        for (From unit : units) {
            Spread spread = spread(block, unit, all);
            if (spread == null) {
                return null;
            }
            if (!spread.isEverywhere()) {
                apart.add(spread);
            }
        }
        Spread joined = apart.isEmpty() ? Spread.EVERYWHERE : apart.remove(0);
        while (!apart.isEmpty()) {
            int next = 0;
            while (!links(all, joined, apart.get(next))) {
                if (++next == apart.size()) {
                    return null;
                }
            }
            joined = joined.with(apart.remove(next), true);
        }
        return joined;
    }

    private void flatten(Block block, From item, List<From> units, List<Facts.Equality> all) {
        if (item instanceof From.Join join && join.type() == From.JoinType.INNER) {
            all.addAll(facts.equalities(block, join));
            flatten(block, join.left(), units, all);
            flatten(block, join.right(), units, all);
        } else {
            units.add(item);
        }
    }

    private static boolean links(List<Facts.Equality> equalities, Spread first, Spread second) {
        return equalities.stream()
                .anyMatch(each -> (first.anchors.contains(each.left()) && second.anchors.contains(each.right()))
                        || (first.anchors.contains(each.right()) && second.anchors.contains(each.left())));
    }

    private @Nullable Spread spread(Source source) {
        if (source.isSharded()) {
            Set<Ref> key = source.table().rule().findsRows() ? Set.of(source.key()) : Set.of();
            return new Spread(key, key, List.of(source));
        }
        if (source.query == null || isUnsharded(source.query)) {
            return Spread.EVERYWHERE;
        }
        Spread inner = result(source.query);
        if (inner == null
                || DerivedOrder.matters(bound, source)
                || (source.item instanceof From.Derived derived && derived.lateral())) {
            return null;
        }
        return new Spread(passedOn(source, inner.anchors), passedOn(source, inner.total), inner.drivers);
    }

    private Set<Ref> passedOn(Source derived, Set<Ref> inner) {
        Set<Ref> outer = new HashSet<>();
        for (Output column : bound.columns(derived)) {
            if (column.name() != null && column.ref() != null && inner.contains(column.ref())) {
                outer.add(new Ref(derived, column.name()));
            }
        }
        return outer;
    }

    private boolean isUnsharded(Query query) {
        return bound.tablesIn(query.span()).stream().noneMatch(Source::isSharded);
    }

    /** The spread of a query whose result is its shards' results put together. */
    private @Nullable Spread result(Query query) {
        Select select = query.lone();
        if (select == null || select.tail().limit() != null) {
            return null;
        }
        Spread spread = rows(bound.block(select));
        return spread != null && keepsRowsApart(bound.block(select), spread) ? spread : null;
    }

    /** Whether the subquery gives the same answer from the outer row's shard alone. */
    private boolean isTied(Query subquery, Spread outer) {
        if (isUnsharded(subquery)) {
            return true;
        }
        Select select = subquery.lone();
        Spread inner = select == null ? null : rows(bound.block(select));
        if (select == null || inner == null) {
            return false;
        }
        if (links(facts.equalities(bound.block(select), null), inner, outer)) {
            return true;
        }
        Ref tested = testedByIn(subquery);
        Ref listed = bound.soleColumn(select);
        return tested != null
                && listed != null
                && outer.total.contains(tested)
                && inner.total.contains(listed)
                && result(subquery) != null
                && (!(isNullable(tested) || isNullable(listed))
                        || facts.conjuncts(tested.source().block).stream()
                                .anyMatch(each -> onlyAdmitsRows(each.condition(), tested, subquery)));
    }

    private boolean isNullable(Ref ref) {
        Column column = bound.column(ref);
        return column == null || column.nullable();
    }

    /** Whether the IN stands where unknown is as good as false. Which of them it is depends on other shards' rows. */
    private boolean onlyAdmitsRows(Condition condition, Ref tested, Query subquery) {
        if (condition instanceof Condition.In in) {
            return in.list().equals(subquery.span()) && tested.equals(bound.ref(in.left()));
        }
        List<Condition> parts = condition instanceof Condition.And and
                ? and.parts()
                : condition instanceof Condition.Or or ? or.parts() : List.of();
        return parts.stream().anyMatch(part -> onlyAdmitsRows(part, tested, subquery));
    }

    /** The column in {@code column [NOT] IN (subquery)}. */
    private @Nullable Ref testedByIn(Query subquery) {
        int in = subquery.span().from() - 2;
        int end = in - (tokens.is(in - 1, "NOT") ? 1 : 0);
        Span tested = Expressions.pathEndingAt(tokens, end - 1);
        boolean alone = tokens.isAny(tested.from() - 1, "WHERE", "ON", "AND", "OR", "(", ",", "SELECT", "WHEN");
        return tokens.is(in, "IN") && alone ? bound.ref(tested) : null;
    }

    /** Whether grouping, windows and DISTINCT never combine rows of two shards. Order and limit are not judged. */
    public boolean keepsRowsApart(Block block, Spread spread) {
        Grouping grouping = Grouping.of(bound, block);
        List<Output> outputs = bound.outputs(block);
        return !block.select.unusual()
                && (!grouping.aggregated() || fixesShard(spread, grouping::fixes))
                && bound.windows(block).stream().allMatch(call -> fixesShard(spread, partitionOf(call)::contains))
                && (!block.select.distinct()
                        || (outputs != null
                                && fixesShard(
                                        spread, ref -> outputs.stream().anyMatch(each -> ref.equals(each.ref())))));
    }

    /** Whether rows that agree on the given columns are in one shard: they agree on its key, or on a unique key. */
    private static boolean fixesShard(Spread spread, Predicate<Ref> fixed) {
        for (Source driver : spread.drivers) {
            for (UniqueKey key : driver.table().uniqueKeys()) {
                if (key.locatesRows()
                        && key.columns().stream().noneMatch(Column::nullable)
                        && key.columns().stream().map(driver::ref).allMatch(fixed)) {
                    return true;
                }
            }
        }
        return spread.total.stream().anyMatch(fixed);
    }

    private Set<Ref> partitionOf(Bound.Call window) {
        int over = tokens.find(window.span(), "OVER", "(");
        Set<Ref> columns = new HashSet<>();
        if (over >= 0 && tokens.are(over + 2, "PARTITION", "BY")) {
            Span rest = new Span(over + 4, window.span().last());
            int order = tokens.find(rest, "ORDER", "BY");
            for (Span key : tokens.split(order < 0 ? rest : new Span(rest.from(), order), ",")) {
                Ref ref = bound.ref(key);
                if (ref != null) {
                    columns.add(ref);
                }
            }
        }
        return columns;
    }
}
