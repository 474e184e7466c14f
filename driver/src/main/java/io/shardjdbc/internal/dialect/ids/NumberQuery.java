package io.shardjdbc.internal.dialect.ids;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Runs a query whose answer is one column of whole numbers. */
final class NumberQuery {
    private NumberQuery() {}

    /** Leaves out NULLs. */
    static long[] query(Connection connection, String sql, Object... parameters) throws SQLException {
        return Queries.list(connection, sql, row -> Optional.ofNullable(row.getObject(1, Long.class)), parameters)
                .stream()
                .flatMap(Optional::stream)
                .mapToLong(Long::longValue)
                .toArray();
    }
}
