package io.shardjdbc.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a FROM clause is made of. A comma is an inner join with no condition. */
public sealed interface From {
    /**
     * A table, view or common table expression.
     *
     * @param span with its alias and hints
     * @param nameSpan the name with its qualifier
     * @param aliasAt the token before which an alias is, or would be, written
     */
    record Named(
            Span span,
            Span nameSpan,
            List<String> qualifier,
            String name,
            @Nullable String alias,
            int aliasAt) implements From {
        public String visibleName() {
            return alias == null ? name : alias;
        }
    }

    /** {@code columns} is empty unless the alias lists them. */
    record Derived(Query query, @Nullable String alias, List<String> columns, boolean lateral) implements From {}

    record Function(Span span, String alias) implements From {}

    record Join(From left, From right, JoinType type, Span on, List<String> using, boolean natural) implements From {}

    enum JoinType {
        INNER,
        LEFT,
        RIGHT,
        FULL
    }
}
