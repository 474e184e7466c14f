package io.shardjdbc.internal.dialect.ids;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** H2 has a function for the last id only in its compatibility modes, and under the name of the database imitated. */
final class H2Ids implements IdDialect {
    private static final int UNKNOWN_SEQUENCE = 90036;
    private static final int NOT_YET_DEFINED = 90148;
    private static final Set<Integer> NO_VALUE = Set.of(UNKNOWN_SEQUENCE, NOT_YET_DEFINED);
    private static final int LONGEST_WALK = 10_000;

    private volatile String mode = "";

    @Override
    public long[] next(Connection connection, String sequence, int count) throws SQLException {
        return NumberQuery.query(connection, "SELECT NEXT VALUE FOR " + sequence + " FROM SYSTEM_RANGE(1, ?)", count);
    }

    @Override
    public boolean isMissingSequence(SQLException error) {
        return error.getErrorCode() == UNKNOWN_SEQUENCE;
    }

    @Override
    public void movePast(Connection connection, String sequence, long largest) throws SQLException {
        if (!walkPast(connection, sequence, largest)) {
            Queries.execute(connection, "ALTER SEQUENCE " + sequence + " RESTART WITH " + (largest + 1));
        }
    }

    /** A restart could undo the draws that others make meanwhile, so it is kept for gaps that they cannot close. */
    private boolean walkPast(Connection connection, String sequence, long largest) throws SQLException {
        String gapQuery = "SELECT (? - BASE_VALUE + INCREMENT) / INCREMENT FROM INFORMATION_SCHEMA.SEQUENCES"
                + " WHERE INCREMENT > 0 AND ? IN (SEQUENCE_NAME, SEQUENCE_SCHEMA || '.' || SEQUENCE_NAME)";
        long[] gaps = NumberQuery.query(connection, gapQuery, largest, sequence.replace("\"", ""));
        long gap = gaps.length == 0 ? 0 : gaps[0];
        if (gap > 0 && gap <= LONGEST_WALK) {
            next(connection, sequence, (int) gap);
        }
        return gap <= LONGEST_WALK;
    }

    /** Saving a sequence locks the schema, and the caller holds that lock while it has a temporary table. */
    @Override
    public boolean drawsOnCallersConnection() {
        return true;
    }

    @Override
    public boolean followExplicit(Connection connection, String sequence, long largest) throws SQLException {
        return !isInMode(connection, "MYSQL", "MARIADB", "LEGACY", "MSSQLSERVER")
                || walkPast(connection, sequence, largest);
    }

    @Override
    public DrawnIds read(Connection connection, Collection<String> sequences, boolean all) throws SQLException {
        Map<String, Long> current = new HashMap<>();
        for (String sequence : sequences) {
            Long value = valueOf(connection, "CURRENT VALUE FOR " + sequence);
            if (value != null) {
                current.put(sequence, value);
            }
        }
        if (isInMode(connection, "MYSQL", "MARIADB")) {
            return new DrawnIds(valueOf(connection, "LAST_INSERT_ID()"), current);
        }
        if (isInMode(connection, "LEGACY", "MSSQLSERVER")) {
            return new DrawnIds(valueOf(connection, "SCOPE_IDENTITY()"), current);
        }
        return new DrawnIds(isInMode(connection, "POSTGRESQL") ? valueOf(connection, "LASTVAL()") : null, current);
    }

    @Override
    public DrawnIds prepare(Connection connection, Collection<String> sequences, boolean all, DrawnIds own)
            throws SQLException {
        if (isInMode(connection, "MYSQL", "MARIADB")) {
            valueOf(connection, "LAST_INSERT_ID(" + last(own.last()) + ")");
        }
        return read(connection, sequences, all);
    }

    private static @Nullable Long valueOf(Connection connection, String expression) throws SQLException {
        try {
            long[] value = NumberQuery.query(connection, "SELECT " + expression);
            return value.length == 0 ? null : value[0];
        } catch (SQLException e) {
            if (NO_VALUE.contains(e.getErrorCode())) {
                return null;
            }
            throw e;
        }
    }

    private boolean isInMode(Connection connection, String... modes) throws SQLException {
        if (mode.isEmpty()) {
            String sql = "SELECT UPPER(SETTING_VALUE) FROM INFORMATION_SCHEMA.SETTINGS WHERE SETTING_NAME = 'MODE'";
            mode = Queries.column(connection, sql).get(0);
        }
        return List.of(modes).contains(mode);
    }

    @Override
    public boolean sequencesSetLast() {
        return mode.equals("POSTGRESQL") || mode.equals("LEGACY");
    }

    @Override
    public String last(@Nullable Long value) {
        return "CAST(" + Objects.requireNonNullElse(value, 0L) + " AS BIGINT)";
    }

    @Override
    public String current(String sequence, @Nullable Long value) throws SQLException {
        if (value == null) {
            String message = "Current value of sequence " + sequence + " is not yet defined in this session";
            throw Errors.of(message, String.valueOf(NOT_YET_DEFINED), NOT_YET_DEFINED);
        }
        return last(value);
    }
}
