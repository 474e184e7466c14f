package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.query.FunctionKind;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Keywords;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement with its names resolved: its blocks and tables, and the columns and functions in any span of it. */
public final class Bound {
    /** A name in an expression. {@code ref} is null unless we are sure which column it is. */
    public record Mention(Span path, @Nullable Ref ref) {}

    /** A function call with its FILTER and OVER clauses, or a word that acts like one. */
    public record Call(
            Span span,
            FunctionKind kind,
            boolean windowed,
            @Nullable Block block) {
        public boolean isAggregate() {
            return kind == FunctionKind.AGGREGATE && !windowed;
        }
    }

    private final Tokens tokens;
    private final Binder binder;
    private final Resolver resolver;
    private final boolean assignsVariables;
    private final NavigableMap<Integer, Mention> mentions = new TreeMap<>();
    private final NavigableMap<Integer, Call> calls = new TreeMap<>();

    private final NavigableMap<Integer, Block> blocksByStart = new TreeMap<>();
    private final NavigableMap<Integer, Source> tablesByStart = new TreeMap<>();
    private final Map<Block, List<Call>> callsByBlock = new HashMap<>();
    private final Map<Block, OutputsByName> labels = new HashMap<>();
    private final Map<Ref, Optional<Column>> columns = new HashMap<>();

    /** The tokens of the functions, variables and tables that only the default node may have. */
    private final NavigableSet<Integer> onDefaultNode = new TreeSet<>();

    /** The tokens of the aggregates that group the rows of a block around their own. */
    private final NavigableSet<Integer> outerAggregates = new TreeSet<>();

    private final Runnable checkpoint;

    /** {@code checkpoint} is run all through planning, which it can end by throwing. */
    public Bound(Tokens tokens, Outline outline, Schema schema, Runnable checkpoint) throws SQLException {
        this.tokens = tokens;
        this.checkpoint = checkpoint;
        this.binder = new Binder(tokens, schema);
        binder.bind(outline);
        this.resolver = new Resolver(tokens, binder);
        this.assignsVariables = tokens.all()
                .anyMatch(at -> tokens.is(at, TokenKind.VARIABLE)
                        && (tokens.is(at + 1, ":=") || tokens.are(at - 2, "SET", "(")));
        // In the order of the text, a chain of common table expressions is followed one link at a time.
        blocks().forEach(resolver::outputs);
        findNames(schema);
        index();
    }

    private void findNames(Schema schema) throws SQLException {
        int aggregateEnd = 0;
        for (int at = 0; at < tokens.size(); at++) {
            checkpoint.run();
            Scope scope = binder.scopes[at];
            FunctionKind kind = scope == null ? null : kindAt(at, schema);
            if (scope != null && kind != null) {
                Call call = call(at, kind, scope);
                calls.put(at, call);
                aggregateEnd =
                        call.isAggregate() ? Math.max(aggregateEnd, call.span().to()) : aggregateEnd;
            } else if (scope != null && Expressions.startsReference(tokens, at)) {
                Span path = Expressions.path(tokens, at);
                Ref ref = resolver.resolve(path);
                if (ref != null && at >= aggregateEnd && isHiddenFromHaving(path, ref)) {
                    ref = null;
                }
                if (ref != null || path.size() > 1 || !Keywords.isPart(tokens, at) || resolver.mayName(at)) {
                    mentions.put(at, new Mention(path, ref));
                }
            }
        }
    }

    /** MySQL's HAVING sees only the columns that its block selects or groups by, and seeks any other further out. */
    private boolean isHiddenFromHaving(Span path, Ref ref) {
        Block block = ref.source().block;
        Select select = block.select;
        return block.nested
                && select.having().contains(path)
                && tokens.has(Feature.HAVING_PREFERS_ALIAS)
                && Stream.concat(
                                select.items().stream().map(Select.Item::expression),
                                tokens.split(select.groupBy(), ",").stream())
                        .noneMatch(shown -> Expressions.isStar(tokens, shown) || ref.equals(ref(shown)));
    }

    private void index() {
        for (Block block : blocks()) {
            blocksByStart.put(block.select.span().from(), block);
            for (Source source : block.sources) {
                if (source.isTable()) {
                    tablesByStart.put(source.mention().span().from(), source);
                } else if (source.isForeign()
                        && !tokens.is(source.mention().span().from(), "DUAL")) {
                    onDefaultNode.add(source.mention().span().from());
                }
            }
        }
        calls.forEach((at, call) -> {
            if (call.kind() == FunctionKind.UNPROVEN) {
                onDefaultNode.add(at);
            }
            if (call.isAggregate() && groupsOuterBlock(call)) {
                outerAggregates.add(at);
            }
            if (call.block() != null) {
                callsByBlock
                        .computeIfAbsent(call.block(), block -> new ArrayList<>())
                        .add(call);
            }
        });
    }

