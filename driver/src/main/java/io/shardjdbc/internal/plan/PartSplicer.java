package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Grouping;
import io.shardjdbc.internal.plan.bind.Ordering;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Changes a statement's text so that it reads a {@link Part} from its staged rows. */
final class PartSplicer {
    private final Analysis analysis;
    private final Bound bound;
    private final Block block;
    private final Part part;
    private final Stage stage;
    private final Splices splices;
    final String alias;

    /** The spans that the shards have dealt with, and that the final statement no longer has. */
    final List<Span> done = new ArrayList<>();

    PartSplicer(Analysis analysis, Part part, Stage stage, Splices splices) {
        Source first = part.members().get(0);
        this.analysis = analysis;
        this.bound = analysis.bound;
        this.block = first.block();
        this.part = part;
        this.stage = stage;
        this.splices = splices;
        this.alias = part.isJoin() ? "shard_join" + first.index() : analysis.quote(first.name());
    }

    /** Gives a join's columns the names that they have in its staged rows. */
    void renameColumns() {
        for (Bound.Mention mention : bound.mentions(block.select().span())) {
            String name = mention.ref() == null ? null : stagedName(mention.ref());
            Span path = mention.path();
            boolean label = name != null && path.size() == 1 && isLabel(path);
            if (name != null && !label && done.stream().noneMatch(span -> span.contains(path))) {
                splices.replace(path, Template.of(" " + name));
            }
        }
        keepLabels();
    }

    private @Nullable String stagedName(Ref column) {
        return stage.fields.stream()
                .filter(field -> column.equals(field.origin()))
                .map(field -> alias + "." + field.name())
                .findFirst()
                .orElse(null);
    }

    /** Whether a name in HAVING or ORDER BY means an output rather than the column that is spelt like it. */
    private boolean isLabel(Span name) {
        Select select = block.select();
        boolean wholeKey = select.tail().orderBy().stream()
                .anyMatch(key -> key.expression().equals(name));
        Output output = Ordering.named(bound, block, name.from());
        return output != null
                && (wholeKey
                        || (select.having().contains(name)
                                && analysis.has(Feature.HAVING_PREFERS_ALIAS)
                                && !Grouping.of(bound, block).fixes(Objects.requireNonNull(bound.ref(name)))
                                && bound.aggregates(block).stream()
                                        .noneMatch(call -> call.span().contains(name))));
    }

    /** Names the outputs whose text, and so whose label, may have changed. */
    void keepLabels() {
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
    void keepGroupsValid() {
        Grouping grouping = Grouping.of(bound, block);
        List<Span> aggregated = new ArrayList<>(done);
        bound.aggregates(block).forEach(call -> aggregated.add(call.span()));
        aggregated.add(block.select().fromClause());
        aggregated.add(block.select().where());
        for (Source member : part.members()) {
            UniqueKey key = member.table().primaryKey();
            if (key == null
                    || !analysis.has(Feature.GROUPS_BY_KEY)
                    || !key.columns().stream().map(member::ref).allMatch(grouping::fixes)) {
                continue;
            }
            List<Column> dependents = new ArrayList<>(new UsedColumns(analysis).columns(member, aggregated));
            dependents.removeIf(column -> grouping.fixes(member.ref(column)));
            if (!part.isJoin()
                    && dependents.stream()
                            .anyMatch(
                                    column -> !column.type().kind().hasEquality() || hidesAlias(member.ref(column)))) {
                key.columns().forEach(column -> stage.primaryKey.add(analysis.quote(column.name())));
            } else {
                dependents.forEach(column -> splices.append(
                        block.select().groupBy().last(), Template.of(", " + stagedName(member.ref(column)))));
            }
        }
    }

    /** Whether grouping by the column would make HAVING take it for the alias that is spelt like it. */
    private boolean hidesAlias(Ref column) {
        return analysis.has(Feature.HAVING_PREFERS_ALIAS)
                && !block.select().having().isEmpty()
                && bound.writtenOutputs(block).stream()
                        .anyMatch(output ->
                                column.column().equalsIgnoreCase(output.name()) && !column.equals(output.ref()));
    }

    /** Puts the stage in the place of the part's tables. Call it after all the block's other splices. */
    void splice() {
        From.Join join = part.join();
        if (join == null) {
            Span span = part.members().get(0).mention().span();
            splices.overwrite(span, Template.of(new Slot.Rows(stage, alias, analysis.cut(span))));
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
                : Template.of(" JOIN ", tables.remove(tables.size() - 1), " ON ", Reduction.allOf(conditions));
        splices.overwrite(span, Template.of(Template.join(" CROSS JOIN ", tables), last));
    }
}
