package io.shardjdbc.internal.sql;

import java.util.List;

/**
 * A statement's structure down to its clauses and FROM items. Expressions stay spans of tokens, so an operator or
 * function that we have never heard of costs nothing but the chance to push it down.
 */
public sealed interface Outline permits Query, Insert, Change {
    /** A common table expression. Its column names are empty unless they are listed. */
    record Cte(String name, List<String> columns, Query query) {}

    record With(List<Cte> tables, boolean recursive) {
        static final With NONE = new With(List.of(), false);
    }

    With with();
}
