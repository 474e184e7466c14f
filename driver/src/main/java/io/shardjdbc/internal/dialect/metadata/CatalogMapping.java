package io.shardjdbc.internal.dialect.metadata;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.Deferral;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How the logical database differs from what the default node's catalog holds. Each managed table has one physical
 * table there, its model shard, that stands for it. Tables are given by their physical names. An answer may cost a query.
 */
public interface CatalogMapping {
    /** An index, constraint or trigger of a model shard. */
    record Part(String table, String name) {}

    /** A column of a foreign key, with the one that it refers to. */
    record ColumnPair(String column, String parentColumn) {}

    /**
     * A foreign key that the model shard lacks, since the driver enforces it.
     *
     * @param parentIndex the physical name of the unique index that it refers to
     * @param onUpdate as SQL spells it, and likewise {@code onDelete}
     */
    record AddedKey(
            String name,
            String child,
            String parent,
            List<ColumnPair> links,
            String parentIndex,
            String onUpdate,
            String onDelete,
            Deferral deferral) {
        boolean isDeferrable() {
            return deferral != Deferral.NOT_DEFERRABLE;
        }

        boolean isDeferred() {
            return deferral == Deferral.INITIALLY_DEFERRED;
        }
    }

    Syntax syntax();

    String database() throws SQLException;

    /** The database's name, where there are no schemas. */
    String schema() throws SQLException;

    /** Whether the session's search path leads this bare name to the logical database. */
    boolean isVisible(String name) throws SQLException;

    /** The logical names of the model shards that are named otherwise. */
    Map<String, String> renamedTables() throws SQLException;

    /** The user's names of the parts that are named otherwise. */
    Map<Part, String> renamedParts() throws SQLException;

    /** Shards that are no model shard and the driver's own tables, with the indexes and sequences of both. */
    Set<String> hidden() throws SQLException;

    /** The databases of other nodes on the same server. */
    Set<String> hiddenDatabases() throws SQLException;

    List<AddedKey> addedKeys() throws SQLException;

    /** The model shards whose identity column was declared GENERATED ALWAYS although the shards accept values. */
    Set<String> alwaysGenerated() throws SQLException;

    /** By model shard, the sum over the table's shards of an expression on the catalog's row for each. */
    Map<String, Long> totals(String expression) throws SQLException;

    /** By model shard, the next AUTO_INCREMENT value. */
    Map<String, Long> nextIds() throws SQLException;

    default String logicalName(String table) throws SQLException {
        return renamedTables().getOrDefault(table, table);
    }

    default String logicalName(String table, String part) throws SQLException {
        return renamedParts().getOrDefault(new Part(table, part), part);
    }
}
