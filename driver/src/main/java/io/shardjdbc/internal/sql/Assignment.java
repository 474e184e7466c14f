package io.shardjdbc.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * One column that a SET clause writes.
 *
 * @param column its name, with any qualifier
 * @param value null when it gets part of a row, or only part of it is written
 */
public record Assignment(Span column, @Nullable Span value) {
    public boolean mayUseDefault(Tokens tokens) {
        return value == null || tokens.is(value.from(), "DEFAULT");
    }
}
