package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Conjunct;
import io.shardjdbc.internal.plan.bind.Grouping;
import io.shardjdbc.internal.plan.bind.Ordering;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Condition;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Template;
import java.util.ArrayList;
import java.util.List;

/** Makes the stage of one {@link Part}, moving as little as it can. */
final class PartPlanner {
    private final Analysis analysis;
    private final Bound bound;
    private final Block block;
    private final Part part;
    private final Splices splices;
    private final Stage stage;
    private final PushedConditions conditions;
    final PartSplicer splicer;
    private final List<Conjunct> pushed = new ArrayList<>();

    PartPlanner(Analysis analysis, Part part, Splices splices) {
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.block = part.block();
        this.part = part;
        this.splices = splices;
        this.conditions = new PushedConditions(analysis, part);
        List<Source> tables = new ArrayList<>(part.members());
        conditions.withSubqueries().forEach(condition -> tables.addAll(bound.tablesIn(condition)));
        this.stage = new Stage(new Slice(tables, tables.get(0).isSharded() ? part.members() : List.of()), part.role());
        this.splicer = new PartSplicer(analysis, part, stage, splices);
    }

    Stage stage() {
        return stage;
    }

    /** {@code mayAggregate} is false once another part of the block has taken its aggregates. */
    boolean plan(boolean mayAggregate) {
        pushConditions();
        List<Bound.Call> split = mayAggregate && stage.role == Stage.StageRole.STAGED
                ? PreAggregation.calls(analysis, part, splicer.done)
                : List.of();
        split.forEach(call -> splicer.done.add(call.span()));
        addColumns();
        if (!split.isEmpty()) {
            aggregate(split);
        } else if (stage.role == Stage.StageRole.STAGED && PreAggregation.dropsRepeats(analysis, part, splicer.done)) {
            groupByFields();
        } else {
            pushLimit();
        }
        if (stage.fields.isEmpty()) {
            stage.addPlaceholder();
        }
        if (part.isJoin()) {
            splicer.renameColumns();
        }
        if (stage.role != Stage.StageRole.TARGET) {
            splicer.keepGroupsValid();
        }
        return !split.isEmpty();
    }

    private void pushConditions() {
        List<Template> tests = new ArrayList<>();
        for (Conjunct conjunct : analysis.facts.conjuncts(block)) {
            boolean whole = conditions.takes(conjunct);
            Template test =
                    whole ? Template.of("(", analysis.cut(conjunct.span()), ")") : conditions.impliedBy(conjunct);
            if (test != null) {
                tests.add(test);
                weigh(conjunct, whole);
            }
            if (whole) {
                pushed.add(conjunct);
                if (conditions.governs(conjunct) && stage.role == Stage.StageRole.STAGED) {
                    splicer.done.add(conjunct.span());
                    splices.replace(conjunct.span(), Template.of(" 1 = 1"));
                }
            }
        }
        List<Template> tables = part.members().stream()
                .map(member -> analysis.cut(member.mention().span()))
                .toList();
        stage.from = Template.of(" FROM ", Template.join(", ", tables), " WHERE ", Reduction.allOf(tests));
    }

    private void weigh(Conjunct conjunct, boolean whole) {
        boolean exact = conjunct.condition() instanceof Condition.Equal || conjunct.condition() instanceof Condition.In;
        boolean severalColumns = bound.mentions(conjunct.span()).size() > 1;
        stage.selectivity += !whole ? 1 : severalColumns ? 0 : exact ? 2 : 1;
        stage.filtered |= !(conjunct.condition() instanceof Condition.Equal equal
                && bound.ref(equal.left()) != null
                && bound.ref(equal.right()) != null);
    }

    private void addColumns() {
        for (Source member : part.members()) {
            List<Column> columns = stage.role == Stage.StageRole.TARGET
                    ? member.table().columns()
                    : new UsedColumns(analysis).columns(member, splicer.done);
            for (Column column : columns) {
                Ref ref = member.ref(column);
                String name = part.isJoin() ? Stage.label(stage.fields.size()) : analysis.quote(column.name());
                if (stage.role == Stage.StageRole.TARGET
                        ? OffloadAnalysis.isOffloaded(member.table(), column)
                        : analysis.offloaded.isFilledIn(ref)) {
                    stage.filledIn.add(new OffloadedUse.Position(stage.fields.size(), member.table(), column));
                }
                stage.fields.add(new Stage.StageField(
                        name, analysis.expression(ref), column.type(), ref, analysis.facts.isEquated(ref)));
            }
        }
    }

    private void groupByFields() {
        List<Template> groups = new ArrayList<>();
        for (Stage.StageField field : stage.fields) {
            groups.add(field.expression());
            if (field.type() != null && field.type().kind() == ColumnType.Kind.TEXT) {
                QueryDialect.Cast exact = analysis.dialect.exactText();
                groups.add(Template.of(exact.before(), field.expression(), exact.after()));
            }
        }
        stage.rest = Reduction.clause(" GROUP BY ", groups);
    }

    private void aggregate(List<Bound.Call> calls) {
        groupByFields();
        Partials partials = new Partials(analysis);
        calls.forEach(call -> splices.replace(call.span(), partials.split(call, stage, splicer.alias)));
        splicer.keepLabels();
    }

    /** When each of the part's rows gives at least one result row, in the part's own order, its top rows suffice. */
    private void pushLimit() {
        Select select = block.select();
        List<Ordering.OrderKey> order = Ordering.of(bound, block);
        From leftmost = select.from();
        while (leftmost instanceof From.Join join && join.type() == From.JoinType.LEFT) {
            leftmost = join.left();
        }
        // A whole table may be read again in place, where ties could give other top rows than those that narrowed the
        // rest.
        if (stage.role == Stage.StageRole.WHOLE
                || select.tail().limit() == null
                || !select.tail().limit().plain()
                || order == null
                || leftmost == null
                || block.under(leftmost).size() != part.members().size()
                || !block.under(leftmost).containsAll(part.members())
                || !yieldsEveryRow(leftmost)) {
            return;
        }
        List<Template> keys = new ArrayList<>();
        for (Ordering.OrderKey key : order) {
            Span span = key.value().expression();
            if (span == null ? !conditions.isOwn(key.value().ref()) : !conditions.isOwn(span)) {
                return;
            }
            keys.add(Template.of(
                    analysis.expression(key.value()), analysis.cut(key.order().direction())));
        }
        stage.order = Reduction.clause(" ORDER BY ", keys);
        stage.limit = select.tail().limit();
    }

    private boolean yieldsEveryRow(From leftmost) {
        Select select = block.select();
        Span own = Part.span(block, leftmost);
        // A function in PostgreSQL's select list may return no row at all.
        boolean mayDropRows = !analysis.has(Feature.ALIASES_IN_EXPRESSIONS)
                && !bound.calls(select.itemList()).isEmpty();
        return !select.distinct()
                && !select.unusual()
                && !mayDropRows
                && select.having().isEmpty()
                && !Grouping.of(bound, block).aggregated()
                && bound.windows(block).isEmpty()
                && analysis.facts.conjuncts(block).stream()
                        .filter(conjunct -> conjunct.join() == null || own.contains(conjunct.span()))
                        .allMatch(pushed::contains);
    }
}
