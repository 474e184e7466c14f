package io.shardjdbc.internal.config;

import java.util.OptionalInt;

/** The physical names of a table's shards. */
public interface ShardNames {
    /** Returns the physical name of a shard of the table. */
    String of(String table, int shard);

    /**
     * Returns the shard that has this physical name, in any letter case. Where every shard has the
     * same name, on nodes of their own, that is shard 0.
     */
    OptionalInt shardOf(String table, String physicalName);

    /** The naming as it is configured, such as <code>{table}_{shard}</code>, for the layout record. */
    String description();
}
