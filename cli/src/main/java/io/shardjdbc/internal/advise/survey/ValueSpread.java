package io.shardjdbc.internal.advise.survey;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.rules.RuleKeys;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a column's values are spread in a sample. Shares are of all its rows.
 *
 * @param topShare that of the most frequent value
 * @param defeatsMod whether it has many values whose remainders are uneven, as ids with a step or a clock in them do
 */
public record ValueSpread(long rows, int distinct, double topShare, double nullShare, boolean defeatsMod) {
    private static final int VALUES_PER_SHARD = 8;

    /** Reads the table once. */
    public static Map<String, ValueSpread> of(Survey survey, SourceTable table, List<Column> columns, int shards)
            throws SQLException {
        List<Map<@Nullable Object, Integer>> counts = Each.map(columns, column -> new HashMap<>());
        if (!columns.isEmpty()) {
            survey.sample(table, columns).forEach(row -> {
                for (int i = 0; i < row.length; i++) {
                    counts.get(i)
                            .merge(row[i] instanceof byte[] bytes ? Arrays.toString(bytes) : row[i], 1, Integer::sum);
                }
            });
        }
        Map<String, ValueSpread> spreads = new LinkedHashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            spreads.put(columns.get(i).name(), of(counts.get(i), shards));
        }
        return spreads;
    }

    private static ValueSpread of(Map<@Nullable Object, Integer> counts, int shards) {
        long rows = counts.values().stream().mapToLong(Integer::longValue).sum();
        double nulls = Objects.requireNonNullElse(counts.remove(null), 0);
        double top = counts.values().stream().max(Integer::compare).orElse(0);
        int[] values = new int[shards];
        for (Object value : counts.keySet()) {
            Long number = RuleKeys.int64(String.valueOf(value));
            if (number != null) {
                values[(int) Math.abs(number % shards)]++;
            }
        }
        double even = (double) counts.size() / shards;
        boolean uneven =
                even >= VALUES_PER_SHARD && IntStream.of(values).max().orElse(0) > 1.2 * even + 2 * Math.sqrt(even);
        return new ValueSpread(rows, counts.size(), top / Math.max(rows, 1), nulls / Math.max(rows, 1), uneven);
    }
}
