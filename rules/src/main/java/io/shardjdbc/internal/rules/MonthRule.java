package io.shardjdbc.internal.rules;

import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * One shard for each calendar month from {@code begin}. Earlier months have a shard only if it wraps around.
 *
 * @param shardCount after how many shards it wraps around, or {@link #OPEN_ENDED}
 */
public record MonthRule(YearMonth begin, int shardCount, ZoneId zone) implements CalendarRule {
    public MonthRule {
        Limits.within("the year of begin", begin.getYear(), 1, 9999);
        if (shardCount != OPEN_ENDED) {
            Limits.count("count", shardCount);
        }
    }

    @Override
    public long periodOf(LocalDate day) {
        return begin.until(YearMonth.from(day), ChronoUnit.MONTHS);
    }

    @Override
    public boolean wrapsBackwards() {
        return shardCount != OPEN_ENDED;
    }

    @Override
    public LocalDate firstDay(int shard) {
        return begin.plusMonths(shard).atDay(1);
    }
}
