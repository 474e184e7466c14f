package io.shardjdbc.internal.config;

import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How SQL names the logical database and its tables.
 *
 * @param database a name of its own, which qualifies a table as that of the default node's database does
 * @param anyCase whether a listed table is recognised in any letter case, even where the nodes tell cases apart
 * @param listedOnly whether a table that is not listed is an error, instead of living on the default node
 */
public record Naming(@Nullable String database, boolean anyCase, boolean listedOnly) {

    /** Logical databases that have names of their own may share nodes, so each keeps its records apart. */
    public String catalogTable() {
        return database == null
                ? "shard_catalog"
                : "shard_catalog_"
                        + UUID.nameUUIDFromBytes(database.getBytes(StandardCharsets.UTF_8))
                                .toString()
                                .substring(0, 8);
    }
}
