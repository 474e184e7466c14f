package io.shardjdbc.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.error.Errors;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.NClob;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.Date;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What each getter answers for a stored value. */
final class Conversions {
    private static final Set<String> FALSE = Set.of("0", "f", "false", "n", "no", "off", "");

    private Conversions() {}

    static <T> @Nullable T to(Class<T> type, @Nullable Object stored) throws SQLException {
        return to(type, stored, null);
    }

    /** Converts a value; a calendar gives the zone of time values that have none. */
    static <T> @Nullable T to(Class<T> type, @Nullable Object stored, @Nullable Calendar calendar) throws SQLException {
        if (type == String.class) {
            return type.cast(Cell.text(stored));
        }
        Object value = Cell.value(stored);
        if (stored == null || value == null) {
            return null;
        }
        if (value instanceof Cell.Unreadable failure) {
            throw Errors.of(failure.message(), failure.state(), 0);
        }
        if (Temporal.class.isAssignableFrom(type) && Cell.isInNoCalendar(stored)) {
            throw Errors.of("Cannot read " + text(stored) + " as " + type.getSimpleName(), "22007", 0);
        }
        if (calendar == null && type.isInstance(value) && (type != Date.class || value.getClass() == type)) {
            return type.cast(unshared(value));
        }
        try {
            return type.cast(convert(type, stored, calendar));
        } catch (ArithmeticException e) {
            throw Errors.of("The value is out of range for " + type.getSimpleName(), "22003", 0);
        } catch (IllegalArgumentException | DateTimeException | ClassCastException e) {
            throw Errors.of(
                    "Cannot read a " + value.getClass().getSimpleName() + " as " + type.getSimpleName(), "22018", 0);
        }
    }

    /** The text of a value for which the node sent none, or the same. */
    static String spell(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        } else if (value instanceof byte[] bytes) {
            return new String(bytes, UTF_8);
        } else if (value instanceof StoredBlob blob) {
            return new String(blob.content(), UTF_8);
        }
        return value.toString();
    }

    /** The application may change what a getter returns, and then read the row again. */
    @SuppressWarnings("JavaUtilDate") // JDBC's own classes
    private static Object unshared(Object value) {
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        return value instanceof Date date ? date.clone() : value;
    }

    private static Object convert(Class<?> type, Object stored, @Nullable Calendar calendar) {
        Object exact = Objects.requireNonNull(Cell.exact(stored));
        if (Number.class.isAssignableFrom(type)) {
            return number(type, exact, stored);
        } else if (type == Boolean.class) {
            return exact instanceof Number number
                    ? number.doubleValue() != 0
                    : !FALSE.contains(text(stored).trim().toLowerCase(Locale.ROOT));
        } else if (type == byte[].class) {
            return bytes(stored);
        } else if (type == Blob.class) {
            return new StoredBlob(bytes(stored));
        } else if (type == Clob.class || type == NClob.class) {
            return new StoredClob(text(stored));
        } else if (type == SQLXML.class) {
            return new StoredXml(text(stored));
        } else if (type == UUID.class) {
            return UUID.fromString(text(stored));
        } else if (Temporal.class.isAssignableFrom(type)
                || Date.class.isAssignableFrom(type)
                || type == Calendar.class
                || type == Duration.class) {
            return TimeValues.convert(type, Objects.requireNonNull(Cell.value(stored)), exact, calendar);
        }
        return exact instanceof StoredArray array && type.isArray() ? array.getArray() : exact;
    }

    private static Object number(Class<?> type, Object exact, Object stored) {
        // From the text, as drivers do: widening the float 1.1 would give 1.100000023841858.
        if (type == Double.class) {
            return exact instanceof Double ? exact : Double.valueOf(digits(exact, stored));
        } else if (type == Float.class) {
            return Float.valueOf(digits(exact, stored));
        } else if (type == BigDecimal.class) {
            return new BigDecimal(digits(exact, stored));
        } else if (type == BigInteger.class) {
            return new BigDecimal(digits(exact, stored)).toBigInteger();
        }
        long whole = exact instanceof Long || exact instanceof Integer
                ? ((Number) exact).longValue()
                : new BigDecimal(exact instanceof Double ? exact.toString() : digits(exact, stored))
                        .toBigInteger()
                        .longValueExact();
        if (type == Integer.class) {
            return Math.toIntExact(whole);
        } else if (type == Short.class) {
            return BigInteger.valueOf(whole).shortValueExact();
        } else if (type == Byte.class) {
            return BigInteger.valueOf(whole).byteValueExact();
        }
        return whole;
    }

    private static String digits(Object exact, Object stored) {
        if (exact instanceof Boolean truth) {
            return truth ? "1" : "0";
        }
        if (exact instanceof Long && !(Cell.value(stored) instanceof Number)) {
            return exact.toString();
        }
        // Connector/J reads an empty text as zero. PostgreSQL's money is a double, spelled with its sign.
        String text = text(stored).trim();
        return text.isEmpty() ? "0" : Cell.value(stored) instanceof Double ? text.replace("$", "") : text;
    }

    private static byte[] bytes(Object stored) {
        Object value = Cell.value(stored);
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        } else if (value instanceof UUID id) {
            return ByteBuffer.allocate(16)
                    .putLong(id.getMostSignificantBits())
                    .putLong(id.getLeastSignificantBits())
                    .array();
        }
        return value instanceof StoredBlob blob ? blob.content() : text(stored).getBytes(UTF_8);
    }

    private static String text(Object stored) {
        return Objects.requireNonNull(Cell.text(stored));
    }
}
