package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.schema.TablePart.PartKind;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what one database holds, through one connection. Names are exact and unquoted. */
public interface Inspector {

    /** A stored piece of SQL: a view, routine or trigger. For a trigger, {@code table} is the one that fires it. */
    record Code(String kind, String name, String table, String text) {
        static Code read(ResultSet row) throws SQLException {
            String text = Objects.requireNonNullElse(row.getString(4), "");
            return new Code(row.getString(1), row.getString(2), row.getString(3), text);
        }
    }

    /** One that sees those schemas too, and takes and gives the names of their tables as they are filed. */
    default Inspector including(OtherSchemas others) {
        return this;
    }

    boolean exists(String table) throws SQLException;

    /** Null if there is no such table or view. */
    @Nullable
    TableShape shape(String table) throws SQLException;

    /**
     * The table must exist.
     *
     * @param withCounters whether columns keep their sequences; a database whose counters are not objects always does
     */
    TableDefinition definition(String table, boolean withCounters) throws SQLException;

    /** Changes when a statement rewrites the table's values without changing its definition, where one can. */
    default String storage(String table) throws SQLException {
        return "";
    }

    /** Whether row security may keep rows of the table from this connection's current role. */
    default boolean hidesRows(String table) throws SQLException {
        return false;
    }

    /** Whether this connection's search path names one of the other schemas, which need not exist yet. */
    default boolean searchesOtherSchemas() throws SQLException {
        return false;
    }

    /** Where bare names lead on this connection. */
    default SearchPath searchPath() throws SQLException {
        return new SearchPath(null, true, Map.of());
    }

    /** Whether tables may have triggers of which this account is shown nothing. */
    default boolean mayHideTriggers() throws SQLException {
        return false;
    }

    /** Runs work that must see every row of the table, on this connection. Fails if row security would hide some. */
    default <T> T withAllRows(String table, SqlSupplier<T> work) throws SQLException {
        return work.get();
    }

    /** The statements that give a table the owner of {@code model}, where tables have owners. */
    default List<String> sameOwner(String model, String quotedTable) throws SQLException {
        return List.of();
    }

    /** The statements that take from a new table what this account's default privileges grant on it. */
    default List<String> withoutDefaultGrants(String quotedTable) throws SQLException {
        return List.of();
    }

    /** Lets those who may insert into the table draw from its identity column's sequence, as the database would for them. */
    default void shareIdentity(String table) throws SQLException {}

    /** The base tables whose names contain the text, in any letter case. */
    List<String> tables(String containing) throws SQLException;

    /** The foreign keys that the given tables have. */
    List<ForeignKey> referencesFrom(List<String> children) throws SQLException;

    /** The table that has an index or trigger of one of these names, among names that the schema shares. */
    @Nullable
    String ownerOf(PartKind kind, List<String> names) throws SQLException;

    List<Code> code() throws SQLException;
}