    /** It does if it has only that block's columns, or stands where its own block allows no aggregate. */
    private boolean groupsOuterBlock(Call aggregate) {
        Block own = aggregate.block();
        List<Block> read = mentions(aggregate.span()).stream()
                .map(Mention::ref)
                .filter(Objects::nonNull)
                .map(ref -> ref.source().block)
                .toList();
        boolean inCondition = own != null
                && (own.select.where().contains(aggregate.span())
                        || own.select.fromClause().contains(aggregate.span()));
        return inCondition || (!read.isEmpty() && read.stream().noneMatch(block -> block.equals(own)));
    }

    private static boolean anyIn(NavigableSet<Integer> places, Span span) {
        Integer first = places.ceiling(span.from());
        return first != null && first < span.to();
    }

    private <T> Collection<T> within(NavigableMap<Integer, T> byToken, Span span) {
        checkpoint.run();
        return span.isEmpty()
                ? List.of()
                : byToken.subMap(span.from(), span.to()).values();
    }

    private @Nullable FunctionKind kindAt(int at, Schema schema) throws SQLException {

        // A session's variables are copied to every node, but only the default node's changes are copied back.
        if (tokens.is(at, TokenKind.VARIABLE)) {
            return assignsVariables ? FunctionKind.UNPROVEN : FunctionKind.STABLE;
        }
        if (!tokens.isName(at)) {
            return Keywords.isClock(tokens, at) ? FunctionKind.STABLE : null;
        }
        if (Expressions.isCall(tokens, at)) {
            boolean stored = tokens.is(at - 1, ".") && tokens.has(Feature.QUALIFIED_CALL_IS_STORED);
            return stored ? FunctionKind.UNPROVEN : schema.function(tokens.name(at));
        }
        if (tokens.isAny(at, "ANY", "SOME")
                && tokens.has(Feature.ANY_IS_AGGREGATE)
                && !Expressions.isComparison(tokens, at - 1)) {
            return FunctionKind.AGGREGATE;
        }
        if (tokens.are(at, "VALUE", "FOR")
                || tokens.isAny(at, "CURRENT_CATALOG", "CURRENT_SCHEMA", "INTO")
                || (tokens.has(Feature.PSEUDO_COLUMNS) && tokens.isAny(at, "ROWNUM", "NEXTVAL"))) {
            return FunctionKind.UNPROVEN;
        }
        return Keywords.isClock(tokens, at) ? FunctionKind.STABLE : null;
    }

    private Call call(int at, FunctionKind kind, Scope scope) {
        int end = tokens.is(at + 1, "(") ? tokens.after(at + 1) : at + 1;
        while (true) {
            if (tokens.are(end, "WITHIN", "GROUP", "(")) {
                end = tokens.after(end + 2);
            } else if (tokens.are(end, "FILTER", "(")) {
                end = tokens.after(end + 1);
            } else if (tokens.isAny(end, "IGNORE", "RESPECT") && tokens.is(end + 1, "NULLS")) {
                end += 2;
            } else {
                break;
            }
        }
        boolean windowed = tokens.is(end, "OVER") && end + 1 < tokens.size();
        return new Call(new Span(at, windowed ? tokens.after(end + 1) : end), kind, windowed, scope.block());
    }

    public Tokens tokens() {
        return tokens;
    }

    /** Outer ones first. */
    public List<Block> blocks() {
        return binder.blocks;
    }

    public Block block(Select select) {
        return resolver.block(select);
    }

    /** The block of a write's target. */
    public Block written() {
        return Objects.requireNonNull(binder.written, "not a write");
    }

    /** Those of every block. */
    public Stream<Source> sources() {
        return blocks().stream().flatMap(block -> block.sources.stream());
    }

    /** The sources that are tables of the logical database. */
    public List<Source> tables() {
        return binder.tables;
    }

    public List<Source> tablesIn(Span span) {
        return within(tablesByStart, span).stream()
                .filter(source -> span.contains(source.mention().span()))
                .sorted(Comparator.comparingInt(Source::index))
                .toList();
    }

    /** The blocks that lie wholly in the span. */
    public List<Block> blocksIn(Span span) {
        return within(blocksByStart, span).stream()
                .filter(block -> span.contains(block.select.span()))
                .sorted(Comparator.comparingInt(block -> block.index))
                .toList();
    }

    public Collection<Mention> mentions(Span span) {
        return within(mentions, span);
    }

    public @Nullable Mention mentionAt(int token) {
        return mentions.get(token);
    }

    public Collection<Call> calls(Span span) {
        return within(calls, span);
    }

    /** Whether every function in the span is of this kind or a tamer one. */
    public boolean callsAtMost(Span span, FunctionKind kind) {
        return calls(span).stream().allMatch(call -> call.kind().compareTo(kind) <= 0);
    }

    /** Whether some function in the span is of this kind. */
    public boolean calls(Span span, FunctionKind kind) {
        return calls(span).stream().anyMatch(call -> call.kind() == kind);
    }

    /** The block's own aggregates, without those of its subqueries. */
    public List<Call> aggregates(Block block) {
        return ownCalls(block).filter(Call::isAggregate).toList();
    }

