package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Conjunct;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Grouping;
import io.shardjdbc.internal.plan.bind.Locality;
import io.shardjdbc.internal.plan.bind.Ordering;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Condition;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans a {@link LimitedLock}. */
final class LimitedLockPlanner {
    /** A common table expression may read itself. */
    private static final int DEEPEST_DERIVATION = 8;

    private final Analysis analysis;
    private final Bound bound;
    private final Tokens tokens;
    private final Outline outline;
    private final Block block;
    private final Select select;

    private LimitedLockPlanner(Analysis analysis, Outline outline, Block block) {
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.tokens = analysis.tokens;
        this.outline = outline;
        this.block = block;
        this.select = block.select();
    }

    /** Null unless just one block locks its first rows, and its shards can find them by themselves. */
    static @Nullable LimitedLock plan(Analysis analysis, Outline outline) {
        List<Block> locking = analysis.bound.blocks().stream()
                .filter(block -> !block.select().tail().lock().isEmpty()
                        || (isWritten(outline, block) && block.select().tail().limit() != null))
                .toList();
        return locking.size() == 1 ? new LimitedLockPlanner(analysis, outline, locking.get(0)).plan() : null;
    }

    private static boolean isWritten(Outline outline, Block block) {
        return outline instanceof Change change
                && change.rows().span().equals(block.select().span());
    }

    private @Nullable LimitedLock plan() {
        Tail.Limit limit = select.tail().limit();
        boolean whole = outline instanceof Query query && select.equals(query.lone());
        if ((limit == null ? !whole : !limit.plain()) || !givesPlainRows()) {
            return null;
        }
        Locality.Spread spread = analysis.locality.of(block);
        List<Ordering.OrderKey> order = Ordering.of(bound, block);
        Source source = spread == null ? null : Each.find(spread.drivers(), block.sources()::contains);
        List<Column> key = source == null ? List.of() : rowKey(source.table());
        if (spread == null || order == null || source == null || key.isEmpty() || namesOneRow(source)) {
            return null;
        }
        Slice slice = new Slice(bound.tablesIn(select.span()), spread.drivers());
        Stage candidates = new Stage(slice, Stage.StageRole.STAGED);
        key.forEach(column -> analysis.stage(new Output(null, null, source.ref(column)), candidates));
        List<Template> onShards = new ArrayList<>();
        List<Template> overAll = new ArrayList<>();
        boolean steady = true;
        for (Ordering.OrderKey each : order) {
            Span expression = each.value().expression();
            steady &= expression == null || bound.callsAtMost(expression, FunctionKind.PURE);
            if (!analysis.isLiteral(each.value())) {
                Template direction = analysis.cut(each.order().direction());
                onShards.add(Template.of(analysis.expression(each.value()), direction));
                overAll.add(Template.of(analysis.stage(each.value(), candidates), direction));
            }
        }
        candidates.addPlaceholder();
        candidates.fixedTypes = analysis.hasFixedColumns();
        candidates.from = Reduction.rowsOf(analysis, select);
        candidates.rest = Reduction.clause(" ORDER BY ", onShards);
        return new LimitedLock(
                source,
                key,
                candidates,
                locking(candidates, onShards.isEmpty() ? "" : hint(source, key), source),
                Reduction.clause(" ORDER BY ", overAll),
                steady,
                limit,
                whole,
                tokens.find(select.tail().lock(), "SKIP") >= 0,
                confined(source, key));
    }

    /** Whether each row that passes its conditions is a row of its result, every time that it is asked. */
    private boolean givesPlainRows() {
        return !select.distinct()
                && !select.unusual()
                && !Grouping.of(bound, block).aggregated()
                && select.having().isEmpty()
                && select.windows().isEmpty()
                && bound.windows(block).isEmpty()
                && !bound.calls(select.fromClause(), FunctionKind.RANDOM)
                && !bound.calls(select.where(), FunctionKind.RANDOM)
                && !analysis.offloaded.needsValuesIn(select.span())
                // There its text is a label.
                && bound.blocks().stream()
                        .noneMatch(outer -> !outer.select().items().isEmpty()
                                && outer.select().itemList().contains(select.span()));
    }

    private boolean namesOneRow(Source source) {
        return analysis.facts.keyFilter(source).lookUps().stream().anyMatch(Filter.Indexed::isForOneRow);
    }

    /** Empty if the table has no key whose values find their rows again. */
    private static List<Column> rowKey(Table table) {
        return table.uniqueKeys().stream()
                .filter(key -> key.plain()
                        && key.columns().stream()
                                .noneMatch(column -> column.nullable()
                                        || column.type().kind() == ColumnType.Kind.FLOAT
                                        || !column.type().kind().hasEquality()))
                .min(Comparator.comparing(key -> !key.primary()))
                .map(key -> Stream.concat(Stream.of(table.key()), key.columns().stream())
                        .distinct()
                        .toList())
                .orElse(List.of());
    }

    /** What keeps the optimizer from scanning, and so locking, other rows than those that the keys name. */
    private String hint(Source source, List<Column> key) {
        UniqueKey primary = source.table().primaryKey();
        boolean hinted = source.mention().span().anyMatch(at -> tokens.isAny(at, "INDEX", "KEY"));
        return hinted || primary == null || !key.containsAll(primary.columns())
                ? ""
                : analysis.dialect.throughPrimaryKey();
    }

