package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.query.Functions;
import io.shardjdbc.internal.sql.Condition;
import io.shardjdbc.internal.sql.ConditionReader;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of each source could be removed without changing the statement's result.
 *
 * <p>A condition excludes rows of the sources that it reaches: WHERE reaches all, an ON clause never its preserved
 * side. An equality between columns makes one <em>confine</em> the other, so whatever is known about the first holds for
 * the second. Routing, push-down and filtering by join keys all rest on these two ideas.
 */
public final class Facts {
    /** Two columns that a conjunct or a USING list makes equal. {@code join} is null for WHERE. */
    public record Equality(Ref left, Ref right, From.@Nullable Join join) {}

    /** Any of a column's confiners may be left out. In a chain of tables, following all would be quadratic. */
    private static final int MOST_CONFINERS = 128;

    private final Bound bound;
    private final Map<Block, List<Conjunct>> conjuncts = new HashMap<>();
    private final Map<Block, List<Equality>> equalities = new HashMap<>();
    private final Map<Ref, Set<Ref>> confiners = new HashMap<>();

    private final IdentityHashMap<From.Join, List<Equality>> ofJoins = new IdentityHashMap<>();
    private final Map<Block, List<Equality>> ofWhere = new HashMap<>();
    private final Set<Ref> equated = new HashSet<>();
    private final Map<Ref, Set<Integer>> mentioning = new HashMap<>();
    private final Map<Ref, Filter> ownFilters = new HashMap<>();
    private final Map<Source, List<Filter>> lookUps = new HashMap<>();
    private final Map<Span, Query> subqueries = new HashMap<>();

    /** For a subquery that EXISTS requires to have a row, the outer sources whose rows that may exclude. */
    private final Map<Block, List<Source>> required = new HashMap<>();

    public Facts(Bound bound) {
        this.bound = bound;
        for (Block block : bound.blocks()) {
            block.select.subqueries().forEach(subquery -> subqueries.put(subquery.span(), subquery));
            conjuncts.put(block, new ArrayList<>());
            equalities.put(block, new ArrayList<>());
            read(block, block.select.where(), null, block.sources, block.preserved());
            block.joins.forEach(join -> read(block, join));
            block.sources.forEach(this::lookInside);
        }
    }

    public List<Conjunct> conjuncts(Block block) {
        return Objects.requireNonNull(conjuncts.get(block));
    }

    public List<Equality> equalities(Block block) {
        return Objects.requireNonNull(equalities.get(block));
    }

    /** Those of one join, or with null those of WHERE. */
    List<Equality> equalities(Block block, From.@Nullable Join join) {
        return join == null
                ? ofWhere.computeIfAbsent(block, key -> new ArrayList<>())
                : ofJoins.computeIfAbsent(join, key -> new ArrayList<>());
    }

    /** Whether some condition makes the column equal to another. */
    public boolean isEquated(Ref column) {
        return equated.contains(column);
    }

    private void read(Block block, From.Join join) {
        From side = switch (join.type()) {
            case INNER -> join;
            case LEFT -> join.right();
            case RIGHT -> join.left();
            case FULL -> null;
        };
        List<Source> reaches = side == null ? List.of() : block.under(side);
        read(block, join.on(), join, reaches, side == null ? List.of() : block.preservedUnder(side));
        for (String name : join.using()) {
            equate(
                    block,
                    bound.offered(block, join.left(), name),
                    bound.offered(block, join.right(), name),
                    join,
                    reaches);
        }
    }

    private void read(Block block, Span clause, From.@Nullable Join join, List<Source> reaches, List<Source> governs) {
        for (Span span : ConditionReader.conjuncts(bound.tokens(), clause)) {
            Condition condition = ConditionReader.read(bound.tokens(), span);
            for (Bound.Mention mention : bound.mentions(span)) {
                Ref ref = mention.ref();
                if (ref != null && ref.source().block.equals(block)) {
                    mentioning
                            .computeIfAbsent(ref, key -> new TreeSet<>())
                            .add(conjuncts(block).size());
                }
            }
            conjuncts(block).add(new Conjunct(span, condition, join, reaches, governs));
            if (condition instanceof Condition.Equal equal && !equal.nullSafe()) {
                equate(block, bound.ref(equal.left()), bound.ref(equal.right()), join, reaches);
                int any = bound.tokens().isAny(equal.right().from(), "ANY", "SOME") ? 1 : 0;
                semiJoin(
                        equal.left(),
                        new Span(equal.right().from() + any, equal.right().to()).inside(),
                        any == 1,
                        reaches);
            } else if (condition instanceof Condition.In in) {
                semiJoin(in.left(), in.list(), true, reaches);
            } else if (condition instanceof Condition.Or) {
                for (Set<Ref> pair : equatedBy(condition)) {
                    List<Ref> columns = List.copyOf(pair);
                    equate(block, columns.get(0), columns.get(1), join, reaches);
                }
            } else if (bound.tokens().are(span.from(), "EXISTS", "(")) {
                Select select = subquery(new Span(span.from() + 1, span.to()).inside());
                if (select != null && !Grouping.of(bound, bound.block(select)).aggregated()) {
                    required.put(bound.block(select), reaches);
                }
            }
        }
    }

