package io.shardjdbc.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One or more terms joined by UNION, INTERSECT or EXCEPT. A lone {@link Select} owns the tail that follows it.
 *
 * @param span without any parentheses around it
 * @param subqueries those in the tail and in VALUES terms
 */
public record Query(Span span, With with, List<SetOperand> terms, Tail tail, List<Query> subqueries)
        implements Outline, SetOperand {

    /** The SELECT that is all there is to this query, if so. */
    public @Nullable Select lone() {
        return with.tables().isEmpty() && terms.size() == 1 && terms.get(0) instanceof Select select ? select : null;
    }

    /** The SELECT that names the columns; null for VALUES. */
    public @Nullable Select first() {
        SetOperand term = terms.get(0);
        return term instanceof Query nested ? nested.first() : term instanceof Select select ? select : null;
    }
}
