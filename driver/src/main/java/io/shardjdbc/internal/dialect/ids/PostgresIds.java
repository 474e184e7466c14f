package io.shardjdbc.internal.dialect.ids;

import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.error.Errors;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class PostgresIds implements IdDialect {
    private static final String NOT_YET_DEFINED = "55000";

    /** An identity column needs no right on its sequence. */
    private static final String CURRENT =
            "SELECT currval(CAST(? AS regclass)) WHERE has_sequence_privilege(?, 'SELECT, USAGE')";

    private static final String GUARDED_CURRENT =
            "SAVEPOINT shard_drawn; " + CURRENT + "; RELEASE SAVEPOINT shard_drawn";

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

    /** The sequences that a table owns or that its defaults name, and '' for code that an insert runs. */
    private static final String ON_INSERT = """
            WITH target AS (SELECT to_regclass(?) AS id)
            SELECT CAST(CAST(seqrelid AS regclass) AS text) FROM pg_catalog.pg_sequence, target WHERE seqrelid IN (
                SELECT objid FROM pg_catalog.pg_depend WHERE refobjid = id
                UNION SELECT refobjid FROM pg_catalog.pg_depend JOIN pg_catalog.pg_attrdef d ON d.oid = objid
                WHERE adrelid = id)
            UNION SELECT '' FROM pg_catalog.pg_trigger, target WHERE tgrelid = id AND NOT tgisinternal AND tgtype & 4 > 0
            UNION SELECT '' FROM pg_catalog.pg_rewrite, target WHERE ev_class = id""";

    @Override
    public long[] next(Connection connection, String sequence, int count) throws SQLException {
        String next = "SELECT nextval(CAST(? AS regclass))";
        // The server plans a series anew each time, since its length is a parameter.
        return count == 1
                ? NumberQuery.query(connection, next, sequence)
                : NumberQuery.query(connection, next + " FROM generate_series(1, ?)", sequence, count);
    }

    @Override
    public boolean isMissingSequence(SQLException error) {
        return "42P01".equals(error.getSQLState());
    }

    @Override
    public void movePast(Connection connection, String sequence, long largest) throws SQLException {
        String sql = "SELECT setval(CAST(? AS regclass), ?) FROM " + sequence + " WHERE last_value <= ?";
        NumberQuery.query(connection, sql, sequence, largest, largest);
    }

    @Override
    public DrawnIds read(Connection connection, Collection<String> sequences, boolean all) throws SQLException {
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
            return new DrawnIds(current.remove(""), current);
        }
    }

    /** A block is compiled each time, so the common case asks plainly, and a savepoint covers being mistaken. */
    @Override
    public DrawnIds readDrawn(Connection connection, Collection<String> sequences) throws SQLException {
        if (sequences.size() != 1) {
            return read(connection, sequences, false);
        }
        String sequence = sequences.iterator().next();
        boolean guarded = !connection.getAutoCommit();
        try (PreparedStatement statement = connection.prepareStatement(guarded ? GUARDED_CURRENT : CURRENT)) {
            statement.setString(1, sequence);
            statement.setString(2, sequence);
            if (!statement.execute()) {
                statement.getMoreResults();
            }
            try (ResultSet row = statement.getResultSet()) {
                return row.next() ? new DrawnIds(row.getLong(1), Map.of(sequence, row.getLong(1))) : DrawnIds.NOTHING;
            }
        } catch (SQLException e) {
            if (!NOT_YET_DEFINED.equals(e.getSQLState()) && !isMissingSequence(e)) {
                throw e;
            }
            if (guarded) {
                Queries.execute(connection, "ROLLBACK TO SAVEPOINT shard_drawn; RELEASE SAVEPOINT shard_drawn");
            }
            return DrawnIds.NOTHING;
        }
    }

    @Override
    public DrawnIds prepare(Connection connection, Collection<String> sequences, boolean all, DrawnIds own)
            throws SQLException {
        DrawnIds found = read(connection, sequences, all);
        // Values cannot be set, only forgotten all at once. If the last one is this borrower's, a function that the
        // statement calls may be about to ask for it.
        if (found.last() == null || found.last().equals(own.last())) {
            return found;
        }
        Queries.execute(connection, "DISCARD SEQUENCES");
        return DrawnIds.NOTHING;
    }

    @Override
    public List<String> dropped(Connection connection, Collection<String> sequences) throws SQLException {
        String sql = "SELECT name FROM unnest(CAST(? AS text[])) AS name WHERE to_regclass(name) IS NULL";
        return Queries.column(connection, sql, connection.createArrayOf("text", sequences.toArray()));
    }

    @Override
    public Set<String> drawingFunctions(Connection connection) throws SQLException {
        String sql = "SELECT proname FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = prolang"
                + " WHERE provolatile = 'v' AND lanname NOT IN ('internal', 'c')";
        return Set.copyOf(Queries.column(connection, sql));
    }

    @Override
    public OnInsert onInsert(Connection connection, String table) throws SQLException {
        List<String> found = Queries.column(connection, ON_INSERT, table);
        return new OnInsert(found.stream().filter(name -> !name.isEmpty()).toList(), found.contains(""));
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
