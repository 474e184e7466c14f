package io.shardjdbc.internal.rules;

import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Places a key by its day of the month and its hour; the next month uses the same shards. A key that
 * is not a date or time is read as {@code yyyyMMddHH}.
 */
public record HourRule(int perDay, ZoneId zone) implements Rule {
    private static final int LONGEST_MONTH = 31;
    private static final int HOURS = 24;

    public HourRule {
        Limits.within("per-day", perDay, 1, HOURS);
    }

    /** If {@code perDay} does not divide 24, late hours spill into the next day's shards, and past the last. */
    @Override
    public int shardCount() {
        return position(LONGEST_MONTH, HOURS - 1) + 1;
    }

    @Override
    public int shardOf(Object key) {
        LocalDateTime time = Dates.local(key, zone);
        int shard = time != null ? position(time) : positionOf(RuleKeys.text(key));
        return shard < shardCount() ? shard : NO_SHARD;
    }

    /** Returns the place that the last four characters give as day and hour, which may be past the last shard. */
    public int positionOf(String text) {
        int length = text.length();
        if (length < 4) {
            return NO_SHARD;
        }
        BigInteger day = RuleKeys.integer(text.substring(length - 4, length - 2));
        BigInteger hour = RuleKeys.integer(text.substring(length - 2));
        return day == null || hour == null ? NO_SHARD : Math.max(position(day.intValue(), hour.intValue()), NO_SHARD);
    }

    @Override
    public ShardSet shardsBetween(@Nullable Object low, @Nullable Object high) {
        LocalDateTime from = Dates.earliest(low, zone);
        LocalDateTime to = Dates.latest(high, zone);
        if (from == null || to == null) {
            return ShardSet.all();
        } else if (from.isAfter(to)) {
            return ShardSet.none();
        }
        LocalDateTime start = from.truncatedTo(ChronoUnit.HOURS);
        long hours = ChronoUnit.HOURS.between(start, to);
        return hours >= LONGEST_MONTH * HOURS
                ? ShardSet.all()
                : ShardSet.of(IntStream.rangeClosed(0, (int) hours).map(hour -> position(start.plusHours(hour))));
    }

    private int position(LocalDateTime time) {
        return position(time.getDayOfMonth(), time.getHour());
    }

    private int position(int day, int hour) {
        return (day - 1) * perDay + hour / (HOURS / perDay);
    }
}
