package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Grouping;
import io.shardjdbc.internal.plan.bind.Ordering;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Splits a grouped block. The shards group by its keys and by the arguments of its DISTINCT aggregates. What is left
 * is the user's own select list, HAVING and ORDER BY, with each key and aggregate replaced by its staged counterpart.
 */
final class GroupReduction {
    private final Analysis analysis;
    private final Bound bound;
    private final Tokens tokens;
    private final Block block;
    private final Grouping grouping;
    private final Stage stage;
    private final Partials partials;
    private final Splices splices = new Splices();
    private final Map<Integer, Bound.Call> aggregates = new HashMap<>();
    private final Map<Output, String> keys = new LinkedHashMap<>();

    /** Columns that a grouped primary key determines; staged rows have no such key, so they are grouped by too. */
    private final List<Template> dependents = new ArrayList<>();

    private final List<Template> shardGroups = new ArrayList<>();

    GroupReduction(Analysis analysis, Block block, Grouping grouping, Slice slice) {
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.tokens = analysis.tokens;
        this.block = block;
        this.grouping = grouping;
        this.stage = new Stage(slice, Stage.StageRole.STAGED);
        this.partials = new Partials(analysis);
    }

    @Nullable
    Reduction plan(List<Output> outputs) {
        Select select = block.select();
        bound.aggregates(block).forEach(call -> aggregates.put(call.span().from(), call));
        if (!grouping.understood() || !grouping.keys().stream().allMatch(this::isOverColumns)) {
            return null;
        }
        stage.fixedTypes = analysis.hasFixedColumns();
        grouping.keys().forEach(key -> keys.computeIfAbsent(key, this::groupBy));
        List<Template> items = new ArrayList<>();
        for (Output output : outputs) {
            Span span = output.expression();
            String column = span == null ? column(Objects.requireNonNull(output.ref())) : null;
            if (span == null ? column == null : !rewrite(span, false)) {
                return null;
            }
            items.add(Template.of(
                    span == null ? Template.of("" + column) : splices.cut(span), analysis.aliasFor(output)));
        }
        List<Template> order = new ArrayList<>();
        for (Tail.Order key : select.tail().orderBy()) {
            Span span = key.expression();
            boolean labelled =
                    span.size() == 1 && tokens.isName(span.from()) && Ordering.named(bound, block, span.from()) != null;
            if (!labelled && !rewrite(span, true)) {
                return null;
            }
            order.add(splices.cut(new Span(span.from(), key.direction().to())));
        }
        if (!rewrite(select.groupBy(), true) || !rewrite(select.having(), true) || !rewrite(select.windows(), true)) {
            return null;
        }
        if (stage.fields.isEmpty()) {
            stage.add(Template.of("COUNT(*)"), null);
        }
        stage.lock = analysis.cut(select.tail().lock());
        stage.oneRow = shardGroups.isEmpty();
        stage.nested = !stage.oneRow;
        stage.from = Reduction.rowsOf(analysis, select);
        stage.rest = Reduction.clause(" GROUP BY ", shardGroups);
        Template clauses = Template.of(
                Reduction.clause(" GROUP BY ", splices.cut(select.groupBy())),
                Reduction.clause(", ", dependents),
                Reduction.clause(" HAVING ", splices.cut(select.having())),
                Reduction.clause(" WINDOW ", splices.cut(select.windows())),
                Reduction.clause(" ORDER BY ", order));
        return new Reduction(stage, Reduction.finish(analysis, select, stage, items, clauses));
    }

    private boolean isOverColumns(Output key) {
        Span span = key.expression();
        return span == null || isOverColumns(span);
    }

    private boolean isOverColumns(Span span) {
        return bound.mentions(span).stream().allMatch(mention -> mention.ref() != null);
    }

    private String groupBy(Output key) {
        String label = analysis.stage(key, stage);
        shardGroups.add(Template.of(label));
        return label;
    }

