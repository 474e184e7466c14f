package io.shardjdbc.internal.rules;

import java.time.LocalDate;
import java.time.ZoneId;

/**
 * One shard for each run of {@code days} calendar days from {@code begin}. Earlier days have no shard.
 *
 * @param shardCount after how many shards it wraps around, or {@link #OPEN_ENDED}
 */
public record DateRule(LocalDate begin, int days, int shardCount, ZoneId zone) implements CalendarRule {
    public DateRule {
        Limits.within("the year of begin", begin.getYear(), 1, 9999);
        Limits.within("days", days, 1, 1_000_000);
        if (shardCount != OPEN_ENDED) {
            Limits.count("count", shardCount);
        }
    }

    @Override
    public long periodOf(LocalDate day) {
        return Math.floorDiv(day.toEpochDay() - begin.toEpochDay(), days);
    }

    @Override
    public boolean wrapsBackwards() {
        return false;
    }

    @Override
    public LocalDate firstDay(int shard) {
        return begin.plusDays((long) shard * days);
    }
}
