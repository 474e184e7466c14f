package io.shardjdbc.internal.sql;

import io.shardjdbc.internal.dialect.Feature;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * INSERT, REPLACE, or H2's MERGE with VALUES. Absent parts are empty spans.
 *
 * @param verb the words before the table's name
 * @param columns null if none are listed; one for each entry, see {@link #partialColumns}
 * @param options OVERRIDING, or H2's KEY list
 * @param rows each row's expressions; empty when there is a {@code source}
 * @param conflict the row alias and the ON DUPLICATE KEY or ON CONFLICT clause
 * @param returning the list after RETURNING
 */
public record Insert(
        With with,
        Span verb,
        From.Named target,
        @Nullable List<String> columns,
        Span options,
        List<List<Span>> rows,
        @Nullable Query source,
        Span conflict,
        List<Assignment> assignments,
        Span returning,
        List<Query> subqueries)
        implements Outline {
    /** The column list, if some entry is only an element or a field of its column, as PostgreSQL's {@code a[1]} is. */
    public @Nullable Span partialColumns(Tokens tokens) {
        Span list = new Span(target.span().to(), options.from());
        return tokens.has(Feature.FIELD_ASSIGNMENTS) && list.anyMatch(at -> tokens.isAny(at, "[", ".")) ? list : null;
    }

    public boolean ignores(Tokens tokens) {
        return tokens.find(verb, "IGNORE") >= 0;
    }
}
