package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Conjunct;
import io.shardjdbc.internal.plan.bind.Ordering;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Condition;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds out whether a join can be a {@link Stitch}: the shards must be able to evaluate all of it but the equalities. */
record StitchPlanner(Analysis analysis, Bound bound, Block block, List<Ref> outputs) {
    /** An equality by which the unique column {@code key} is found from the column {@code from} of an earlier table. */
    private record JoinStep(Conjunct conjunct, Ref key, Ref from) {}

    static @Nullable Stitch plan(Analysis analysis, Select select) {
        Block block = analysis.bound.block(select);
        List<Output> outputs = isPlainJoin(analysis, block) ? analysis.bound.outputs(block) : null;
        if (outputs == null || outputs.stream().anyMatch(output -> analysis.type(output.ref()) == null)) {
            return null;
        }
        StitchPlanner planner = new StitchPlanner(
                analysis,
                analysis.bound,
                block,
                outputs.stream().map(Output::ref).toList());
        return block.preserved().stream()
                .filter(Source::isSharded)
                .map(planner::from)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static boolean isPlainJoin(Analysis analysis, Block block) {
        Select select = block.select();
        Tail.Limit limit = select.tail().limit();
        return !block.joins().isEmpty()
                && analysis.bound.blocks().size() == 1
                && analysis.bound.callsAtMost(select.span(), FunctionKind.PURE)
                && analysis.bound.aggregates(block).isEmpty()
                && select.head().size() == 1
                && !select.unusual()
                && select.groupBy().isEmpty()
                && select.having().isEmpty()
                && select.tail().lock().isEmpty()
                && (limit == null || limit.plain())
                && !block.mergesColumns()
                && block.joins().stream()
                        .allMatch(join -> join.right() instanceof From.Named
                                && (join.type() == From.JoinType.INNER || join.type() == From.JoinType.LEFT))
                && block.sources().stream()
                        .allMatch(source -> source.isTable() && !OffloadAnalysis.hasOffloaded(source));
    }

    private @Nullable Stitch from(Source root) {
        List<Conjunct> filters = new ArrayList<>(analysis.facts.conjuncts(block));
        List<Source> reached = new ArrayList<>(List.of(root));
        List<JoinStep> steps = new ArrayList<>();
        for (JoinStep step = next(filters, reached); step != null; step = next(filters, reached)) {
            steps.add(step);
            filters.remove(step.conjunct());
            reached.add(step.key().source());
        }
        Template order = order(root);
        if (order == null
                || reached.size() < block.sources().size()
                || filters.stream().anyMatch(filter -> reached.stream().noneMatch(each -> owns(each, filter)))) {
            return null;
        }
        List<Stitch.JoinedSide> links = new ArrayList<>();
        for (JoinStep step : steps) {
            Source source = step.key().source();
            Stitch.Side side = side(source, steps, filters, List.of(step.key()));
            List<Template.Piece> pieces = side.query().pieces();
            int table = pieces.indexOf(side.table());
            links.add(new Stitch.JoinedSide(
                    side,
                    new Template(pieces.subList(0, table)),
                    new Template(pieces.subList(table + 1, pieces.size())),
                    typeOf(step.key()),
                    !block.preserved().contains(source)));
        }
        return new Stitch(
                outputs.size(),
                side(root, steps, filters, List.of()),
                links,
                order,
                block.select().tail().limit(),
                outputs.stream().map(this::typeOf).anyMatch(ColumnType::isUnbounded));
    }

    private @Nullable JoinStep next(List<Conjunct> conjuncts, List<Source> reached) {
        for (Conjunct conjunct : conjuncts) {
            if (conjunct.condition() instanceof Condition.Equal equal && !equal.nullSafe()) {
                Ref left = bound.ref(equal.left());
                Ref right = bound.ref(equal.right());
                if (left != null
                        && right != null
                        && reached.contains(left.source()) != reached.contains(right.source())) {
                    JoinStep step = reached.contains(left.source())
                            ? new JoinStep(conjunct, right, left)
                            : new JoinStep(conjunct, left, right);
                    // The equality must be what joins the key's table: its own LEFT JOIN's, or else an inner one.
                    boolean decides = conjunct.governs().contains(step.key().source());
                    if (decides && isInteger(step.key()) && isInteger(step.from()) && isUnique(step.key())) {
                        return step;
                    }
                }
            }
        }
        return null;
    }

    private boolean isInteger(Ref column) {
        ColumnType type = analysis.type(column);
        return type != null && type.kind() == ColumnType.Kind.INTEGER;
    }

    /** Whether a value leads to one physical table that is sure to exist, and to at most one row there. */
    private static boolean isUnique(Ref ref) {
        Table table = ref.source().table();
        List<Column> alone = List.of(Objects.requireNonNull(table.column(ref.column())));
        return (!table.isSharded() || (ref.isShardKey() && table.rule().findsRows()))
                && !table.layout().isOpenEnded()
                && table.uniqueKeys().stream()
                        .anyMatch(key -> key.plain() && key.columns().equals(alone));
    }

    /** Whether the table's shards can apply the condition by themselves. */
    private boolean owns(Source source, Conjunct filter) {
        return filter.governs().contains(source)
                && !bound.mentions(filter.span()).isEmpty()
                && bound.mentions(filter.span()).stream()
                        .map(Bound.Mention::ref)
                        .allMatch(ref -> ref != null && ref.source().equals(source));
    }

    /** Null unless every key is a column of the root. */
    private @Nullable Template order(Source root) {
        List<Ordering.OrderKey> keys = Ordering.of(bound, block);
        if (keys == null) {
            return null;
        }
        List<Template> written = new ArrayList<>();
        for (Ordering.OrderKey key : keys) {
            Ref column = key.value().ref();
            if (column == null || !column.source().equals(root)) {
                return null;
            }
            written.add(Template.of(
                    analysis.expression(column), analysis.cut(key.order().direction())));
        }
        return Reduction.clause(" ORDER BY ", written);
    }

    private Stitch.Side side(Source source, List<JoinStep> steps, List<Conjunct> filters, List<Ref> ownKey) {
        List<Ref> row = new ArrayList<>(outputs);
        steps.forEach(step -> row.add(step.from()));
        List<Integer> positions = new ArrayList<>();
        List<Ref> selected = new ArrayList<>();
        for (int i = 0; i < row.size(); i++) {
            if (row.get(i).source().equals(source)) {
                positions.add(i);
                selected.add(row.get(i));
            }
        }
        selected.addAll(ownKey);
        List<Template> conditions = new ArrayList<>();
        filters.stream()
                .filter(filter -> owns(source, filter))
                .forEach(filter -> conditions.add(Template.of("(", analysis.cut(filter.span()), ")")));
        ownKey.forEach(key -> conditions.add(Template.of(name(key))));
        Template query = Template.of(
                "SELECT ",
                Each.join(selected, ",", this::name),
                " FROM ",
                analysis.cut(source.mention().span()),
                conditions.isEmpty() ? "" : " WHERE ",
                Template.join(" AND ", conditions));
        List<Source> alone = List.of(source);
        return new Stitch.Side(new Slice(alone, source.isSharded() ? alone : List.of()), query, positions);
    }

    /** Unqualified, since a link's text is repeated for each shard and the server's time goes by its length. */
    private String name(Ref column) {
        return analysis.quote(column.column());
    }

    private ColumnType typeOf(Ref column) {
        return Objects.requireNonNull(analysis.type(column));
    }
}
