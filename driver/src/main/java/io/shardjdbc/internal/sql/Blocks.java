package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Syntax;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists a statement's query blocks at every depth, with the tables that each reads. */
public final class Blocks {
    /** {@code tables} leaves out the names that stand for common table expressions. */
    public record Block(Select select, List<From.Named> tables) {}

    private final Syntax syntax;
    private final List<Block> blocks = new ArrayList<>();
    private final List<String> scope = new ArrayList<>();

    private Blocks(Syntax syntax) {
        this.syntax = syntax;
    }

    /** The rows that an UPDATE, DELETE or MERGE finds are a block too; an insert's target is not. */
    public static List<Block> of(Outline statement, Syntax syntax) {
        Blocks walk = new Blocks(syntax);
        walk.statement(statement);
        return walk.blocks;
    }

    public static List<From.Named> tables(Outline statement, Syntax syntax) {
        return of(statement, syntax).stream()
                .flatMap(block -> block.tables().stream())
                .toList();
    }

    private void statement(Outline statement) {
        int outer = scope.size();
        if (statement.with().recursive()) {
            statement.with().tables().forEach(table -> scope.add(table.name()));
        }
        for (Outline.Cte table : statement.with().tables()) {
            statement(table.query());
            scope.add(table.name());
        }
        if (statement instanceof Query query) {
            query.terms().forEach(this::term);
            query.subqueries().forEach(this::statement);
        } else if (statement instanceof Change change) {
            term(change.rows());
        } else if (statement instanceof Insert insert) {
            term(insert.source());
            insert.subqueries().forEach(this::statement);
        }
        scope.subList(outer, scope.size()).clear();
    }

    private void term(@Nullable SetOperand term) {
        if (term instanceof Query query) {
            statement(query);
        } else if (term instanceof Select select) {
            List<From.Named> tables = new ArrayList<>();
            from(select.from(), tables);
            blocks.add(new Block(select, tables));
            select.subqueries().forEach(this::statement);
        }
    }

    private void from(@Nullable From from, List<From.Named> tables) {
        if (from instanceof From.Join join) {
            from(join.left(), tables);
            from(join.right(), tables);
        } else if (from instanceof From.Derived derived) {
            statement(derived.query());
        } else if (from instanceof From.Named named
                && (!named.qualifier().isEmpty()
                        || scope.stream().noneMatch(cte -> syntax.sameColumn(cte, named.name())))) {
            tables.add(named);
        }
    }
}
