package io.shardjdbc.internal.error;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A supplier that may fail as JDBC does. */
@FunctionalInterface
public interface SqlSupplier<T extends @Nullable Object> {
    T get() throws SQLException;
}
