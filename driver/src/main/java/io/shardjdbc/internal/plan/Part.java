package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Facts;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Span;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tables of one block that are fetched as one: a single table, or co-located ones that are joined on their shards.
 *
 * @param join for several tables, the inner joins of plain tables that they are among
 */
record Part(List<Source> members, From.@Nullable Join join, Stage.StageRole role) {
    Block block() {
        return members.get(0).block();
    }

    boolean isJoin() {
        return join != null;
    }

    /** The block's tables, each in one part. Those that are {@code written} are joined to nothing. */
    static List<Part> of(Analysis analysis, Block block, List<Source> written) {
        List<Part> parts = new ArrayList<>();
        From from = block.select().from();
        if (from != null && written.isEmpty() && canRename(analysis, block)) {
            findJoins(analysis, block, from, parts);
        }
        for (Source source : block.sources()) {
            if (source.isTable() && parts.stream().noneMatch(part -> part.members.contains(source))) {
                Stage.StageRole read = source.isSharded() ? Stage.StageRole.STAGED : Stage.StageRole.WHOLE;
                parts.add(new Part(List.of(source), null, written.contains(source) ? Stage.StageRole.TARGET : read));
            }
        }
        return parts;
    }

    /** Joined tables' columns get new names, so every use of one must be written out and recognised. */
    static boolean canRename(Analysis analysis, Block block) {
        return !block.mergesColumns()
                && !block.select().unusual()
                && block.select().items().stream()
                        .noneMatch(item -> Expressions.isStar(analysis.tokens, item.expression()))
                && new UsedColumns(analysis).areAllResolved(block);
    }

    private static void findJoins(Analysis analysis, Block block, From item, List<Part> parts) {
        if (!(item instanceof From.Join join)) {
            return;
        }
        if (!isPlain(analysis, block, join)) {
            findJoins(analysis, block, join.left(), parts);
            findJoins(analysis, block, join.right(), parts);
            return;
        }
        boolean preserved = block.preserved().containsAll(block.under(join));
        List<Source> best = List.of();
        for (Source seed : block.under(join)) {
            List<Source> members = seed.isSharded() ? grow(analysis, block, join, preserved, seed) : List.of();
            best = members.size() > best.size() ? members : best;
        }
        if (best.size() > 1) {
            parts.add(new Part(best, join, Stage.StageRole.STAGED));
        }
    }

    /** Whether it is only inner joins of tables, written without parentheses. */
    private static boolean isPlain(Analysis analysis, Block block, From item) {
        if (item instanceof From.Join join) {
            return join.type() == From.JoinType.INNER
                    && isPlain(analysis, block, join.left())
                    && isPlain(analysis, block, join.right())
                    && analysis.bound.blocksIn(join.on()).isEmpty();
        }
        return item instanceof From.Named named
                && block.source(item).isTable()
                && !analysis.tokens.is(named.span().from() - 1, "(");
    }

    private static List<Source> grow(Analysis analysis, Block block, From.Join join, boolean preserved, Source seed) {
        List<Source> members = new ArrayList<>(List.of(seed));
        for (int next = 0; next < members.size(); next++) {
            for (Facts.Equality equality : analysis.facts.equalities(block)) {
                Source left = equality.left().source();
                Source right = equality.right().source();
                Source other = members.get(next).equals(left)
                        ? right
                        : members.get(next).equals(right) ? left : null;
                From.Join where = equality.join();
                if (other != null
                        && (where == null ? preserved : span(block, join).contains(where.on()))
                        && equality.left().isShardKey()
                        && equality.right().isShardKey()
                        && !members.contains(other)
                        && block.under(join).contains(other)
                        && other.table().colocatedWith(seed.table())) {
                    members.add(other);
                }
            }
        }
        return members;
    }

    /** The text of plain joins. */
    static Span span(Block block, From item) {
        if (item instanceof From.Join join) {
            int end = Math.max(
                    span(block, join.right()).to(),
                    join.on().isEmpty() ? 0 : join.on().to());
            return new Span(span(block, join.left()).from(), end);
        }
        return block.source(item).mention().span();
    }
}
