package io.shardjdbc.internal.advise;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a plain database would fare under a configuration.
 *
 * @param yaml the configuration; null for a MyCat folder
 * @param chosen whether its tables were chosen here, rather than given
 * @param tables the largest first
 * @param refusals what would stop an import
 * @param workload where the statements are from
 * @param statements the most costly first
 */
public record Advice(
        @Nullable String yaml,
        boolean chosen,
        List<TableAdvice> tables,
        List<String> indexTables,
        List<String> warnings,
        List<String> refusals,
        String workload,
        List<Graded> statements) {

    /**
     * Where one table goes.
     *
     * @param skew the fullest shard's rows over the average; 0 unless the table is sharded and has rows
     */
    public record TableAdvice(String name, long rows, String placement, double skew, String reason) {}

    /** From the cheapest. */
    public enum Grade {
        DIRECT,
        LOOK_UP,
        MERGE,
        GATHER,
        REFUSED,
        /** The database itself finds fault with it, or its text was cut short. */
        INVALID;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /**
     * One statement, with all of its kind.
     *
     * @param steps those of EXPLAIN ROUTE, each once
     * @param cost what sharding adds to all of its calls, in round trips or their worth in rows moved
     */
    public record Graded(
            Grade grade, String sql, long calls, double millis, List<String> steps, String remedy, double cost) {}
}
