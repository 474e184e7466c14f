package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.plan.OffloadedUse.Assigned;
import io.shardjdbc.internal.plan.OffloadedUse.Position;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Grouping;
import io.shardjdbc.internal.plan.bind.Operand;
import io.shardjdbc.internal.plan.bind.Ordering;
import io.shardjdbc.internal.plan.bind.Output;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Assignment;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.TokenKind;
import io.shardjdbc.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a statement needs the value of an offloaded column. A reference will do in three places: as a column of
 * the final result, as the target of an assignment, and before IS NULL. Anything else that may be such a column counts.
 */
final class OffloadAnalysis {
    private final Bound bound;
    private final Tokens tokens;

    /** The tokens that stand for a value. */
    private final NavigableSet<Integer> reads = new TreeSet<>();

    private final List<Position> shown = new ArrayList<>();
    private final List<Assigned> assigned = new ArrayList<>();
    private boolean assignsComputedValue;

    OffloadAnalysis(Bound bound, Outline outline) {
        this.bound = bound;
        this.tokens = bound.tokens();
        List<Source> offloading =
                bound.tables().stream().filter(OffloadAnalysis::hasOffloaded).toList();
        if (!offloading.isEmpty()) {
            offloading.forEach(this::findReads);
            passReferences(outline);
        }
    }

    private void passReferences(Outline outline) {
        if (outline instanceof Query query) {
            passResult(query.lone());
        } else if (outline instanceof Insert insert) {
            passReturning(insert.returning());
            // Whether an upsert changes a row, and so what it counts, depends on the values.
            insert.assignments().stream()
                    .filter(assignment ->
                            bound.written().sources().stream().anyMatch(target -> assigned(target, assignment) != null))
                    .forEach(assignment -> reads.add(assignment.column().from()));
        } else if (outline instanceof Change change) {
            passReturning(change.returning());
            change.assignments().forEach(this::noteAssignment);
            assignsComputedValue |= change.verb() == Change.Verb.MERGE
                    && bound.written().sources().stream().anyMatch(OffloadAnalysis::hasOffloaded);
        }
    }

    static boolean hasOffloaded(Source source) {
        return source.isTable() && !source.table().config().offload().isEmpty();
    }

    static boolean isOffloaded(Table table, @Nullable Column column) {
        return column != null
                && table.config().offload().stream()
                        .map(table::configuredColumn)
                        .anyMatch(column::equals);
    }

    OffloadedUse use() {
        return new OffloadedUse(needsValues(), List.copyOf(shown), List.copyOf(assigned));
    }

    boolean needsValues() {
        return !reads.isEmpty();
    }

    boolean needsValuesIn(Span span) {
        return !span.isEmpty() && !reads.subSet(span.from(), span.to()).isEmpty();
    }

    /** Whether the column is staged with its values, so that its shards can neither filter nor sort by it. */
    boolean isFilledIn(Ref ref) {
        return needsValues() && offloaded(ref) != null;
    }

    /** Whether the text may run on the tables themselves. */
    boolean runsOnShards() {
        return !needsValues() && !assignsComputedValue;
    }

    /** Whether the write must run on a copy of its rows that has their values. */
    boolean needsScratch(List<Source> targets) {
        return assignsComputedValue || (needsValues() && targets.stream().anyMatch(OffloadAnalysis::hasOffloaded));
    }

    private void findReads(Source source) {
        for (Bound.Mention mention : bound.mentions(tokens.all())) {
            if (mayRead(mention, source) && !testsForNull(mention)) {
                reads.add(mention.path().from());
            }
        }
        Block block = source.block();
        Select select = block.select();
        boolean exists = Expressions.isUnderExists(tokens, select.span());
        for (Select.Item item : exists && !select.distinct() ? List.<Select.Item>of() : select.items()) {
            if (tokens.is(item.expression().from(), "*")) {
                reads.add(item.expression().from());
            }
        }
        if (block.joins().stream()
                .anyMatch(
                        join -> join.natural() || join.using().stream().anyMatch(name -> isOffloaded(source, name)))) {
            reads.add(source.mention().span().from());
        }
    }

    private boolean mayRead(Bound.Mention mention, Source source) {
        Ref ref = mention.ref();
        if (ref != null) {
            return ref.source().equals(source) && offloaded(ref) != null;
        }
        // A star, a whole row, a field of a value, or the row that an upsert proposes.
        return mention.path()
                .anyMatch(at -> tokens.isName(at)
                        && (isOffloaded(source, tokens.name(at))
                                || tokens.syntax().sameTable(tokens.name(at), source.name())
                                || (tokens.is(at, "EXCLUDED") && (!tokens.is(at + 1, ".") || tokens.is(at + 2, "*")))));
    }

