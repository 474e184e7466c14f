package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.sql.Span;
import org.jspecify.annotations.Nullable;

/**
 * One column of a block's result.
 *
 * @param name null where the database makes one up
 * @param expression null for a column that a star stands for
 * @param ref the column that it passes on unchanged, if it does
 */
public record Output(
        @Nullable String name,
        @Nullable Span expression,
        @Nullable Ref ref) {}
