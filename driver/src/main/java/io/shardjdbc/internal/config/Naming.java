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
 * @param foreseen whether no shard exists yet, and a plain database stands in for the nodes. Each physical table then
 *     goes by its logical name.
 */
public record Naming(@Nullable String database, boolean anyCase, boolean listedOnly, boolean foreseen) {

    /** Logical databases that have names of their own may share nodes, so each keeps its records apart. */
    public String catalogTable() {
        if (foreseen) {
            // The plain database may be a node of some cluster, whose records must not be taken for these.
            return "shard_catalog_foreseen";
        }
        return database == null
                ? "shard_catalog"
                : "shard_catalog_"
                        + UUID.nameUUIDFromBytes(database.getBytes(StandardCharsets.UTF_8))
                                .toString()
                                .substring(0, 8);
    }
}
