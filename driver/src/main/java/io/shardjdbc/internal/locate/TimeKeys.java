package io.shardjdbc.internal.locate;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Feature;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Date;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Dates and times as shard keys. What a {@code Timestamp} or a zoneless text becomes in a column depends on the
 * node's driver, its options and the session's zone. We never guess at those: a value is exact, or it is only known to
 * lie within {@link #DOUBT}.
 */
final class TimeKeys {
    /** More than any two zones' offsets, applied twice, can move a time. */
    static final Duration DOUBT = Duration.ofHours(41);

    private static final Pattern TEXT = Pattern.compile(
            "(-?\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)(Z|[+-]\\d\\d(?::\\d\\d){0,2})?)?");

    private static final int FIRST_YEAR = -4712;
    /** A year of five digits or more, or one before Christ, as the databases print them. */
    private static final Pattern FAR_YEAR = Pattern.compile("(\\d{5,9}|\\d{4}(?=.* BC))(-.*?)( BC)?");

    private TimeKeys() {}

    /** A LocalDate, LocalDateTime or Instant, by the column's kind. */
    static @Nullable Object exact(ColumnType type, Object value, Dialect dialect) {
        Object time = value instanceof String text ? parse(text) : value;
        if (dialect.has(Feature.INFINITE_VALUES) && mayBeInfinite(time)) {
            return type.kind() == Kind.DATE && (LocalDate.MAX.equals(time) || LocalDate.MIN.equals(time)) ? time : null;
        }
        if (type.kind() == Kind.INSTANT) {
            return time instanceof OffsetDateTime zoned
                            && dialect.has(Feature.KEEPS_OFFSETS)
                            && hasOnlyKeptDigits(zoned, type)
                    ? zoned.toInstant()
                    : null;
        }
        if (time instanceof LocalDate day) {
            return type.kind() == Kind.DATE ? day : day.atStartOfDay();
        }
        if (!(time instanceof LocalDateTime local) || !hasOnlyKeptDigits(local, type)) {
            return null;
        }
        return type.kind() == Kind.DATETIME
                ? local
                : local.toLocalTime().equals(LocalTime.MIDNIGHT) ? local.toLocalDate() : null;
    }

    /** PostgreSQL's driver sends an infinity for the last of Java's times, and for all before 4713 BC. */
    static boolean mayBeInfinite(@Nullable Object time) {
        return time instanceof Temporal dated
                && dated.isSupported(ChronoField.YEAR)
                && (dated.get(ChronoField.YEAR) < FIRST_YEAR || dated.get(ChronoField.YEAR) == Year.MAX_VALUE);
    }

    /** Rounding can carry a time into the next day. */
    private static boolean hasOnlyKeptDigits(Temporal time, ColumnType type) {
        int digits = type.scale() < 0 ? 6 : Math.min(type.scale(), 6);
        return time.get(ChronoField.NANO_OF_SECOND) % (int) Math.pow(10, 9 - digits) == 0;
    }

    /** A moment within {@link #DOUBT} of what the value will be taken for; null if it is no time at all. */
    @SuppressWarnings("JavaUtilDate") // JDBC's own time classes extend it.
    static @Nullable Instant roughly(Object value) {
        Object time = value instanceof String text ? parse(text) : value;
        if (time instanceof Date date) {
            // Before 1582, its calendar is not that of java.time.
            return date.getTime() < Timestamp.valueOf("1600-01-01 00:00:00").getTime()
                    ? null
                    : Instant.ofEpochMilli(date.getTime());
        }
        Instant moment = null;
        if (time instanceof LocalDate day) {
            moment = day.atStartOfDay().toInstant(ZoneOffset.UTC);
        } else if (time instanceof LocalDateTime local) {
            moment = local.toInstant(ZoneOffset.UTC);
        } else if (time instanceof OffsetDateTime || time instanceof ZonedDateTime || time instanceof Instant) {
            moment = Instant.from((Temporal) time);
        }
        return moment == null || Math.abs(moment.getEpochSecond()) > Integer.MAX_VALUE * 1000L ? null : moment;
    }

    /** A moment as a key of the column, reading its wall clock in UTC. */
    static Object key(ColumnType type, Instant moment) {
        LocalDateTime local = LocalDateTime.ofInstant(moment, ZoneOffset.UTC);
        return type.kind() == Kind.INSTANT ? moment : type.kind() == Kind.DATE ? local.toLocalDate() : local;
    }

    /** The key for the text that a session in UTC prints of a stored value. */
    static @Nullable Object fetched(ColumnType type, String text) {
        if (type.kind() == Kind.DATE && text.endsWith("infinity")) {
            return text.startsWith("-") ? LocalDate.MIN : LocalDate.MAX;
        }
        Object time = parseStored(text);
        if (time instanceof LocalDateTime local && type.kind() == Kind.INSTANT) {
            return local.toInstant(ZoneOffset.UTC);
        }
        return time instanceof OffsetDateTime zoned ? zoned.toInstant() : time;
    }

    private static @Nullable Object parseStored(String text) {
        Matcher far = FAR_YEAR.matcher(text);
        if (!far.matches()) {
            return parseSigned(text);
        }
        int year = Integer.parseInt(far.group(1));
        // A leap year has every day that the real one may have.
        return parseSigned("2000" + far.group(2)) instanceof Temporal time
                ? time.with(ChronoField.YEAR, far.group(3) == null ? year : 1 - year)
                : null;
    }

    /** The databases do not agree on what a minus before the year means. */
    static @Nullable Object parse(String text) {
        return text.startsWith("-") ? null : parseSigned(text);
    }

    private static @Nullable Object parseSigned(String text) {
        Matcher parts = TEXT.matcher(text);
        try {
            if (!parts.matches()) {
                return null;
            }
            LocalDate day = LocalDate.parse(parts.group(1));
            if (parts.group(2) == null) {
                return day;
            }
            LocalDateTime local = day.atTime(LocalTime.parse(parts.group(2)));
            return parts.group(3) == null ? local : local.atOffset(ZoneOffset.of(parts.group(3)));
        } catch (DateTimeException noSuchDate) {
            return null;
        }
    }
}
