package io.shardjdbc.plan.bind;

import io.shardjdbc.catalog.Column;
import io.shardjdbc.dialect.Dialect;
import io.shardjdbc.dialect.query.FunctionKind;
import io.shardjdbc.sql.Expressions;
import io.shardjdbc.sql.From;
import io.shardjdbc.sql.Outline;
import io.shardjdbc.sql.Select;
import io.shardjdbc.sql.Span;
import io.shardjdbc.sql.TokenKind;
import io.shardjdbc.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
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

    public Bound(Tokens tokens, Outline outline, Schema schema) throws SQLException {
        this.tokens = tokens;
        this.binder = new Binder(tokens, schema);
        binder.bind(outline);
        this.resolver = new Resolver(tokens, binder);
        this.assignsVariables = IntStream.range(0, tokens.size())
                .anyMatch(at -> tokens.is(at, TokenKind.VARIABLE)
                        && (tokens.is(at + 1, ":=") || tokens.are(at - 2, "SET", "(")));
        for (int at = 0; at < tokens.size(); at++) {
            Scope scope = binder.scopes[at];
            FunctionKind kind = scope == null ? null : kindAt(at, schema);
            if (scope != null && kind != null) {
                calls.put(at, call(at, kind, scope));
            } else if (scope != null && Expressions.startsReference(tokens, at)) {
                Span path = Expressions.path(tokens, at);
                Ref ref = resolver.resolve(path);
                if (ref != null || path.size() > 1 || !Expressions.isSyntax(tokens, at) || resolver.mayName(at)) {
                    mentions.put(at, new Mention(path, ref));
                }
            }
        }
    }

    private @Nullable FunctionKind kindAt(int at, Schema schema) throws SQLException {
        Dialect dialect = tokens.syntax().dialect();
        // A session's variables are copied to every node, but only the default node's changes are copied back.
        if (tokens.is(at, TokenKind.VARIABLE)) {
            return assignsVariables ? FunctionKind.UNPROVEN : FunctionKind.STABLE;
        }
        if (!tokens.isName(at)) {
            return Expressions.readsClock(tokens, at) ? FunctionKind.STABLE : null;
        }
        if (Expressions.isCall(tokens, at)) {
            boolean stored = tokens.is(at - 1, ".") && dialect != Dialect.POSTGRESQL;
            return stored ? FunctionKind.UNPROVEN : schema.function(tokens.name(at));
        }
        if (dialect == Dialect.H2 && tokens.isAny(at, "ANY", "SOME") && !Expressions.isComparison(tokens, at - 1)) {
            return FunctionKind.AGGREGATE;
        }
        if (tokens.are(at, "VALUE", "FOR")
                || tokens.isAny(at, "CURRENT_CATALOG", "CURRENT_SCHEMA", "INTO")
                || (dialect == Dialect.H2 && tokens.isAny(at, "ROWNUM", "NEXTVAL"))) {
            return FunctionKind.UNPROVEN;
        }
        return Expressions.readsClock(tokens, at) ? FunctionKind.STABLE : null;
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

    /** The sources that are tables of the logical database. */
    public List<Source> tables() {
        return binder.tables;
    }

    public List<Source> tablesIn(Span span) {
        return tables().stream()
                .filter(source -> span.contains(source.mention().span()))
                .toList();
    }

    /** The blocks that lie wholly in the span. */
    public List<Block> blocksIn(Span span) {
        return blocks().stream()
                .filter(block -> span.contains(block.select.span()))
                .toList();
    }

    public Collection<Mention> mentions(Span span) {
        return span.isEmpty()
                ? List.of()
                : mentions.subMap(span.from(), span.to()).values();
    }

    public @Nullable Mention mentionAt(int token) {
        return mentions.get(token);
    }

    public Collection<Call> calls(Span span) {
        return span.isEmpty() ? List.of() : calls.subMap(span.from(), span.to()).values();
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
        return calls(block.select.span()).stream()
                .filter(call -> call.isAggregate() && block.equals(call.block()))
                .toList();
    }

    public List<Call> windows(Block block) {
        return calls(block.select.span()).stream()
                .filter(call -> call.windowed() && block.equals(call.block()))
                .toList();
    }

    /** Whether the span needs what only the default node may have: a function, a variable or a table. */
    public boolean needsDefaultNode(Span span) {
        return calls(span, FunctionKind.UNPROVEN)
                || blocks().stream()
                        .flatMap(block -> block.sources.stream())
                        .anyMatch(source -> source.isForeign()
                                && span.contains(source.mention().span())
                                && !tokens.is(source.mention().span().from(), "DUAL"));
    }

    /** Whether the name is one of these columns that every table has without declaring it. */
    public boolean isSystemColumn(Mention mention, String... names) {
        int last = mention.path().last();
        return mention.ref() == null
                && tokens.isName(last)
                && Stream.of(names).anyMatch(tokens.name(last)::equalsIgnoreCase)
                && blocks().stream()
                        .flatMap(block -> block.select.items().stream())
                        .noneMatch(item -> tokens.name(last).equalsIgnoreCase(item.alias()));
    }

    /** The column that is the whole expression, if so. */
    public @Nullable Ref ref(Span expression) {
        Span path = expression.isEmpty() ? null : Expressions.asReference(tokens, expression);
        Mention mention = path == null ? null : mentions.get(path.from());
        return mention == null ? null : mention.ref();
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
        List<Output> written = new ArrayList<>();
        for (Select.Item item : block.select.items()) {
            if (!Expressions.isStar(tokens, item.expression())) {
                written.add(resolver.output(item));
            }
        }
        return written;
    }

    /** A derived source's columns, if we can list them. */
    List<Output> columns(Source derived) {
        return Objects.requireNonNullElse(resolver.columns(derived), List.of());
    }

    /** For a derived source's column, the column inside that it passes on. */
    public @Nullable Ref inner(Ref ref) {
        for (Output column : columns(ref.source())) {
            if (ref.column().equals(column.name())) {
                return column.ref();
            }
        }
        return null;
    }

    /** The table column behind a reference, through any derived tables. */
    public @Nullable Column column(Ref ref) {
        Ref found = ref;
        // Each step goes into another block, unless a common table expression reads itself.
        for (int steps = blocks().size(); found != null && steps >= 0; steps--) {
            if (found.source().table != null) {
                return found.source().table.column(found.column());
            }
            found = inner(found);
        }
        return null;
    }
}