    /** False if the span uses something that the staged rows will not have. */
    private boolean rewrite(Span span, boolean seesAliases) {
        int at = span.from();
        while (at < span.to()) {
            Span key = replaceKey(at, span);
            Bound.Call aggregate = aggregates.get(at);
            Bound.Mention mention = bound.mentionAt(at);
            if (key != null) {
                if (partials.feedsJson(key)) {
                    return false;
                }
                at = key.to();
            } else if (aggregate != null) {
                if (!isOverColumns(aggregate.span()) || !replaceAggregate(aggregate)) {
                    return false;
                }
                at = aggregate.span().to();
            } else if (mention != null) {
                if (!replaceColumn(mention, seesAliases)) {
                    return false;
                }
                at = mention.path().to();
            } else if (tokens.are(at, "DEFAULT", "(")) {
                return false;
            } else if (tokens.isAny(at++, "SELECT", "WITH") && tokens.is(at - 2, "(")) {
                return false;
            }
        }
        return true;
    }

    /** Replaces a key that is more than a column, if one starts here and nothing around can split it. */
    private @Nullable Span replaceKey(int at, Span within) {
        List<Span> candidates = new ArrayList<>();
        if (at == within.from() || tokens.isAny(at - 1, "(", ",")) {
            int end = tokens.seek(
                    at, within.to(), next -> tokens.isAny(next, ",", ")") || tokens.are(next, "WITH", "ROLLUP"));
            candidates.add(new Span(at, end));
        }
        Span atom = Expressions.atomAt(tokens, at);
        if (atom != null && !tokens.is(at - 1, ".")) {
            candidates.add(atom);
        }
        for (Map.Entry<Output, String> key : keys.entrySet()) {
            Span expression = key.getKey().expression();
            for (Span candidate : candidates) {
                if (expression != null
                        && key.getKey().ref() == null
                        && !candidate.isEmpty()
                        && Ordering.same(bound, Expressions.withoutParentheses(tokens, expression), candidate)) {
                    splices.replace(candidate, Template.of(key.getValue()));
                    return candidate;
                }
            }
        }
        return null;
    }

    private boolean replaceAggregate(Bound.Call call) {
        if (partials.canSplit(call)) {
            splices.replace(call.span(), partials.split(call, stage, Reduction.ALIAS));
            return true;
        }
        Span arguments = partials.arguments(call);
        if (!tokens.isAny(call.span().from(), "COUNT", "SUM", "AVG")
                || !tokens.is(arguments.from(), "DISTINCT")
                || arguments.to() != call.span().last()) {
            return false;
        }
        for (Span argument : tokens.split(new Span(arguments.from() + 1, arguments.to()), ",")) {
            boolean row = tokens.isParenthesised(argument)
                    && tokens.split(argument.inside(), ",").size() > 1;
            if (row
                    || (analysis.has(Feature.HIDES_DIGITS)
                            && tokens.text(argument).contains("/"))) {
                return false;
            }
            stage.fixedTypes &= !analysis.hasParameter(argument);
            splices.replace(argument, Template.of(" " + groupBy(new Output(null, argument, bound.ref(argument)))));
        }
        return true;
    }

    private boolean replaceColumn(Bound.Mention mention, boolean seesAliases) {
        Span path = mention.path();
        Ref ref = mention.ref();
        Output aliased = seesAliases && path.size() == 1 ? Ordering.named(bound, block, path.from()) : null;
        String column = ref == null ? null : column(ref);
        if (column == null) {
            return aliased != null && (ref == null || analysis.has(Feature.HAVING_PREFERS_ALIAS));
        }
        splices.replace(path, Template.of(" " + column));
        return aliased == null || Objects.equals(aliased.ref(), ref) || !analysis.has(Feature.ALIASES_IN_EXPRESSIONS);
    }

    /** The staged name of a column that has one value in each group. */
    private @Nullable String column(Ref ref) {
        for (Map.Entry<Output, String> key : keys.entrySet()) {
            if (ref.equals(key.getKey().ref())) {
                return key.getValue();
            }
        }
        UniqueKey primary = ref.source().isTable() ? ref.source().table().primaryKey() : null;
        ColumnType type = analysis.type(ref);
        if (primary == null
                || type == null
                || !type.kind().hasEquality()
                || !primary.columns().stream().map(ref.source()::ref).allMatch(grouping::fixes)) {
            return null;
        }
        String label = keys.computeIfAbsent(new Output(null, null, ref), this::groupBy);
        dependents.add(Template.of(label));
        return label;
    }
}
