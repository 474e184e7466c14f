package io.shardjdbc.internal.policy;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.From;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import org.jspecify.annotations.Nullable;

/** One mention of a table. {@code table} is null if it is unknown, and {@code policy} if it has none. */
record TableMention(
        Tokens tokens,
        From.Named named,
        @Nullable Table table,
        @Nullable Policy policy) {
    /** What goes before the name of one of its columns. */
    String prefix() {
        return tokens.syntax().quote(named.visibleName()) + ".";
    }

    String reference(Column column) {
        return prefix() + tokens.syntax().quote(column.name());
    }

    /** The column as the left side of an assignment, which may be qualified only where an UPDATE can write several tables. */
    String target(Column column) {
        return tokens.has(Feature.MULTI_TABLE_WRITES)
                ? reference(column)
                : tokens.syntax().quote(column.name());
    }

    /** The policy, if it hides deleted rows. */
    @Nullable
    Policy softDelete() {
        return policy != null && policy.marker != null ? policy : null;
    }

    boolean isCalled(String name) {
        return tokens.syntax().sameTable(named.visibleName(), name);
    }

    /** Whether a column's name, as the statement spells it, can mean one of this table's. */
    boolean has(Span column) {
        return (column.size() == 1 || isCalled(tokens.name(column.last() - 2)))
                && table != null
                && table.column(tokens.name(column.last())) != null;
    }
}
