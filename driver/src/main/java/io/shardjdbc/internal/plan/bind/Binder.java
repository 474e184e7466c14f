package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Blocks;
import io.shardjdbc.internal.sql.Change;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Insert;
import io.shardjdbc.internal.sql.Outline;
import io.shardjdbc.internal.sql.Query;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.SetOperand;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Walks an outline, finding the table behind each name and the scope in which each token is read. */
final class Binder {
    /** A common table expression in reach, and the ones declared before it. */
    private record Ctes(
            Outline.Cte cte, List<Source> readers, @Nullable Ctes earlier) {}

    private final Tokens tokens;
    private final Schema schema;

    /** Null for a token that is no part of an expression. */
    final @Nullable Scope[] scopes;

    /** Outer ones first. */
    final List<Block> blocks = new ArrayList<>();

    final IdentityHashMap<Select, Block> bySelect = new IdentityHashMap<>();
    final List<Source> tables = new ArrayList<>();

    /** Spares the names of tables a walk through every common table expression. */
    private final Set<String> cteNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    /** The block of a write's target. */
    @Nullable
    Block written;

    Binder(Tokens tokens, Schema schema) {
        this.tokens = tokens;
        this.schema = schema;
        this.scopes = new Scope[tokens.size()];
    }

    void bind(Outline outline) throws SQLException {
        if (outline instanceof Query query) {
            query(query, Scope.TOP, null);
        } else if (outline instanceof Change change) {
            change(change);
        } else {
            insert((Insert) outline);
        }
    }

    private void change(Change change) throws SQLException {
        Block block = open(change.rows(), Scope.TOP);
        written = block;
        Scope scope = new Scope(block, change.rows().from(), Scope.TOP);
        mark(tokens.all(), scope);
        mark(new Span(0, change.rows().fromClause().to()), null);
        contents(block, scope, with(change.with(), Scope.TOP, null), true);
    }

    private void insert(Insert insert) throws SQLException {
        Block block = open(Select.over(insert.target()), Scope.TOP);
        written = block;
        Scope scope = new Scope(block, insert.target(), Scope.TOP);
        from(insert.target(), block, Scope.TOP, Scope.TOP, null, true);
        mark(new Span(insert.options().to(), tokens.size()), scope);
        Ctes ctes = with(insert.with(), Scope.TOP, null);
        if (insert.source() != null) {
            query(insert.source(), Scope.TOP, ctes);
        }
        subqueries(insert.subqueries(), ctes);
    }

    private void mark(Span span, @Nullable Scope scope) {
        Arrays.fill(scopes, span.from(), Math.max(span.from(), span.to()), scope);
    }

    private Block open(Select select, Scope outer) {
        Block block = new Block(select, blocks.size(), outer.outer() != null);
        bySelect.put(select, block);
        blocks.add(block);
        return block;
    }

    private @Nullable Ctes with(Outline.With with, Scope outer, @Nullable Ctes inReach) throws SQLException {
        List<@Nullable Ctes> before = new ArrayList<>();
        Ctes all = inReach;
        for (Outline.Cte cte : with.tables()) {
            before.add(all);
            cteNames.add(cte.name());
            all = new Ctes(cte, new ArrayList<>(), all);
        }
        before.add(all);
        for (int i = 0; i < with.tables().size(); i++) {
            Ctes withItself = tokens.has(Feature.CTES_SEE_LATER_ONES) ? all : before.get(i + 1);
            query(with.tables().get(i).query(), outer, with.recursive() ? withItself : before.get(i));
        }
        return all;
    }

    private void query(Query query, Scope outer, @Nullable Ctes inReach) throws SQLException {
        mark(query.span(), null);
        mark(query.tail().span(), Scope.TOP.inner());
        Ctes ctes = with(query.with(), outer, inReach);
        for (SetOperand term : query.terms()) {
            if (term instanceof Query nested) {
                query(nested, outer, ctes);
            } else if (term instanceof Select select) {
                Block block = open(select, outer);
                Scope scope = new Scope(block, select.from(), outer);
                mark(select.span(), scope);
                mark(select.fromClause(), null);
                for (Select.Item item : select.items()) {
                    mark(new Span(item.expression().to(), item.span().to()), null);
                }
                contents(block, scope, ctes, false);
            } else {
                mark(term.span(), outer);
            }
        }
        subqueries(query.subqueries(), ctes);
    }

    private void contents(Block block, Scope scope, @Nullable Ctes ctes, boolean writes) throws SQLException {
        From from = block.select.from();
        Scope outer = scope.outer() == null ? Scope.TOP : scope.outer();
        if (from != null) {
            from(from, block, outer, outer, ctes, writes);
        }
        subqueries(block.select.subqueries(), ctes);
    }

    /** A subquery sees what the parenthesis before it sees. */
    private void subqueries(List<Query> subqueries, @Nullable Ctes ctes) throws SQLException {
        for (Query subquery : subqueries) {
            Scope around = scopes[subquery.span().from() - 1];
            query(subquery, around == null ? Scope.TOP : around, ctes);
        }
    }

    /**
     * @param left what a lateral item can see
     * @param target whether the first item is written to, and so cannot be a common table expression
     */
    private void from(From item, Block block, Scope outer, Scope left, @Nullable Ctes ctes, boolean target)
            throws SQLException {
        if (item instanceof From.Join join) {
            from(join.left(), block, outer, left, ctes, target);
            from(join.right(), block, outer, new Scope(block, join.left(), left), ctes, false);
            mark(join.on(), new Scope(block, join, outer));
            block.joins.add(join);
        } else if (item instanceof From.Function function) {
            block.add(new Source(item, block, function.alias()));
            mark(function.span(), left);
        } else if (item instanceof From.Derived derived) {
            Source source = new Source(item, block, derived.alias() == null ? "" : derived.alias());
            source.query = derived.query();
            source.renamed = derived.columns();
            block.add(source);
            Span inside = derived.query().span();
            mark(new Span(inside.from() - 1, inside.to() + 1), null);
            query(derived.query(), (derived.lateral() ? left : outer).inner(), ctes);
            Select lone = derived.query().lone();
            if (lone != null) {
                Objects.requireNonNull(bySelect.get(lone)).derived = source;
            }
        } else {
            From.Named named = (From.Named) item;
            Source source = new Source(item, block, named.visibleName());
            block.add(source);
            mark(named.span(), null);
            name(source, named, target && !tokens.has(Feature.CTE_HIDES_TARGET) ? null : ctes);
        }
    }

    private void name(Source source, From.Named named, @Nullable Ctes ctes) throws SQLException {
        boolean tableFirst = ctes != null
                && tokens.has(Feature.TABLE_HIDES_CTE)
                && schema.table(named.qualifier(), named.name()) != null;
        for (Ctes each = tableFirst || !cteNames.contains(named.name()) ? null : ctes;
                each != null && named.qualifier().isEmpty();
                each = each.earlier()) {
            if (Blocks.sameCte(tokens.syntax(), each.cte().name(), named.name())) {
                source.query = each.cte().query();
                source.renamed = each.cte().columns();
                each.readers().add(source);
                boolean shared =
                        each.readers().size() > 1 || source.query.span().contains(named.span());
                source.shared = shared;
                each.readers().get(0).shared |= shared;
                return;
            }
        }
        source.table = schema.table(named.qualifier(), named.name());
        if (source.table != null) {
            source.index = tables.size();
            tables.add(source);
        }
    }
}
