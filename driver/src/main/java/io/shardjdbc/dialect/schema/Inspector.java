package io.shardjdbc.dialect.schema;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what one database holds, through one connection. Names are exact and unquoted. */
public interface Inspector {

    /** A stored piece of SQL: a view, routine or trigger. For a trigger, {@code table} is the one that fires it. */
    record Code(String kind, String name, String table, String text) {}

    boolean exists(String table) throws SQLException;

    /** Null if there is no such table or view. */
    @Nullable
    Shape shape(String table) throws SQLException;

    /**
     * The table must exist.
     *
     * @param withCounters whether columns keep their sequences; a database whose counters are not objects always does
     */
    Definition definition(String table, boolean withCounters) throws SQLException;

    /** Changes when a statement rewrites the table's values without changing its definition, where one can. */
    default String storage(String table) throws SQLException {
        return "";
    }

    /** Whether row security may keep rows of the table from this connection's current role. */
    default boolean hidesRows(String table) throws SQLException {
        return false;
    }

    /** The base tables whose names contain the text, in any letter case. */
    List<String> tables(String containing) throws SQLException;

    /** The foreign keys that the given tables have. */
    List<Reference> referencesFrom(List<String> children) throws SQLException;

    /** The table that has an index or trigger of one of these names, among names that the schema shares. */
    @Nullable
    String ownerOf(Part.Kind kind, List<String> names) throws SQLException;

    List<Code> code() throws SQLException;
}
