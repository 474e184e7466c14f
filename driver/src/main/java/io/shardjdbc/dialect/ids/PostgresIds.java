package io.shardjdbc.dialect.ids;

import io.shardjdbc.error.Errors;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class PostgresIds implements IdDialect {
    private static final String NOT_YET_DEFINED = "55000";

    /**
     * Asking for a value that was never drawn is an error, which would fail the user's transaction unless a block
     * catches it. A block takes no parameters and gives no rows, so a setting carries both; all is one round trip.
     */
    private static final String READ = """
            SELECT set_config('shard.drawn', CAST(CAST(? AS text[]) || ARRAY(
                SELECT CAST(CAST(seqrelid AS regclass) AS text) FROM pg_catalog.pg_sequence WHERE ?) AS text), true);
            DO $$ DECLARE name text; drawn jsonb := '{}'; BEGIN
                FOREACH name IN ARRAY CAST(current_setting('shard.drawn') AS text[]) || CAST('' AS text) LOOP
                    BEGIN
                        drawn := drawn || jsonb_build_object(name, CASE name WHEN '' THEN lastval() ELSE currval(name) END);
                    EXCEPTION WHEN OTHERS THEN NULL;
                    END;
                END LOOP;
                PERFORM set_config('shard.drawn', CAST(drawn AS text), true);
            END $$;
            SELECT key, value FROM jsonb_each_text(CAST(current_setting('shard.drawn') AS jsonb))""";

    @Override
    public long[] next(Connection connection, String sequence, int count) throws SQLException {
        return Numbers.query(
                connection, "SELECT nextval(CAST(? AS regclass)) FROM generate_series(1, ?)", sequence, count);
    }

    @Override
    public boolean isMissingSequence(SQLException error) {
        return "42P01".equals(error.getSQLState());
    }

    @Override
    public void movePast(Connection connection, String sequence, long largest) throws SQLException {
        String sql = "SELECT setval(CAST(? AS regclass), ?) FROM " + sequence + " WHERE last_value <= ?";
        Numbers.query(connection, sql, sequence, largest, largest);
    }

    @Override
    public Drawn read(Connection connection, Collection<String> sequences, boolean all) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(READ)) {
            statement.setArray(1, connection.createArrayOf("text", sequences.toArray()));
            statement.setBoolean(2, all);
            statement.execute();
            statement.getMoreResults();
            statement.getMoreResults();
            Map<String, Long> current = new HashMap<>();
            try (ResultSet rows = statement.getResultSet()) {
                while (rows.next()) {
                    current.put(rows.getString(1), rows.getLong(2));
                }
            }
            return new Drawn(current.remove(""), current);
        }
    }

    @Override
    public Drawn prepare(Connection connection, Collection<String> sequences, boolean all, Drawn own)
            throws SQLException {
        Drawn found = read(connection, sequences, all);
        // Values cannot be set, only forgotten all at once. If the last one is this borrower's, a function that the
        // statement calls may be about to ask for it.
        if (found.last() == null || found.last().equals(own.last())) {
            return found;
        }
        try (Statement statement = connection.createStatement()) {
            statement.execute("DISCARD SEQUENCES");
        }
        return Drawn.NOTHING;
    }

    @Override
    public Set<String> drawingFunctions(Connection connection) throws SQLException {
        String sql = "SELECT proname FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = prolang"
                + " WHERE provolatile = 'v' AND lanname NOT IN ('internal', 'c')";
        Set<String> names = new HashSet<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            while (rows.next()) {
                names.add(rows.getString(1));
            }
        }
        return names;
    }

    @Override
    public boolean sequencesSetLast() {
        return true;
    }

    @Override
    public String last(@Nullable Long value) throws SQLException {
        if (value == null) {
            throw Errors.of("ERROR: lastval is not yet defined in this session", NOT_YET_DEFINED, 0);
        }
        return "CAST(" + value + " AS bigint)";
    }

    @Override
    public String current(String sequence, @Nullable Long value) throws SQLException {
        if (value == null) {
            String message = "ERROR: currval of sequence " + sequence + " is not yet defined in this session";
            throw Errors.of(message, NOT_YET_DEFINED, 0);
        }
        return last(value);
    }
}
