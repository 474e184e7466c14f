package io.shardjdbc.internal.rules.mycat;

import io.shardjdbc.internal.rules.Dates;
import io.shardjdbc.internal.rules.RuleKeys;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** Reads dates as MyCat did: with a lenient {@code SimpleDateFormat}, whose ways {@code java.time} does not have. */
@SuppressWarnings("JavaUtilDate")
final class DateText {
    private final SimpleDateFormat prototype;
    private final ZoneId zone;

    DateText(String pattern, ZoneId zone) {
        this.zone = zone;
        try {
            prototype = new SimpleDateFormat(pattern, Locale.US);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("dateFormat '" + pattern + "' is wrong: " + e.getMessage(), e);
        }
        prototype.setTimeZone(TimeZone.getTimeZone(zone));
    }

    /**
     * Returns the moment that MyCat saw in a key, or null. A key from a date column reached MyCat
     * as text in the pattern, so it keeps only as much as the pattern shows.
     */
    @Nullable
    Calendar read(Object key) {
        SimpleDateFormat format = (SimpleDateFormat) prototype.clone();
        Calendar calendar = new GregorianCalendar(format.getTimeZone(), Locale.US);
        LocalDateTime time = Dates.local(key, zone);
        if (time != null) {
            calendar.clear();
            calendar.set(
                    time.getYear(),
                    time.getMonthValue() - 1,
                    time.getDayOfMonth(),
                    time.getHour(),
                    time.getMinute(),
                    time.getSecond());
        }
        Date parsed = format.parse(
                time == null ? RuleKeys.text(key) : format.format(calendar.getTime()), new ParsePosition(0));
        if (parsed == null) {
            return null;
        }
        calendar.setTime(parsed);
        return calendar;
    }

    Calendar property(FunctionDefinition definition, String name) {
        Calendar moment = read(definition.text(name));
        if (moment == null) {
            throw new IllegalArgumentException("%s '%s' does not fit dateFormat '%s'"
                    .formatted(name, definition.text(name), prototype.toPattern()));
        }
        return moment;
    }

    /** Returns a moment no later than that of any key at or above the bound, or null if there is none to tell. */
    @Nullable
    Calendar earliest(@Nullable Object bound) {
        return bound(Dates.earliest(bound, zone), -1);
    }

    /** Returns a moment no earlier than that of any key at or below the bound, or null if there is none to tell. */
    @Nullable
    Calendar latest(@Nullable Object bound) {
        return bound(Dates.latest(bound, zone), 1);
    }

    private @Nullable Calendar bound(@Nullable LocalDateTime time, int outwards) {
        String fields = prototype.toPattern().replaceAll("'T'|[^A-Za-z]", "");
        boolean keepsOrder = "yyyyMMddHHmmss".startsWith(fields);
        if (time == null || !keepsOrder || time.getYear() < 1600 || time.getYear() > 9998) {
            return null;
        }
        // An hour that the clocks skip is read as the next one, and so out of order.
        return read(fields.contains("HH") ? time.plusHours(2L * outwards) : time);
    }
}
