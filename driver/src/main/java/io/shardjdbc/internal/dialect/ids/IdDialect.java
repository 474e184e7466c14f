package io.shardjdbc.internal.dialect.ids;

import io.shardjdbc.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sequences, and what a physical connection remembers of them. A sequence is given as SQL spells its name. */
public interface IdDialect {
    /**
     * What an insert into a table may draw from.
     *
     * @param runsCode a trigger or rule may draw from any other sequence too
     */
    record OnInsert(List<String> sequences, boolean runsCode) {
        public static final OnInsert UNKNOWN = new OnInsert(List.of(), true);
    }

    static IdDialect of(Dialect dialect) {
        return switch (dialect) {
            case MYSQL, MARIADB -> new MySqlIds();
            case POSTGRESQL -> new PostgresIds();
            case H2 -> new H2Ids();
        };
    }

    /** The sequence's next values, in one round trip. */
    long[] next(Connection connection, String sequence, int count) throws SQLException;

    boolean isMissingSequence(SQLException error);

    /** Makes sure that the sequence gives nothing up to {@code largest}, and never moves it back. */
    void movePast(Connection connection, String sequence, long largest) throws SQLException;

    /**
     * Whether a draw belongs on the caller's connection. Elsewhere it goes to one in autocommit, which makes it durable
     * whatever becomes of the caller's transaction.
     */
    default boolean drawsOnCallersConnection() {
        return false;
    }

    /**
     * Moves a sequence as far as a value given for its identity column would, without ending a transaction. False if
     * that takes {@link #movePast}. Only for a database that {@link #drawsOnCallersConnection}.
     */
    default boolean followExplicit(Connection connection, String sequence, long largest) throws SQLException {
        return true;
    }

    /**
     * What the connection remembers. A value that it has not drawn yet is no error.
     *
     * @param all whether to ask about other sequences too, where the database can list them
     */
    DrawnIds read(Connection connection, Collection<String> sequences, boolean all) throws SQLException;

    /** As {@link #read}, right after a statement that should have drawn from each of the sequences and no other. */
    default DrawnIds readDrawn(Connection connection, Collection<String> sequences) throws SQLException {
        return read(connection, sequences, false);
    }

    /**
     * Brings the connection as near to {@code own} as the database allows, so that a statement does not see what an
     * earlier borrower drew, and returns what it then remembers.
     */
    DrawnIds prepare(Connection connection, Collection<String> sequences, boolean all, DrawnIds own)
            throws SQLException;

    /** Those of the sequences that no longer exist, where that makes reading their last value an error. */
    default List<String> dropped(Connection connection, Collection<String> sequences) throws SQLException {
        return List.of();
    }

    /** The user's functions that may draw ids which the connection then remembers. */
    default Set<String> drawingFunctions(Connection connection) throws SQLException {
        return Set.of();
    }

    /** Worth asking only where {@link #read} is dear. */
    default OnInsert onInsert(Connection connection, String table) throws SQLException {
        return OnInsert.UNKNOWN;
    }

    /** Whether drawing from a sequence also sets the last id. */
    boolean sequencesSetLast();

    /** A constant of the type that the function for the last id has. Throws what it would before the first id. */
    String last(@Nullable Long value) throws SQLException;

    /** A constant of the type that the function for a sequence's current value has. Throws as {@link #last}. */
    String current(String sequence, @Nullable Long value) throws SQLException;
}
