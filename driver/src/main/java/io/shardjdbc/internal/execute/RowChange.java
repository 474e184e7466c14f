package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.rows.Binding;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a write does to one row. Each image is by column position, has at least the tracked columns, and is null where
 * there is no row. A value that stays the same is the same object in both.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and made once per row.
public record RowChange(
        @Nullable Binding @Nullable [] before, @Nullable Binding @Nullable [] after) {
    /** A statement's changes, which can be gone through several times without being in memory together. */
    public interface Pages {
        void forEach(SqlConsumer<List<RowChange>> consumer) throws SQLException;
    }

    @SuppressWarnings("ReferenceEquality") // Whoever made the images compared the values, as only they could.
    public boolean changes(List<Column> columns) {
        if (before == null || after == null) {
            return true;
        }
        for (Column column : columns) {
            if (before[column.position()] != after[column.position()]) {
                return true;
            }
        }
        return false;
    }

    /** The values of a key; null if there is no row, or one of them is NULL. */
    public static @Nullable List<Binding> key(@Nullable Binding @Nullable [] image, List<Column> columns) {
        if (image == null) {
            return null;
        }
        List<Binding> values = values(image, columns);
        return Each.any(values, value -> value.value() == null) ? null : values;
    }

    public static List<Binding> values(@Nullable Binding[] image, List<Column> columns) {
        List<Binding> values = new ArrayList<>(columns.size());
        columns.forEach(column -> values.add(Objects.requireNonNull(image[column.position()], column.name())));
        return values;
    }
}
