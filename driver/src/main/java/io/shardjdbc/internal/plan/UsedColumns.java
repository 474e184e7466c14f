package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.plan.bind.Block;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Ref;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Expressions;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Select;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which columns of a table a statement uses. It errs towards more. */
record UsedColumns(Bound bound, Tokens tokens) {
    UsedColumns(Analysis analysis) {
        this(analysis.bound, analysis.tokens);
    }

    /** In the table's order, leaving out the uses within the given spans. */
    List<Column> columns(Source source, List<Span> leftOut) {
        Block block = source.block();
        Set<Column> used = new HashSet<>();
        boolean all = hasStar(block);
        for (From.Join join : block.joins()) {
            all |= join.natural();
            join.using().stream().map(source.table()::column).forEach(used::add);
        }
        BitSet skipped = new BitSet();
        int start = block.select().span().from();
        leftOut.stream()
                .filter(span -> !span.isEmpty())
                .forEach(span -> skipped.set(Math.max(0, span.from() - start), Math.max(0, span.to() - start)));
        // A write's block stands for the whole statement.
        for (Bound.Mention mention : bound.mentions(block.select().span())) {
            Span path = mention.path();
            Ref ref = mention.ref();
            if (skipped.get(path.from() - start)) {
                continue;
            }
            if (ref != null) {
                used.add(source.equals(ref.source()) ? source.table().column(ref.column()) : null);
            } else {
                // A dotted name may be a star, or a field or function of the whole row.
                all |= (path.size() > 1 && mayBe(path.last() - 2, source)) || mayBe(path.from(), source);
                used.add(source.table().column(tokens.name(path.from())));
            }
        }
        // After DISTINCT ON (..), a word such as date is the first item although it follows a parenthesis.
        int first = block.select().head().to();
        if (block.select().unusual() && tokens.isName(first)) {
            used.add(source.table().column(tokens.name(first)));
        }
        boolean everything = all;
        return source.table().columns().stream()
                .filter(column -> used.contains(column) || (everything && !column.invisible()))
                .toList();
    }

    private boolean mayBe(int token, Source source) {
        return tokens.syntax().sameTable(tokens.name(token), source.name());
    }

    private boolean hasStar(Block block) {
        Select select = block.select();
        if (Expressions.isUnderExists(tokens, select.span())) {
            return select.distinct() || !select.groupBy().isEmpty();
        }
        int returning = select.items().isEmpty() ? tokens.find(select.span(), "RETURNING") : -1;
        List<Span> items = returning < 0
                ? select.items().stream().map(Select.Item::expression).toList()
                : tokens.split(new Span(returning + 1, select.span().to()), ",");
        return items.stream().anyMatch(item -> item.size() == 1 && Expressions.isStar(tokens, item));
    }

    /** Whether every name in the block is a known column, or an alias that no column could be mistaken for. */
    boolean areAllResolved(Block block) {
        // Which rows such an aggregate covers is as much in doubt as an unknown name.
        if (bound.hasOuterAggregate(block.select().span())) {
            return false;
        }

        for (Bound.Mention mention : bound.mentions(block.select().span())) {
            Span path = mention.path();
            boolean alias = mention.ref() == null
                    && bound.isAlias(mention, block.select().span())
                    && block.sources().stream()
                            .noneMatch(source ->
                                    source.isTable() && source.table().column(tokens.name(path.from())) != null);
            if (mention.ref() == null && !alias) {
                return false;
            }
        }
        return true;
    }
}
