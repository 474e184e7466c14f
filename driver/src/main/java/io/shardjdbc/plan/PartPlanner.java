package io.shardjdbc.plan;

import io.shardjdbc.catalog.Column;
import io.shardjdbc.catalog.UniqueKey;
import io.shardjdbc.dialect.ColumnType;
import io.shardjdbc.dialect.query.FunctionKind;
import io.shardjdbc.dialect.query.QueryDialect;
import io.shardjdbc.plan.bind.Block;
import io.shardjdbc.plan.bind.Bound;
import io.shardjdbc.plan.bind.Conjunct;
import io.shardjdbc.plan.bind.Grouping;
import io.shardjdbc.plan.bind.Ordering;
import io.shardjdbc.plan.bind.Output;
import io.shardjdbc.plan.bind.Ref;
import io.shardjdbc.plan.bind.Source;
import io.shardjdbc.sql.Condition;
import io.shardjdbc.sql.From;
import io.shardjdbc.sql.Select;
import io.shardjdbc.sql.Span;
import io.shardjdbc.sql.Splices;
import io.shardjdbc.sql.Template;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the stage of one {@link Part}, moving as little as it can, and splices it into the statement. */
final class PartPlanner {
    private final Analysis analysis;
    private final Bound bound;
    private final Block block;
    private final Part part;
    private final Splices splices;
    private final Stage stage;
    private final String alias;
    private final List<Conjunct> pushed = new ArrayList<>();

    /** The spans that the shards have dealt with, and that the final statement no longer has. */
    private final List<Span> done = new ArrayList<>();

    private final Map<Ref, String> staged = new HashMap<>();

    PartPlanner(Analysis analysis, Part part, Stage.Role role, Splices splices) {
        Source first = part.members().get(0);
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.block = first.block();
        this.part = part;
        this.splices = splices;
        this.stage = new Stage(new Slice(part.members(), first.isSharded() ? part.members() : List.of()), role);
        this.alias = part.isJoin() ? "shard_join" + first.index() : analysis.quote(first.name());
    }

    Stage stage() {
        return stage;
    }

    /** {@code mayAggregate} is false once another part of the block has taken its aggregates. */
    boolean plan(boolean mayAggregate) {
        pushConditions();
        List<Bound.Call> split = mayAggregate && stage.role == Stage.Role.STAGED
                ? PreAggregation.calls(analysis, part, done)
                : List.of();
        split.forEach(call -> done.add(call.span()));
        addColumns();
        if (split.isEmpty()) {
            pushLimit();
        } else {
            aggregate(split);
        }
        if (stage.fields.isEmpty()) {
            stage.addPlaceholder();
        }
        if (part.isJoin()) {
            renameColumns();
        }
        if (stage.role != Stage.Role.TARGET) {
            keepGroupsValid();
        }
        return !split.isEmpty();
    }

    private void pushConditions() {
        List<Template> conditions = new ArrayList<>();
        for (Conjunct conjunct : analysis.facts.conjuncts(block)) {
            boolean governs = conjunct.governs().containsAll(part.members());
            boolean filters = conjunct.reaches().containsAll(part.members())
                    && part.members().stream().anyMatch(member -> analysis.facts.rejectsNulls(conjunct, member));
            if ((governs || filters)
                    && isOwn(conjunct.span())
                    && !bound.mentions(conjunct.span()).isEmpty()) {
                pushed.add(conjunct);
                conditions.add(Template.of("(", analysis.cut(conjunct.span()), ")"));
                boolean exact =
                        conjunct.condition() instanceof Condition.Equal || conjunct.condition() instanceof Condition.In;
                boolean joins = bound.mentions(conjunct.span()).size() > 1;
                stage.selectivity += joins ? 0 : exact ? 2 : 1;
                if (governs && stage.role == Stage.Role.STAGED) {
                    done.add(conjunct.span());
                    splices.replace(conjunct.span(), Template.of(" 1 = 1"));
                }
            }
        }
        List<Template> tables = part.members().stream()
                .map(member -> analysis.cut(member.mention().span()))
                .toList();
        stage.from = Template.of(
                " FROM ",
                Template.join(", ", tables),
                " WHERE ",
                conditions.isEmpty() ? Template.of("1 = 1") : Template.join(" AND ", conditions));
    }

    /** Whether the part's shards can evaluate the expression by themselves. */
    private boolean isOwn(Span span) {
        return bound.callsAtMost(span, FunctionKind.STABLE)
                && bound.blocksIn(span).isEmpty()
                && bound.mentions(span).stream().allMatch(mention -> isOwn(mention.ref()));
    }

    private boolean isOwn(@Nullable Ref ref) {
        return ref != null && part.members().contains(ref.source()) && !analysis.offloaded.isFilledIn(ref);
    }

    private void addColumns() {
        for (Source member : part.members()) {
            List<Column> columns = stage.role == Stage.Role.TARGET
                    ? member.table().columns()
                    : new Needs(analysis).columns(member, done);
            for (Column column : columns) {
                Ref ref = member.ref(column);
                String name = part.isJoin() ? Stage.label(stage.fields.size()) : analysis.quote(column.name());
                staged.put(ref, alias + "." + name);
                if (stage.role == Stage.Role.TARGET
                        ? OffloadAnalysis.isOffloaded(member.table(), column)
                        : analysis.offloaded.isFilledIn(ref)) {
                    stage.filledIn.add(new OffloadedUse.Position(stage.fields.size(), member.table(), column));
                }
                stage.fields.add(new Stage.Field(name, analysis.expression(ref), column.type(), ref, isJoined(ref)));
            }
        }
    }

