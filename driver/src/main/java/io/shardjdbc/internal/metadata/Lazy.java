package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A value that is read when it is first needed. Not thread-safe. */
final class Lazy<T> {
    private final SqlSupplier<T> source;
    private @Nullable T value;

    Lazy(SqlSupplier<T> source) {
        this.source = source;
    }

    T get() throws SQLException {
        if (value == null) {
            value = source.get();
        }
        return value;
    }
}
