package io.shardjdbc.internal.dialect.ids;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Runs a query whose answer is one column of whole numbers. */
final class NumberQuery {
    private NumberQuery() {}

    /** Leaves out NULLs. */
    static long[] query(Connection connection, String sql, Object... parameters) throws SQLException {
        List<Long> found = new ArrayList<>();
        Queries.forEach(
                connection,
                sql,
                row -> Optional.ofNullable(row.getObject(1, Long.class)).ifPresent(found::add),
                parameters);
        long[] numbers = new long[found.size()];
        Arrays.setAll(numbers, found::get);
        return numbers;
    }
}