    private boolean testsForNull(Bound.Mention mention) {
        Span path = mention.path();
        return mention.ref() != null
                && tokens.isAny(path.from() - 1, "WHERE", "ON", "AND", "OR", "WHEN", "(")
                && (tokens.are(path.to(), "IS", "NULL") || tokens.are(path.to(), "IS", "NOT", "NULL"));
    }

    /** Leaves the select list's references for the last moment, if nothing else needs a value. */
    private void passResult(@Nullable Select select) {
        Block block = select == null || reads.isEmpty() ? null : bound.block(select);
        List<Output> outputs = block == null ? null : bound.outputs(block);
        if (block == null || outputs == null || !onlyShows(block)) {
            return;
        }
        NavigableSet<Integer> others = new TreeSet<>(reads);
        for (Select.Item item : block.select().items()) {
            Span expression = item.expression();
            Ref ref = bound.ref(expression);
            if (Expressions.isStar(tokens, expression)
                    || (ref != null && ref.source().isTable())) {
                others.subSet(expression.from(), expression.to()).clear();
            }
        }
        if (others.isEmpty()) {
            reads.clear();
            for (int i = 0; i < outputs.size(); i++) {
                show(i, outputs.get(i).ref());
            }
        }
    }

    /** Whether the block neither compares its offloaded outputs nor uses them under their aliases. */
    private boolean onlyShows(Block block) {
        Select select = block.select();
        List<Ordering.OrderKey> order = Ordering.of(bound, block);
        if (order == null
                || order.stream().anyMatch(key -> offloaded(key.value().ref()) != null)
                || select.distinct()
                || select.unusual()
                || Grouping.of(bound, block).aggregated()
                || tokens.hasOutsideBrackets("INTO")) {
            return false;
        }
        for (Bound.Mention mention : bound.mentions(select.span())) {
            Span path = mention.path();
            Output alias = path.size() == 1 ? Ordering.named(bound, block, path.from()) : null;
            if (alias != null && offloaded(alias.ref()) != null && offloaded(mention.ref()) == null) {
                return false;
            }
        }
        return true;
    }

    private void passReturning(Span returning) {
        List<Source> sources = bound.written().sources();
        if (returning.isEmpty() || sources.stream().noneMatch(OffloadAnalysis::hasOffloaded)) {
            return;
        } else if (sources.size() > 1) {
            reads.add(returning.from());
            return;
        }
        Source target = sources.get(0);
        int index = 0;
        for (Span item : tokens.split(returning, ",")) {
            Span named =
                    item.size() > 2 && tokens.is(item.last() - 1, "AS") ? new Span(item.from(), item.last() - 1) : item;
            Ref ref = bound.ref(named);
            if (Expressions.isStar(tokens, item)) {
                for (Column column : target.table().columns()) {
                    if (!column.invisible()) {
                        show(index++, target.ref(column));
                    }
                }
            } else {
                show(index++, ref);
            }
            if (ref != null || Expressions.isStar(tokens, item)) {
                reads.subSet(item.from(), item.to()).clear();
            }
        }
    }

    private void show(int index, @Nullable Ref ref) {
        Column column = offloaded(ref);
        if (ref != null && column != null) {
            shown.add(new Position(index, ref.source().table(), column));
        }
    }

    private void noteAssignment(Assignment assignment) {
        for (Source target : bound.written().sources()) {
            Column column = assigned(target, assignment);
            if (column == null) {
                continue;
            }
            reads.remove(assignment.column().from());
            Span span = assignment.value();
            Operand value = span == null ? null : Operand.simple(tokens, span);
            Table table = target.table();
            // A fresh reference always differs from the old one, and would restamp a row whose value did not.
            boolean stamped = table.columns().stream().anyMatch(each -> each.onUpdateSql() != null);
            if (value == null || !canBeSwapped(value, column) || stamped) {
                assignsComputedValue = true;
            } else {
                assigned.add(new Assigned(value, table, column));
            }
        }
    }

    /** H2 lets a numbered parameter serve in several places. */
    private boolean canBeSwapped(Operand value, Column column) {
        int token = value.token();
        return value.cast() == null
                && (tokens.text(token).equals("?")
                        || tokens.is(token, "NULL")
                        || (tokens.is(token, TokenKind.STRING) && column.type().kind() == Kind.TEXT));
    }

    /** The offloaded column of the target that the assignment writes, if it does. */
    private @Nullable Column assigned(Source target, Assignment assignment) {
        Column column = hasOffloaded(target) ? bound.assigned(target, assignment) : null;
        return column != null && isOffloaded(target.table(), column) ? column : null;
    }

    private static @Nullable Column offloaded(@Nullable Ref ref) {
        return ref != null && ref.source().isTable() && isOffloaded(ref.source(), ref.column())
                ? ref.source().table().column(ref.column())
                : null;
    }

    private static boolean isOffloaded(Source source, String name) {
        return isOffloaded(source.table(), source.table().column(name));
    }
}
