package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists a statement's query blocks at every depth, with the tables that each reads. */
public final class Blocks {
    /** {@code tables} leaves out the names that are sure to stand for common table expressions. */
    public record BlockTables(Select select, List<From.Named> tables) {}

    private final Syntax syntax;
    private final boolean cautious;
    private final List<BlockTables> blocks = new ArrayList<>();
    private final List<String> scope = new ArrayList<>();

    private Blocks(Syntax syntax, boolean cautious) {
        this.syntax = syntax;
        this.cautious = cautious;
    }

    /** @param cautious a CTE hides only its exact name, and none that comes before it in a recursive WITH */
    static List<BlockTables> find(Outline statement, Syntax syntax, boolean cautious) {
        Blocks walk = new Blocks(syntax, cautious);
        walk.statement(statement);
        return walk.blocks;
    }

    public static boolean sameCte(Syntax syntax, String declared, String used) {
        return syntax.has(Feature.CTES_IGNORE_CASE)
                ? declared.equalsIgnoreCase(used)
                : syntax.sameTable(declared, used);
    }

    private void statement(Outline statement) {
        int outer = scope.size();
        boolean recursive = statement.with().recursive();
        if (recursive && !cautious && syntax.has(Feature.CTES_SEE_LATER_ONES)) {
            statement.with().tables().forEach(table -> scope.add(table.name()));
        }
        for (Outline.Cte table : statement.with().tables()) {
            if (recursive) {
                scope.add(table.name());
            }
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
            select.subqueries().forEach(this::statement);
            List<From.Named> tables = new ArrayList<>();
            from(select.from(), tables);
            blocks.add(new BlockTables(select, tables));
        }
    }

    private void from(@Nullable From from, List<From.Named> tables) {
        if (from instanceof From.Join join) {
            from(join.left(), tables);
            from(join.right(), tables);
        } else if (from instanceof From.Derived derived) {
            statement(derived.query());
        } else if (from instanceof From.Named named && mayBeTable(named)) {
            tables.add(named);
        }
    }

    private boolean mayBeTable(From.Named named) {
        if (!named.qualifier().isEmpty() || syntax.has(Feature.TABLE_HIDES_CTE)) {
            return true;
        }
        return cautious
                ? !scope.contains(named.name())
                : scope.stream().noneMatch(cte -> sameCte(syntax, cte, named.name()));
    }
}
