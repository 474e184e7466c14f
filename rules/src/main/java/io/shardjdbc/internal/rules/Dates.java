package io.shardjdbc.internal.rules;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a key or a bound as a date and time on the wall. */
public final class Dates {
    /** What follows the day is ASCII, since a collation may take any other character for a digit. */
    private static final Pattern DATE = Pattern.compile("([0-9]{1,4})-([0-9]{1,2})-([0-9]{1,2})(?![0-9])[ -~]*");

    private static final Duration DAY = Duration.ofDays(1);

    private Dates() {}

    /** Returns a key of a date or time type as the clocks of the zone show it, and null for any other. */
    public static @Nullable LocalDateTime local(@Nullable Object key, ZoneId zone) {
        if (key instanceof LocalDateTime time) {
            return time;
        } else if (key instanceof LocalDate date) {
            return date.atStartOfDay();
        } else if (key instanceof Instant instant) {
            try {
                return LocalDateTime.ofInstant(instant, zone);
            } catch (DateTimeException beyondTheCalendar) {
                return null;
            }
        }
        return null;
    }

    /** Returns the key's date, or null. Text is {@code yyyy-MM-dd}, and 30 February rolls into March. */
    static @Nullable LocalDate date(Object key, ZoneId zone) {
        if (key instanceof String text) {
            Matcher parts = DATE.matcher(text);
            return parts.matches()
                    ? LocalDate.of(Integer.parseInt(parts.group(1)), 1, 1)
                            .plusMonths(Long.parseLong(parts.group(2)) - 1)
                            .plusDays(Long.parseLong(parts.group(3)) - 1)
                    : null;
        }
        LocalDateTime time = local(key, zone);
        return time == null ? null : time.toLocalDate();
    }

    /** Returns the earliest wall time of the keys at or after a bound, or null if it is not a time. */
    public static @Nullable LocalDateTime earliest(@Nullable Object bound, ZoneId zone) {
        // Where the clocks are about to go back, a later instant shows an earlier time.
        return bound instanceof Instant instant && isOrdinary(instant)
                ? local(instant, offset(zone, instant, instant.plus(DAY), -1))
                : local(bound, zone);
    }

    /** Returns the latest wall time of the keys at or before a bound, or null if it is not a time. */
    public static @Nullable LocalDateTime latest(@Nullable Object bound, ZoneId zone) {
        return bound instanceof Instant instant && isOrdinary(instant)
                ? local(instant, offset(zone, instant, instant.minus(DAY), 1))
                : local(bound, zone);
    }

    private static boolean isOrdinary(Instant instant) {
        return local(instant, ZoneOffset.UTC) != null;
    }

    /** Returns the greater of the offsets at two instants, or with a sign of -1 the lesser. */
    private static ZoneOffset offset(ZoneId zone, Instant one, Instant other, int sign) {
        ZoneOffset first = zone.getRules().getOffset(one);
        ZoneOffset second = zone.getRules().getOffset(other);
        return sign * (first.getTotalSeconds() - second.getTotalSeconds()) >= 0 ? first : second;
    }
}
