package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.plan.bind.Bound;
import io.shardjdbc.internal.plan.bind.Source;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;

/** A shard stands under its table's name as an alias, which has no schema to tell it from a namesake in another. */
final class Namesakes {
    private Namesakes() {}

    static void refuse(Bound bound) throws SQLException {
        Syntax syntax = bound.tokens().syntax();
        List<Source> foreign = bound.sources()
                .filter(source -> source.isForeign()
                        && source.mention().alias() == null
                        && !source.mention().qualifier().isEmpty())
                .toList();
        for (Source other : foreign) {
            for (Source own : bound.tables()) {
                if (own.mention().alias() == null
                        && !own.table().layout().isLocal()
                        && syntax.sameTable(own.name(), other.name())
                        && ((own.block().equals(other.block()) && syntax.has(Feature.ALIAS_CLASHES_ACROSS_SCHEMAS))
                                || bound.mentions(bound.tokens().all()).stream()
                                        .anyMatch(name -> mayStray(bound, name.path(), other)))) {
                    throw Errors.refused(
                            "The statement has two tables named %s, which only their schemas tell apart. Give each an alias."
                                    .formatted(own.name()));
                }
            }
        }
    }

    /** Whether it is a column of one of the two, written with a schema, and may be taken for the other's. */
    private static boolean mayStray(Bound bound, Span path, Source foreign) {
        Tokens tokens = bound.tokens();
        if (path.size() <= 3 || !tokens.syntax().sameTable(tokens.name(path.last() - 2), foreign.name())) {
            return false;
        }
        Source found = bound.qualifier(path);
        return found == null
                || !found.isForeign()
                || !found.mention().qualifier().contains(tokens.name(path.last() - 4));
    }
}
