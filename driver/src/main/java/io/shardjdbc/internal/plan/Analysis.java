package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.dialect.query.QueryDialect;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Facts;
import io.shardjdbc.internal.plan.bind.Filter;
import io.shardjdbc.internal.plan.bind.Grouping;
import io.shardjdbc.internal.plan.bind.Locality;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Splices;
import io.shardjdbc.internal.sql.Tail;
import io.shardjdbc.internal.sql.Template;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What every planner needs of one statement, and the splices that put physical names in its text. */
final class Analysis {
    private static final int LONGEST_COLUMN_NAME = 64;

    final Tokens tokens;
    final Bound bound;
    final Facts facts;
    final Locality locality;
    final QueryDialect dialect;
    final OffloadAnalysis offloaded;

    private final Outline outline;
    private @Nullable Boolean fixedColumns;

    /** Each table as {@code users_0 AS users}, so that the rest of the text stays as written. */
    private final Splices names = new Splices();

    Analysis(Bound bound, Outline outline) {
        this.tokens = bound.tokens();
        this.bound = bound;
        this.outline = outline;
        this.facts = new Facts(bound);
        this.locality = new Locality(bound, facts);
        this.dialect = new QueryDialect(tokens.syntax().dialect());
        this.offloaded = new OffloadAnalysis(bound, outline);
        for (Source source : bound.tables()) {
            From.Named mention = source.mention();
            names.replace(mention.nameSpan(), Template.of(nameOf(source)));
            boolean keepsName = source.table().layout().isLocal()
                    && tokens.syntax().sameTable(mention.name(), source.table().name());
            if (mention.alias() == null && !keepsName) {
                names.append(mention.aliasAt() - 1, Template.of(" AS " + quote(source.name())));
            }
        }
        // The database's name differs from node to node, and an alias has none.
        for (Bound.Mention mention : bound.mentions(tokens.all())) {
            Span path = mention.path();
            Source source = path.size() > 3 ? bound.qualifier(path) : null;
            if (source != null && source.isTable()) {
                names.replace(new Span(path.from(), path.last() - 2), Template.EMPTY);
            }
        }
    }

    static Slot nameOf(Source source) {
        return new Slot.TableName(source, !source.mention().qualifier().isEmpty());
    }

    Splices names() {
        return names.copy();
    }

    boolean has(Feature feature) {
        return tokens.has(feature);
    }

    /** The span's text with physical names. */
    Template cut(Span span) {
        return names.cut(span);
    }

    /** For a target that the syntax allows no alias: its physical name then qualifies its columns. */
    void withoutAlias(Source target, Splices splices) {
        splices.dropSuffixes(target.mention().span());
        for (Bound.Mention mention : bound.mentions(tokens.all())) {
            Span path = mention.path();
            if (target.mention().alias() == null && path.size() > 1 && target.equals(bound.qualifier(path))) {
                splices.replace(new Span(path.from(), path.last() - 1), Template.of(new Slot.TableName(target, false)));
            }
        }
    }

    Direct direct(Splices splices) {
        List<Filter> filters = bound.tables().stream()
                .map(source -> source.isSharded() ? facts.keyFilter(source) : Filter.Any.VALUE)
                .toList();
        boolean needsDefaultNode = bound.needsDefaultNode(tokens.all());
        PointRoute point =
                needsDefaultNode || offloaded.use().needsValues() ? null : PointRoute.of(bound.tables(), filters);
        List<Filter.Indexed> lookUps =
                filters.stream().flatMap(filter -> filter.lookUps().stream()).toList();
        return new Direct(
                bound.tables(),
                filters,
                point,
                splices.cut(tokens.all()),
                needsDefaultNode,
                bound.calls(tokens.all()).stream()
                        .map(Bound.Call::kind)
                        .filter(kind -> kind != FunctionKind.AGGREGATE)
                        .max(Comparator.naturalOrder())
                        .orElse(FunctionKind.PURE),
                offloaded.use(),
                !lookUps.isEmpty(),
                lookUps.stream().allMatch(lookUp -> lookUp.isForOneRow() && isRequired(lookUp.source())),
                point == null ? LimitedLockPlanner.plan(this, outline) : null);
    }

