package io.shardjdbc.internal.config;

import io.shardjdbc.rules.Rule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One logical table: where its rows live, and its options.
 *
 * @param globalUnique whether the driver enforces unique keys that lack the shard key
 * @param idBlock how many ids a process draws at a time; 0 for none ahead of need
 * @param counters null if rows are not counted; else the columns counted by, beside the total
 */
public record TableConfig(
        String name,
        TablePlacement placement,
        boolean requireKey,
        boolean globalUnique,
        int idBlock,
        List<String> offload,
        @Nullable Duration cacheTtl,
        @Nullable List<String> counters,
        @Nullable SoftDelete softDelete,
        @Nullable String version,
        @Nullable States states,
        @Nullable Duration retain,
        @Nullable AutoId autoId) {

    public TableConfig {
        offload = List.copyOf(offload);
        counters = counters == null ? null : List.copyOf(counters);
    }

    /** Returns a table with no options. */
    public static TableConfig of(String name, TablePlacement placement) {
        return new TableConfig(name, placement, false, true, 0, List.of(), null, null, null, null, null, null, null);
    }

    /** Returns the table under another placement, with those of its options that apply there. */
    public TableConfig movedTo(TablePlacement other, boolean uniqueAcrossShards) {
        boolean openEnded = other instanceof TablePlacement.Sharded sharded
                && sharded.rule().shardCount() == Rule.OPEN_ENDED;
        return new TableConfig(
                name,
                other,
                requireKey && other instanceof TablePlacement.Sharded,
                uniqueAcrossShards,
                idBlock,
                offload,
                cacheTtl,
                counters,
                softDelete,
                version,
                states,
                openEnded ? retain : null,
                autoId);
    }

    /** An insert that omits {@code column} gets its value from the named sequence, whatever the column's DDL says. */
    public record AutoId(String column, String sequence) {}

    /**
     * A row is deleted when {@code column} holds {@code deleted}.
     *
     * @param deleted a {@code Long}, a {@code Boolean} or a {@code String}
     */
    public record SoftDelete(String column, Object deleted) {}

    /** The values that {@code column} may take next, by its present value. */
    public record States(String column, Map<String, List<String>> transitions) {
        public States {
            transitions = Map.copyOf(transitions);
        }
    }
}
