package io.shardjdbc.internal.dialect.ids;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB. Only MariaDB has sequences. */
final class MySqlIds implements IdDialect {
    private static final int UNKNOWN_SEQUENCE = 4091;

    @Override
    public long[] next(Connection connection, String sequence, int count) throws SQLException {
        String rows = count == 1 ? "" : " FROM seq_1_to_" + count;
        return NumberQuery.query(connection, "SELECT NEXTVAL(" + sequence + ")" + rows);
    }

    @Override
    public boolean isMissingSequence(SQLException error) {
        return error.getErrorCode() == UNKNOWN_SEQUENCE;
    }

    @Override
    public void movePast(Connection connection, String sequence, long largest) throws SQLException {
        NumberQuery.query(connection, "SELECT SETVAL(" + sequence + ", " + largest + ")");
    }

    @Override
    public DrawnIds read(Connection connection, Collection<String> sequences, boolean all) throws SQLException {
        return ask(connection, "LAST_INSERT_ID()", sequences);
    }

    @Override
    public DrawnIds prepare(Connection connection, Collection<String> sequences, boolean all, DrawnIds own)
            throws SQLException {
        return ask(connection, "LAST_INSERT_ID(" + unsigned(own.last()) + ")", sequences);
    }

    private static DrawnIds ask(Connection connection, String last, Collection<String> sequences) throws SQLException {
        StringBuilder sql = new StringBuilder("SELECT CAST(" + last + " AS SIGNED)");
        sequences.forEach(sequence -> sql.append(", LASTVAL(").append(sequence).append(')'));
        return Queries.row(connection, sql.toString(), row -> {
            Map<String, Long> current = new HashMap<>();
            int column = 2;
            for (String sequence : sequences) {
                long value = row.getLong(column++);
                if (!row.wasNull()) {
                    current.put(sequence, value);
                }
            }
            return new DrawnIds(row.getLong(1), current);
        });
    }

    @Override
    public boolean sequencesSetLast() {
        return false;
    }

    @Override
    public String last(@Nullable Long value) {
        // A bit operation is BIGINT UNSIGNED, while a CAST takes the smallest type that holds the value.
        return "(" + unsigned(value) + " | 0)";
    }

    @Override
    public String current(String sequence, @Nullable Long value) {
        return "IF(TRUE, " + value + ", " + Long.MAX_VALUE + ")";
    }

    private static String unsigned(@Nullable Long value) {
        return Long.toUnsignedString(Objects.requireNonNullElse(value, 0L));
    }
}
