package io.shardjdbc.internal.dialect.metadata;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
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
    record ModelPart(String table, String name) {}

    Syntax syntax();

    String database() throws SQLException;

    /** The database's name, where there are no schemas. */
    String schema() throws SQLException;

    /** The names of relations in these are given, here and below, as they are filed; those of parts are bare. */
    OtherSchemas otherSchemas();

    default String schemaOf(String relation) throws SQLException {
        return otherSchemas().schemaOf(relation, schema());
    }

    default String bare(String relation) {
        return otherSchemas().bare(relation);
    }

    /** Whether the session's search path leads to this relation by its bare name. */
    boolean isVisible(String name) throws SQLException;

    /** The logical names of the model shards that are named otherwise. */
    Map<String, String> renamedTables() throws SQLException;

    /** For each view, those of {@link #renamedTables} that it names. */
    Map<String, Map<String, String>> viewTables() throws SQLException;

    /** The user's names of the parts that are named otherwise. */
    Map<ModelPart, String> renamedParts() throws SQLException;

    /** Shards that are no model shard and the driver's own tables, with the indexes and sequences of both. */
    Set<String> hidden() throws SQLException;

    /** The databases of other nodes on the same server. */
    Set<String> hiddenDatabases() throws SQLException;

    /** The foreign keys that the model shards lack, since the driver enforces them. */
    List<ForeignKey> addedKeys() throws SQLException;

    /** The physical name of the unique index that one of {@link #addedKeys} refers to. */
    String parentIndex(ForeignKey key) throws SQLException;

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
        return renamedParts().getOrDefault(new ModelPart(table, part), part);
    }
}