    private Stage locking(Stage candidates, String hint, Source source) {
        Stage locking = new Stage(candidates.slice, Stage.StageRole.STAGED);
        locking.fields.addAll(candidates.fields);
        Splices names = analysis.names();
        names.append(source.mention().span().last(), Template.of(hint));
        Template where = select.where().isEmpty() ? Template.of("1 = 1") : names.cut(select.where());
        locking.from = Template.of(" FROM ", names.cut(select.fromClause()), " WHERE (", where, ")");
        locking.lock = isWritten(outline, block)
                ? Template.of(analysis.dialect.updateLock())
                : analysis.cut(select.tail().lock());
        return locking;
    }

    private Template confined(Source source, List<Column> key) {
        Splices splices = new Splices();
        confine(source, key, splices);
        if (outline instanceof Change change && change.verb() != Change.Verb.MERGE && !isWritten(outline, block)) {
            // Left to the join's keys, a write would lock each mixture of the values of a key of several columns.
            bound.written().sources().stream()
                    .filter(other -> other.isTable() && other.table().equals(source.table()))
                    .filter(other -> isSameRow(other, source))
                    .forEach(other -> confine(other, key, splices));
        }
        return splices.cut(tokens.all());
    }

    private void confine(Source source, List<Column> key, Splices splices) {
        Select own = source.block().select();
        if (!(outline instanceof Change change && isWritten(outline, source.block()) && !change.takesAlias())) {
            splices.append(source.mention().span().last(), Template.of(hint(source, key)));
        }
        Slot keys = new Slot.Keys(source);
        if (own.where().isEmpty()) {
            splices.append(own.body().to() - 1, Template.of(" WHERE ", keys, " "));
        } else {
            splices.append(own.where().from() - 1, Template.of(" ("));
            splices.append(own.where().last(), Template.of(") AND ", keys, " "));
        }
    }

    /** Whether the write's conditions admit only those rows of {@code written} that the block gives of {@code source}. */
    private boolean isSameRow(Source written, Source source) {
        List<Map<Ref, Ref>> matches = new ArrayList<>();
        Map<Source, Map<Ref, Ref>> joined = new HashMap<>();
        for (Conjunct conjunct : analysis.facts.conjuncts(written.block())) {
            if (conjunct.governs().contains(written)) {
                written.block().select().subqueries().forEach(query -> matches.add(tested(conjunct.span(), query)));
                if (conjunct.condition() instanceof Condition.Equal equal && !equal.nullSafe()) {
                    join(bound.ref(equal.left()), bound.ref(equal.right()), joined);
                    join(bound.ref(equal.right()), bound.ref(equal.left()), joined);
                }
            }
        }
        matches.addAll(joined.values());
        return written.block().preserved().contains(written)
                && source.table().uniqueKeys().stream()
                        .filter(key -> key.plain()
                                && (key.indexTable() != null
                                        || key.columns().contains(source.table().key())))
                        .anyMatch(key -> matches.stream()
                                .anyMatch(match -> passOn(
                                        key.columns().stream()
                                                .map(column -> match.get(written.ref(column)))
                                                .toList(),
                                        key.columns().stream().map(source::ref).toList())));
    }

    private static void join(@Nullable Ref column, @Nullable Ref other, Map<Source, Map<Ref, Ref>> joined) {
        if (column != null && other != null) {
            joined.computeIfAbsent(other.source(), first -> new HashMap<>()).put(column, other);
        }
    }

    /** For {@code (a, b) IN (query)} and its kin, the query's column that each tested one must equal. */
    private Map<Ref, Ref> tested(Span condition, Query query) {
        Select rows = query.lone();
        Span after = new Span(query.span().to(), condition.to());
        int operator = query.span().from() - 1;
        while (tokens.isAny(operator, "(", "ARRAY", "ANY", "SOME")) {
            operator--;
        }
        Map<Ref, Ref> match = new HashMap<>();
        if (rows == null
                || !condition.contains(query.span())
                || !condition.contains(operator)
                || !tokens.isAny(operator, "IN", "=")
                || after.anyMatch(at -> !tokens.is(at, ")"))) {
            return match;
        }
        Span left = new Span(condition.from(), operator);
        List<Span> columns = tokens.isParenthesised(left) ? tokens.entries(left.from()) : List.of(left);
        for (int i = 0; columns.size() == rows.items().size() && i < columns.size(); i++) {
            Ref column = bound.ref(columns.get(i));
            Ref listed = bound.ref(rows.items().get(i).expression());
            if (column != null && listed != null) {
                match.put(column, listed);
            }
        }
        return match;
    }

    /** Whether the columns are those wanted, all of one row, perhaps through derived tables. */
    private boolean passOn(List<@Nullable Ref> columns, List<Ref> wanted) {
        List<@Nullable Ref> found = columns;
        for (int depth = 0; depth < DEEPEST_DERIVATION && !found.equals(wanted); depth++) {
            List<Ref> known = found.stream().filter(Objects::nonNull).toList();
            if (known.size() < wanted.size()
                    || known.stream().map(Ref::source).distinct().count() > 1
                    || known.get(0).source().isTable()) {
                return false;
            }
            found = new ArrayList<>();
            for (Ref column : known) {
                found.add(bound.inner(column));
            }
        }
        return found.equals(wanted);
    }
}
