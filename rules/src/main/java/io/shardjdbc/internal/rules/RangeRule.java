package io.shardjdbc.internal.rules;

import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Places a 64-bit integer by the first range that contains it. */
public final class RangeRule implements Rule {
    /** The first key of each stretch of keys with one shard. They cover every {@code long}. */
    private final long[] starts;

    private final int[] shards;
    private final int count;
    private final int shardOfNull;

    /** Keys in no range go to {@code otherwise}, which may be {@link #NO_SHARD}. */
    public RangeRule(List<Range> ranges, int otherwise) {
        shardOfNull = Math.max(otherwise, 0);
        NavigableMap<Long, Integer> stretches = new TreeMap<>(Map.of(Long.MIN_VALUE, otherwise));
        for (int i = ranges.size() - 1; i >= 0; i--) {
            paint(stretches, ranges.get(i));
        }
        starts = stretches.keySet().stream().mapToLong(Long::longValue).toArray();
        shards = stretches.values().stream().mapToInt(Integer::intValue).toArray();
        count = Limits.count(
                "the number of shards", ranges.stream().mapToInt(Range::shard).reduce(otherwise, Math::max) + 1);
    }

    /** Lays the range over whatever is there, so the one painted last wins. */
    private static void paint(NavigableMap<Long, Integer> stretches, Range range) {
        if (range.low() > range.high()) {
            return;
        }
        if (range.high() < Long.MAX_VALUE) {
            long after = range.high() + 1;
            stretches.put(after, stretches.headMap(after, true).lastEntry().getValue());
        }
        stretches.subMap(range.low(), true, range.high(), true).clear();
        stretches.put(range.low(), range.shard());
    }

    @Override
    public int shardCount() {
        return count;
    }

    @Override
    public int shardOf(long key) {
        return shards[stretchOf(key)];
    }

    @Override
    public int shardOf(Object key) {
        Long number = RuleKeys.int64(key);
        return number == null ? NO_SHARD : shardOf(number.longValue());
    }

    @Override
    public int shardOfNull() {
        return shardOfNull;
    }

    @Override
    public ShardSet shardsBetween(@Nullable Object low, @Nullable Object high) {
        long first = RuleKeys.lowest(low);
        long last = RuleKeys.highest(high);
        if (first == Long.MIN_VALUE && last == Long.MAX_VALUE) {
            return ShardSet.all();
        } else if (first > last) {
            return ShardSet.none();
        }
        return ShardSet.of(Arrays.stream(shards, stretchOf(first), stretchOf(last) + 1));
    }

    private int stretchOf(long key) {
        int found = Arrays.binarySearch(starts, key);
        return found >= 0 ? found : -found - 2;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RangeRule rule
                && count == rule.count
                && shardOfNull == rule.shardOfNull
                && Arrays.equals(starts, rule.starts)
                && Arrays.equals(shards, rule.shards);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(starts) + Arrays.hashCode(shards);
    }
}
