package io.shardjdbc.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * INSERT, REPLACE, or H2's MERGE with VALUES. Absent parts are empty spans.
 *
 * @param verb the words before the table's name
 * @param columns null if none are listed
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
    public boolean ignores(Tokens tokens) {
        return tokens.find(verb, "IGNORE") >= 0;
    }
}
