package io.shardjdbc.internal.rows;

import java.sql.Time;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** Converts among the classes in which JDBC gives dates and times. */
final class TimeValues {
    private static final int NANOS_PER_MILLI = 1_000_000;

    /** PostgreSQL's driver gives infinity as nearly the largest instant, which is the same in every zone. */
    private static final long INFINITE_MILLIS = Long.MAX_VALUE / 2;

    private TimeValues() {}

    @SuppressWarnings("JavaUtilDate") // JDBC's own classes
    static Object convert(Class<?> type, Object given, Object exact, @Nullable Calendar calendar) {
        if (given instanceof Date date
                && Math.abs(date.getTime()) > INFINITE_MILLIS
                && Date.class.isAssignableFrom(type)) {
            return type == java.sql.Date.class ? new java.sql.Date(date.getTime()) : new Timestamp(date.getTime());
        }
        TimeZone zone = calendar == null ? TimeZone.getDefault() : calendar.getTimeZone();
        Object value = modern(exact);
        if (type.isInstance(value)) {
            return value;
        } else if (type == LocalDateTime.class) {
            return local(value, zone);
        } else if (type == LocalDate.class) {
            return local(value, zone).toLocalDate();
        } else if (type == LocalTime.class) {
            return local(value, zone).toLocalTime();
        } else if (type == Duration.class) {
            return Duration.ofNanos(local(value, zone).toLocalTime().toNanoOfDay());
        } else if (type == java.sql.Date.class) {
            return new java.sql.Date(millis(local(value, zone).toLocalDate().atStartOfDay(), zone));
        } else if (type == Time.class) {
            return new Time(timeMillis(value, zone));
        } else if (Date.class.isAssignableFrom(type) || type == Calendar.class) {
            return legacy(type, timestamp(value, zone), zone);
        }
        ZonedDateTime zoned = value instanceof OffsetDateTime offset
                ? offset.toZonedDateTime()
                : local(value, zone).atZone(zone.toZoneId());
        if (type == Instant.class) {
            return zoned.toInstant();
        } else if (type == OffsetDateTime.class) {
            return zoned.toOffsetDateTime();
        }
        return type == OffsetTime.class ? zoned.toOffsetDateTime().toOffsetTime() : zoned;
    }

    private static Object modern(Object value) {
        if (value instanceof Timestamp timestamp) {
            return timestamp.toLocalDateTime();
        } else if (value instanceof java.sql.Date date) {
            return date.toLocalDate();
        } else if (value instanceof Time time) {
            return time.toLocalTime();
        } else if (value instanceof Long year) {
            return LocalDate.of(year.intValue(), 1, 1);
        }
        return value instanceof String text ? parse(text.trim()) : value;
    }

    private static Object parse(String text) {
        if (!text.contains(":")) {
            return LocalDate.parse(text);
        }
        return text.contains("-") ? LocalDateTime.parse(text.replace(' ', 'T')) : LocalTime.parse(text);
    }

    private static LocalDateTime local(Object value, TimeZone zone) {
        if (value instanceof LocalDateTime dateTime) {
            return dateTime;
        } else if (value instanceof LocalDate date) {
            return date.atStartOfDay();
        } else if (value instanceof LocalTime time) {
            return time.atDate(LocalDate.EPOCH);
        } else if (value instanceof Duration duration) {
            return LocalDate.EPOCH.atStartOfDay().plus(duration);
        } else if (value instanceof OffsetTime time) {
            return local(time.atDate(LocalDate.EPOCH), zone);
        } else if (value instanceof OffsetDateTime instant) {
            return instant.atZoneSameInstant(zone.toZoneId()).toLocalDateTime();
        }
        throw new DateTimeException("not a date or time");
    }

    private static long timeMillis(Object value, TimeZone zone) {
        if (value instanceof OffsetTime || value instanceof Duration) {
            return timestamp(value, zone).getTime();
        }
        return millis(local(value, zone).toLocalTime().atDate(LocalDate.EPOCH), zone);
    }

    private static Timestamp timestamp(Object value, TimeZone zone) {
        Object instant = value instanceof OffsetTime time ? time.atDate(LocalDate.EPOCH) : value;
        LocalDateTime local = instant instanceof OffsetDateTime offset ? offset.toLocalDateTime() : local(value, zone);
        TimeZone writtenIn = instant instanceof OffsetDateTime offset ? TimeZone.getTimeZone(offset.getOffset()) : zone;
        Timestamp timestamp = new Timestamp(millis(local, writtenIn));
        timestamp.setNanos(local.get(ChronoField.NANO_OF_SECOND));
        return timestamp;
    }

    @SuppressWarnings("JavaUtilDate") // the caller asked for this class
    private static Object legacy(Class<?> type, Timestamp timestamp, TimeZone zone) {
        if (type == Calendar.class) {
            Calendar calendar = new GregorianCalendar(zone);
            calendar.setTime(timestamp);
            return calendar;
        }
        return type == Date.class ? new Date(timestamp.getTime()) : timestamp;
    }

    /** Through a calendar, as drivers do: java.time would move dates before 1582 by days. */
    private static long millis(LocalDateTime time, TimeZone zone) {
        Calendar calendar = new GregorianCalendar(zone);
        calendar.clear();
        calendar.set(time.getYear(), time.getMonthValue() - 1, time.getDayOfMonth());
        calendar.set(Calendar.HOUR_OF_DAY, time.getHour());
        calendar.set(Calendar.MINUTE, time.getMinute());
        calendar.set(Calendar.SECOND, time.getSecond());
        return calendar.getTimeInMillis() + time.getNano() / NANOS_PER_MILLI;
    }
}
