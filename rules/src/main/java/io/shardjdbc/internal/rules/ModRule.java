package io.shardjdbc.internal.rules;

import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** An integer's absolute value modulo {@code count}. */
public record ModRule(int count) implements Rule {
    public ModRule {
        Limits.count("count", count);
    }

    @Override
    public int shardCount() {
        return count;
    }

    @Override
    public int shardOf(long key) {
        return (int) Math.abs(key % count);
    }

    @Override
    public int shardOf(Object key) {
        if (key instanceof Long number) {
            return shardOf(number.longValue());
        }
        BigInteger number = RuleKeys.integer(RuleKeys.text(key));
        return number == null
                ? NO_SHARD
                : number.abs().mod(BigInteger.valueOf(count)).intValue();
    }

    @Override
    public ShardSet shardsBetween(@Nullable Object low, @Nullable Object high) {
        long first = RuleKeys.lowest(low);
        long last = RuleKeys.highest(high);
        if (first == Long.MIN_VALUE || last == Long.MAX_VALUE) {
            return ShardSet.all();
        } else if (first > last) {
            return ShardSet.none();
        }
        ShardSet negative = first < 0 ? ShardSet.wrapped(-Math.min(last, -1), -first, count) : ShardSet.none();
        return last < 0 ? negative : negative.union(ShardSet.wrapped(Math.max(first, 0), last, count));
    }
}
