package io.shardjdbc.internal.transfer.load;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.List;

/** One state of a database, which an {@link Import} puts into the shards: a plain database, or a backup. */
public interface ImportSource {
    /** The command that loads it, for messages. */
    String command();

    /** Tells a later run whether it has the same source. It is stored, and holds no password. */
    String identity();

    SourceSchema schema();

    /** May be an estimate. */
    long rows(TableRecipe table);

    /** Whether it knows the shard of each row of a table whose rule cannot tell. */
    default boolean knowsShards(TableRecipe table, Layout layout) {
        return false;
    }

    /** Whether the values of offloaded columns go to Redis as they are loaded. */
    default boolean offloads() {
        return false;
    }

    /** Whether {@link #read} can leave out columns. */
    default boolean selectsColumns() {
        return false;
    }

    /** Gives each row to the target, with the columns of its format. */
    void read(TableRecipe table, RowTarget target) throws SQLException;

    /** The id that the table would give next, or 0 if it generates none. */
    BigInteger nextId(TableRecipe table) throws SQLException;

    /** The statements that put a sequence where it was, or those of a table's counters that {@link #nextId} leaves out. */
    List<String> restarts(String name) throws SQLException;

    /** Loads what belongs to no table, while applications are still kept away. */
    default void loadRest(Cluster cluster, BulkConnections bulk) throws SQLException {}
}
