package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.staging.StagingDialect;
import io.shardjdbc.internal.rows.Binding;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A value in transit between nodes, as {@link StagingDialect#read} gave it. */
public record StoredValue(
        StagingDialect staging, ColumnType type, @Nullable Object value) implements Binding {
    @Override
    public boolean plain() {
        return true;
    }

    @Override
    public void bind(PreparedStatement statement, int index) throws SQLException {
        staging.bind(statement, index, type, value);
    }

    String placeholder() {
        return staging.placeholder(type);
    }

    /** About how much of a statement a row of such values takes. */
    static int size(@Nullable Object[] row) {
        int size = 0;
        for (Object value : row) {
            size += 8
                    + (value instanceof String text ? text.length() : value instanceof byte[] bytes ? bytes.length : 0);
        }
        return size;
    }
}
