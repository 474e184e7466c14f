package io.shardjdbc.internal.rules;

import io.shardjdbc.rules.Rule;
import io.shardjdbc.rules.ShardSet;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** A rule whose shards are consecutive runs of days, numbered from a beginning. It may wrap around. Every open-ended rule is one. */
public sealed interface CalendarRule extends Rule permits DateRule, MonthRule {
    /** Under an open-ended rule, the shard of the rows that have no date. No period has so high a number. */
    int UNDATED = 4_000_000;

    /** The zone in which an instant has its date. */
    ZoneId zone();

    /** Returns the first day of a shard; under a rule that wraps around, of its first turn. */
    LocalDate firstDay(int shard);

    /** Returns the last day of a shard; under a rule that wraps around, of its first turn. */
    default LocalDate lastDay(int shard) {
        return firstDay(shard + 1).minusDays(1);
    }

    /** Returns the number of the period that holds a day; negative before the beginning. */
    long periodOf(LocalDate day);

    /** Whether days before the beginning have a shard too. */
    boolean wrapsBackwards();

    @Override
    default int shardOf(Object key) {
        LocalDate day = Dates.date(key, zone());
        if (day == null) {
            return NO_SHARD;
        }
        long period = periodOf(day);
        // PostgreSQL's infinite dates arrive as the first and the last day that Java has.
        int outside = day.equals(LocalDate.MIN) || day.equals(LocalDate.MAX) ? shardOfNull() : NO_SHARD;
        if (period < 0 && !wrapsBackwards()) {
            return outside;
        } else if (shardCount() != OPEN_ENDED) {
            return Math.floorMod(period, shardCount());
        }
        return day.getYear() <= 9999 ? (int) period : outside;
    }

    @Override
    default int shardOfNull() {
        return shardCount() == OPEN_ENDED ? UNDATED : 0;
    }

    @Override
    default ShardSet shardsBetween(@Nullable Object low, @Nullable Object high) {
        LocalDateTime from = Dates.earliest(low, zone());
        LocalDateTime to = Dates.latest(high, zone());
        long first = periodOf(from == null ? LocalDate.MIN : from.toLocalDate());
        long last = periodOf(to == null ? LocalDate.MAX : to.toLocalDate());
        if (shardCount() == OPEN_ENDED) {
            return last < 0 || first >= Integer.MAX_VALUE
                    ? ShardSet.none()
                    : ShardSet.range((int) Math.max(first, 0), to == null ? Integer.MAX_VALUE : clamp(last));
        }
        return ShardSet.wrapped(wrapsBackwards() ? first : Math.max(first, 0), last, shardCount());
    }

    private static int clamp(long period) {
        return (int) Math.min(period, Integer.MAX_VALUE);
    }
}
