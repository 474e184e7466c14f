package io.shardjdbc.internal.error;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A function that may fail as JDBC does. */
@FunctionalInterface
public interface SqlFunction<A, T extends @Nullable Object> {
    T apply(A argument) throws SQLException;
}
