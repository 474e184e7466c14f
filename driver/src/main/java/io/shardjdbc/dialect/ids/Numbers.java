package io.shardjdbc.dialect.ids;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.LongStream;

/** Runs a query whose answer is one column of whole numbers. */
final class Numbers {
    private Numbers() {}

    /** Leaves out NULLs. */
    static long[] query(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            LongStream.Builder numbers = LongStream.builder();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    long number = rows.getLong(1);
                    if (!rows.wasNull()) {
                        numbers.add(number);
                    }
                }
            }
            return numbers.build().toArray();
        }
    }
}