    private boolean isJoined(Ref column) {
        return bound.blocks().stream()
                .flatMap(each -> analysis.facts.equalities(each).stream())
                .anyMatch(each -> each.left().equals(column) || each.right().equals(column));
    }

    private void aggregate(List<Bound.Call> calls) {
        List<Template> groups = new ArrayList<>();
        for (Stage.Field field : stage.fields) {
            groups.add(field.expression());
            if (field.type() != null && field.type().kind() == ColumnType.Kind.TEXT) {
                QueryDialect.Cast exact = analysis.dialect.exactText();
                groups.add(Template.of(exact.before(), field.expression(), exact.after()));
            }
        }
        stage.rest = Reduction.clause(" GROUP BY ", groups);
        Partials partials = new Partials(analysis);
        calls.forEach(call -> splices.replace(call.span(), partials.split(call, stage, alias)));
        keepLabels();
    }

    /** When each of the part's rows gives at least one result row, in the part's own order, its top rows suffice. */
    private void pushLimit() {
        Select select = block.select();
        List<Ordering.Key> order = Ordering.of(bound, block);
        From leftmost = select.from();
        while (leftmost instanceof From.Join join && join.type() == From.Type.LEFT) {
            leftmost = join.left();
        }
        // A whole table may be read again in place, where ties could give other top rows than those that narrowed the
        // rest.
        if (stage.role == Stage.Role.WHOLE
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
        for (Ordering.Key key : order) {
            Span span = key.value().expression();
            if (span == null
                    ? !isOwn(key.value().ref())
                    : !isOwn(span) || bound.mentions(span).isEmpty()) {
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
        boolean mayDropRows = !analysis.dialect.aliasesInExpressions()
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

    private void renameColumns() {
        for (Bound.Mention mention : bound.mentions(block.select().span())) {
            String name = mention.ref() == null ? null : staged.get(mention.ref());
            Span path = mention.path();
            boolean label = path.size() == 1
                    && path.from() >= block.select().where().to()
                    && path.from() >= block.select().fromClause().to()
                    && isLabel(path);
            if (name != null && !label && done.stream().noneMatch(span -> span.contains(path))) {
                splices.replace(path, Template.of(" " + name));
            }
        }
        keepLabels();
    }

    /** Whether a name after the WHERE clause means an output rather than the column that is spelt like it. */
    private boolean isLabel(Span name) {
        Select select = block.select();
        boolean wholeKey = select.tail().orderBy().stream()
                .anyMatch(key -> key.expression().equals(name));
        Output output = Ordering.named(bound, block, name.from());
        return output != null
                && (wholeKey
                        || (select.having().contains(name)
                                && analysis.dialect.aliasesInExpressions()
                                && bound.aggregates(block).stream()
                                        .noneMatch(call -> call.span().contains(name))));
    }

    private void keepLabels() {
        for (Output output : bound.writtenOutputs(block)) {
            Span span = output.expression();
            boolean unnamed = span != null
                    && block.select().items().stream()
                            .anyMatch(item -> item.span().equals(span));
            if (span != null && unnamed) {
                splices.dropSuffixes(Span.of(span.last()));
                splices.append(span.last(), Template.of(analysis.aliasFor(output)));
            }
        }
    }

    /** Grouping by a primary key allows its table's other columns, but staged rows have no primary key. */
    private void keepGroupsValid() {
        Grouping grouping = Grouping.of(bound, block);
        List<Span> aggregated = new ArrayList<>(done);
        bound.aggregates(block).forEach(call -> aggregated.add(call.span()));
        aggregated.add(block.select().fromClause());
        aggregated.add(block.select().where());
        for (Source member : part.members()) {
            UniqueKey key = member.table().primaryKey();
            if (key != null && key.columns().stream().map(member::ref).allMatch(grouping::fixes)) {
                for (Column column : new Needs(analysis).columns(member, aggregated)) {
                    if (!grouping.fixes(member.ref(column))) {
                        boolean comparable = !column.type().sql().equals("json");
                        String name = staged.get(member.ref(column));
                        splices.append(block.select().groupBy().last(), Template.of(comparable ? ", " + name : ""));
                    }
                }
            }
        }
    }

    /** Puts the stage in the place of the part's tables. Call it after all the block's other splices. */
    void splice() {
        From.Join join = part.join();
        if (join == null) {
            Span span = part.members().get(0).mention().span();
            Template rows = Template.of(new Slot.Rows(stage, alias, analysis.cut(span)));
            splices.dropSuffixes(span);
            splices.replace(span, rows);
            return;
        }
        Span span = Part.span(block, join);
        List<Template> tables = new ArrayList<>(List.of(Template.of(new Slot.Rows(stage, alias, Template.EMPTY))));
        block.under(join).stream()
                .filter(source -> !part.members().contains(source))
                .forEach(source -> tables.add(splices.cut(source.mention().span())));
        List<Template> conditions = analysis.facts.conjuncts(block).stream()
                .filter(conjunct -> span.contains(conjunct.span()) && !done.contains(conjunct.span()))
                .map(conjunct -> Template.of("(", splices.cut(conjunct.span()), ")"))
                .toList();
        if (tables.size() == 1 && !conditions.isEmpty()) {
            tables.add(Template.of("(SELECT 1 AS shard_one) AS " + alias + "_on"));
        }
        Template last = tables.size() == 1
                ? Template.EMPTY
                : Template.of(
                        " JOIN ",
                        tables.remove(tables.size() - 1),
                        " ON ",
                        conditions.isEmpty() ? Template.of("1 = 1") : Template.join(" AND ", conditions));
        splices.dropSuffixes(span);
        splices.replace(span, Template.of(Template.join(" CROSS JOIN ", tables), last));
    }
}