    /** The pairs of columns that are equal wherever the condition is true: of an OR, those that its branches share. */
    private Set<Set<Ref>> equatedBy(Condition condition) {
        Set<Set<Ref>> pairs = new LinkedHashSet<>();
        if (condition instanceof Condition.And and) {
            and.parts().forEach(part -> pairs.addAll(equatedBy(part)));
        } else if (condition instanceof Condition.Or or) {
            pairs.addAll(equatedBy(or.parts().get(0)));
            or.parts().stream()
                    .skip(1)
                    .takeWhile(part -> !pairs.isEmpty())
                    .forEach(part -> pairs.retainAll(equatedBy(part)));
        } else if (condition instanceof Condition.Equal equal && !equal.nullSafe()) {
            Ref left = bound.ref(equal.left());
            Ref right = bound.ref(equal.right());
            if (left != null && right != null && !left.equals(right)) {
                pairs.add(new LinkedHashSet<>(List.of(left, right)));
            }
        }
        return pairs;
    }

    private @Nullable Select subquery(Span span) {
        Query query = subqueries.get(span);
        return query == null ? null : query.lone();
    }

    private void equate(
            Block block, @Nullable Ref left, @Nullable Ref right, From.@Nullable Join join, List<Source> reaches) {
        if (left == null || right == null) {
            return;
        }
        Equality equality = new Equality(left, right, join);
        equalities(block).add(equality);
        equalities(block, join).add(equality);
        equated.add(left);
        equated.add(right);
        List<Source> outer = join == null ? required.getOrDefault(block, List.of()) : List.of();
        if (reaches.contains(left.source()) || outer.contains(left.source())) {
            confine(left, right);
        }
        if (reaches.contains(right.source()) || outer.contains(right.source())) {
            confine(right, left);
        }
    }

    /** {@code many} is false for a scalar subquery, whose other rows matter: they make it an error. */
    private void semiJoin(Span left, Span right, boolean many, List<Source> reaches) {
        Ref tested = bound.ref(left);
        Select select = subquery(right);
        Ref listed = select == null ? null : bound.soleColumn(select);
        if (tested != null && select != null && listed != null) {
            if (reaches.contains(tested.source())) {
                confine(tested, listed);
            }
            if (many && passedThrough(bound.block(select)).test(listed)) {
                confine(listed, tested);
            }
        }
    }

    private void lookInside(Source derived) {
        Select select = derived.query == null ? null : derived.query.lone();
        Predicate<Ref> passes = select == null || derived.shared ? column -> false : passedThrough(bound.block(select));
        List<Output> columns = select == null ? List.of() : bound.columns(derived);
        List<@Nullable String> names =
                columns.stream().<@Nullable String>map(Output::name).toList();
        for (Output column : columns) {
            Ref inner = column.ref();
            // PostgreSQL allows two columns of one name, which as one reference would confine each other.
            if (inner != null && column.name() != null && Collections.frequency(names, column.name()) == 1) {
                Ref outer = new Ref(derived, column.name());
                confine(outer, inner);
                if (passes.test(inner)) {
                    confine(inner, outer);
                }
            }
        }
    }

    /** The columns for which removing the rows with some value removes only the result rows with that value. */
    private Predicate<Ref> passedThrough(Block block) {
        Grouping grouping = Grouping.of(bound, block);
        boolean plain = !block.select.unusual()
                && block.select.tail().limit() == null
                && bound.windows(block).isEmpty()
                && (!bound.needsDefaultNode(block.select.itemList()) || isEvaluatedAfterFilter(block, grouping));
        return column ->
                plain && column.source().block.equals(block) && (!grouping.aggregated() || grouping.fixes(column));
    }

    /** A database tests a reader's conditions before it calls the functions of such a block, unless they count its rows. */
    private boolean isEvaluatedAfterFilter(Block block, Grouping grouping) {
        Tokens tokens = bound.tokens();
        return !grouping.aggregated()
                && !block.select.distinct()
                && !block.select
                        .itemList()
                        .anyMatch(at -> tokens.is(at, TokenKind.VARIABLE)
                                || tokens.isAny(at, "ROWNUM", "NEXT")
                                || Functions.needsPrimary(tokens.text(at)));
    }