    /** Whether each row that the statement gives or changes has a row of the source in it. */
    private boolean isRequired(Source source) {
        Block block = source.block();
        Select top =
                outline instanceof Query query ? query.lone() : outline instanceof Change change ? change.rows() : null;
        return top != null
                && top.span().equals(block.select().span())
                && block.preserved().contains(source)
                && !Grouping.of(bound, block).aggregated();
    }

    String quote(String name) {
        return tokens.syntax().quote(name);
    }

    Template expression(Ref column) {
        String source = column.source().name();
        return Template.of((source.isEmpty() ? "" : quote(source) + ".") + quote(column.column()));
    }

    Template expression(Output output) {
        Span span = output.expression();
        return span == null ? expression(Objects.requireNonNull(output.ref())) : cut(span);
    }

    /** Null unless it is a table's column. */
    @Nullable
    ColumnType type(@Nullable Ref ref) {
        Column column = ref == null ? null : bound.column(ref);
        return column == null ? null : column.type();
    }

    /** The column as a source of join keys, if it can be one. */
    @Nullable
    Ref origin(@Nullable Ref ref) {
        return ref != null && ref.source().isTable() && !OffloadAnalysis.hasOffloaded(ref.source()) ? ref : null;
    }

    boolean hasParameter(Span span) {
        return span.anyMatch(at -> tokens.is(at, TokenKind.PARAMETER));
    }

    /** Whether it is a literal or a parameter, perhaps with a sign or a cast. */
    boolean isLiteral(Output output) {
        Span span = output.expression();
        return span != null && Operand.simple(tokens, span) != null;
    }

    /** Adds the output to the stage, and returns its label there. */
    String stage(Output output, Stage stage) {
        return Stage.label(stage.add(expression(output), type(output.ref()), origin(output.ref())));
    }

    /** On MySQL a text made from literals yields to any column's collation, which a staged one would not. */
    boolean mayYieldCollation(Span span) {
        return has(Feature.LITERALS_YIELD_COLLATION)
                && span.anyMatch(at -> (tokens.is(at, TokenKind.STRING)
                                || tokens.is(at, TokenKind.PARAMETER)
                                || tokens.is(at, "COLLATE"))
                        && !Expressions.isComparison(tokens, at - 1));
    }

    /** Whether every parameter is in a condition or a limit, where it cannot change a column's type or label. */
    boolean hasFixedColumns() {
        if (fixedColumns == null) {
            fixedColumns = findFixedColumns();
        }
        return fixedColumns;
    }

    private boolean findFixedColumns() {
        List<Span> conditions = new ArrayList<>();
        for (Block block : bound.blocks()) {
            Select select = block.select();
            if (hasParameter(select.itemList())) {
                return false;
            }
            conditions.add(select.where());
            conditions.add(select.having());
            block.joins().forEach(join -> conditions.add(join.on()));
        }
        BitSet harmless = new BitSet();
        conditions.stream().filter(span -> !span.isEmpty()).forEach(span -> harmless.set(span.from(), span.to()));
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.is(at, TokenKind.PARAMETER) && !Tail.countsRowsAt(tokens, at) && !harmless.get(at)) {
                return false;
            }
        }
        return bound.calls(tokens.all()).stream()
                .noneMatch(call -> tokens.is(call.span().from(), TokenKind.VARIABLE));
    }

    /** MySQL's label for an unnamed expression. Its names cannot hold a character of four bytes. */
    String label(Span expression) {
        return tokens.text(expression).replaceAll("[^\\x{0}-\\x{FFFF}]", "?");
    }

    /** The alias that keeps an output's name when its expression is rewritten; empty if nothing can name it. */
    String aliasFor(Output output) {
        String name = output.name();
        Span span = output.expression();
        if (name == null && span != null && has(Feature.SPLICING_CHANGES_LABELS) && !hasParameter(span)) {
            String label = label(span);
            name = label.length() <= LONGEST_COLUMN_NAME ? label : null;
        }
        return name == null ? "" : " AS " + quote(name);
    }
}
