package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * A column of a logical table. The expressions are SQL text, ready for DDL.
 *
 * @param position counted from 0
 * @param invisible left out of {@code SELECT *}
 */
public record Column(
        String name,
        int position,
        ColumnType type,
        boolean nullable,
        @Nullable String defaultSql,
        @Nullable String generatedSql,
        @Nullable String onUpdateSql,
        boolean invisible) {}