    private Stream<Call> ownCalls(Block block) {
        return callsByBlock.getOrDefault(block, List.of()).stream()
                .filter(call -> block.select.span().contains(call.span()));
    }

    /** Whether some subquery in the span has an aggregate that groups a block around it, unseen. */
    public boolean hasOuterAggregate(Span span) {
        return anyIn(outerAggregates, span);
    }

    public List<Call> windows(Block block) {
        return ownCalls(block).filter(Call::windowed).toList();
    }

    /** Whether the span needs what only the default node may have: a function, a variable or a table. */
    public boolean needsDefaultNode(Span span) {
        return anyIn(onDefaultNode, span);
    }

    /** Whether the name is no column's, but that of a source whose whole row it stands for. */
    public boolean isWholeRow(Mention mention) {
        Scope scope = binder.scopes[mention.path().from()];
        Block block = scope == null ? null : scope.block();
        return mention.ref() == null
                && mention.path().size() == 1
                && block != null
                && block.sources.stream()
                        .anyMatch(source ->
                                source.name.equals(tokens.name(mention.path().from())));
    }

    /** Whether the name can be the alias of an output, in a block within the span. */
    public boolean isAlias(Mention mention, Span span) {
        int at = mention.path().from();
        for (Scope scope = binder.scopes[at]; scope != null && mention.path().size() == 1; scope = scope.outer()) {
            Block block = scope.block();
            if (block != null
                    && span.contains(block.select.span())
                    && block.seesAliasesAt(at)
                    && Ordering.named(this, block, at) != null) {
                return true;
            }
        }
        return false;
    }

    /** Whether the name is one of these columns that every table has without declaring it. */
    public boolean isSystemColumn(Mention mention, String... names) {
        int last = mention.path().last();
        return mention.ref() == null
                && tokens.isName(last)
                && Stream.of(names).anyMatch(tokens.name(last)::equalsIgnoreCase)
                && !isAlias(mention, tokens.all())
                // After a union, a name can only be an output's.
                && Objects.requireNonNull(binder.scopes[mention.path().from()]).block() != null;
    }

    /** The column that is the whole expression, if so. */
    public @Nullable Ref ref(Span expression) {
        checkpoint.run();
        Span path = expression.isEmpty() ? null : Expressions.asReference(tokens, expression);
        Mention mention = path == null ? null : mentions.get(path.from());
        return mention == null ? null : mention.ref();
    }

    /** The column that is all that the block selects, if so. */
    @Nullable
    Ref soleColumn(Select select) {
        return select.items().size() == 1 ? ref(select.items().get(0).expression()) : null;
    }

    /** The column of the target, a table, that the assignment writes, if it does. */
    public @Nullable Column assigned(Source target, Assignment assignment) {
        Span name = assignment.column();
        return name.size() == 1 || target.equals(qualifier(name))
                ? target.table().column(tokens.name(name.last()))
                : null;
    }

    /** The source that a dotted name, which may end in a star, belongs to. */
    public @Nullable Source qualifier(Span path) {
        return resolver.qualifier(path);
    }

    /** The column of this name that one side of a join offers. */
    public @Nullable Ref offered(Block block, From side, String name) {
        return resolver.offered(block, side, name);
    }

    /** Null if a star stands for columns that we cannot list. */
    public @Nullable List<Output> outputs(Block block) {
        return resolver.outputs(block);
    }

    /** The outputs that are written out, so without those that stars stand for. */
    public List<Output> writtenOutputs(Block block) {
        return block.select.items().stream()
                .filter(item -> !Expressions.isStar(tokens, item.expression()))
                .map(resolver::output)
                .toList();
    }

    OutputsByName labels(Block block) {
        return labels.computeIfAbsent(block, key -> new OutputsByName(writtenOutputs(block), tokens.syntax()));
    }

    /** A derived source's columns, if we can list them. */
    List<Output> columns(Source derived) {
        return Objects.requireNonNullElse(resolver.columns(derived), List.of());
    }

    /** For a derived source's column, the column inside that it passes on. */
    public @Nullable Ref inner(Ref ref) {
        OutputsByName offered = resolver.labels(ref.source());
        Output found = offered == null
                ? null
                : Each.find(offered.named(ref.column()), column -> ref.column().equals(column.name()));
        return found == null ? null : found.ref();
    }

    /** The table column behind a reference, through any derived tables. */
    public @Nullable Column column(Ref ref) {
        checkpoint.run();
        Set<Ref> passed = new HashSet<>();
        Ref found = ref;
        // A common table expression may read itself.
        while (found != null && found.source().table == null && !columns.containsKey(found)) {
            found = passed.add(found) ? inner(found) : null;
        }
        Optional<Column> column = found == null
                ? Optional.empty()
                : found.source().isTable()
                        ? Optional.ofNullable(found.source().table().column(found.column()))
                        : columns.getOrDefault(found, Optional.empty());
        passed.forEach(each -> columns.put(each, column));
        return column.orElse(null);
    }
}