    private void confine(Ref confined, Ref by) {
        Column first = bound.column(confined);
        Column second = bound.column(by);
        if (first != null && second != null && compareAlike(first.type(), second.type())) {
            confiners.computeIfAbsent(confined, key -> new LinkedHashSet<>()).add(by);
        }
    }

    /** Whether equality with one and equality with the other pick out the same values. */
    private static boolean compareAlike(ColumnType first, ColumnType second) {
        return first.kind() == second.kind()
                && switch (first.kind()) {
                    case INTEGER, DECIMAL, DATE, DATETIME, INSTANT, UUID, BINARY -> true;
                    case TEXT ->
                        Objects.equals(first.collation(), second.collation())
                                && kin(first).equals(kin(second));
                    default -> false;
                };
    }

    // Without a character set this is not MySQL, and padding or letter case may count for one type and not another.
    private static String kin(ColumnType text) {
        String name = text.sql().replaceFirst("\\(.*", "");
        return text.charset() != null || name.equalsIgnoreCase("character varying") ? "text" : name;
    }

    /** The column itself, and the nearest columns that confine it through any chain. */
    public Set<Ref> confiners(Ref column) {
        Set<Ref> found = new LinkedHashSet<>(List.of(column));
        Deque<Ref> open = new ArrayDeque<>(found);
        while (!open.isEmpty()) {
            confiners.getOrDefault(open.pop(), Set.of()).stream()
                    .takeWhile(each -> found.size() < MOST_CONFINERS)
                    .filter(found::add)
                    .forEach(open::add);
        }
        return found;
    }

    /** What the conditions say of a column, directly or through its confiners. */
    public Filter filter(Ref column) {
        return Filter.all(confiners(column).stream()
                .map(each -> ownFilters.computeIfAbsent(each, this::ownFilter))
                .toList());
    }

    private Filter ownFilter(Ref column) {
        List<Filter> parts = new ArrayList<>();
        for (int position : mentioning.getOrDefault(column, Set.of())) {
            Conjunct conjunct = conjuncts(column.source().block).get(position);
            if (conjunct.reaches().contains(column.source())) {
                boolean ownNulls =
                        conjunct.governs().contains(column.source()) && Projection.isKeyAsStored(bound, column);
                parts.add(new Projection(bound, column, ownNulls).of(conjunct.condition()));
            }
        }
        return Filter.all(parts);
    }

    /** The filter on a sharded source's key, with any look-ups in index tables last, since they cost a query. */
    public Filter keyFilter(Source source) {
        List<Filter> parts = new ArrayList<>(List.of(filter(source.key())));
        for (Ref each : confiners(source.key())) {
            // A look-up gives shards of its own table, which say nothing of one that is placed otherwise.
            if (each.isShardKey()
                    && (each.source().equals(source) || each.source().table().colocatedWith(source.table()))) {
                parts.addAll(lookUps.computeIfAbsent(
                        each.source(),
                        keyed -> keyed.table().uniqueKeys().stream()
                                .map(key -> lookUp(keyed, key))
                                .toList()));
            }
        }
        return Filter.all(parts);
    }

    private Filter lookUp(Source source, UniqueKey key) {
        List<Filter.OneOf> columns = new ArrayList<>();
        for (Column column : key.columns()) {
            Filter.OneOf values =
                    !key.locatesRows() ? null : filter(source.ref(column)).listed();
            if (values == null) {
                return Filter.Any.VALUE;
            }
            columns.add(values);
        }
        return columns.isEmpty() ? Filter.Any.VALUE : new Filter.Indexed(source, key, columns);
    }

    /** Whether the conjunct cannot be true when the source is a row of NULLs. */
    public boolean rejectsNulls(Conjunct conjunct, Source source) {
        for (Bound.Mention mention : bound.mentions(conjunct.span())) {
            Ref ref = mention.ref();
            if (ref != null && ref.source().equals(source)) {
                int next = mention.path().to();
                Span rest = new Span(next + 1, conjunct.span().to());
                boolean simple = mention.path().from() == conjunct.span().from()
                        && ((bound.tokens().isAny(next, "LIKE", "<>", "!=") && Operand.of(bound, rest) != null)
                                || (rest.size() == 2 && bound.tokens().are(next, "IS", "NOT", "NULL")));
                return simple
                        || !new Projection(bound, ref, false)
                                .of(conjunct.condition())
                                .equals(Filter.Any.VALUE);
            }
        }
        return false;
    }
}
