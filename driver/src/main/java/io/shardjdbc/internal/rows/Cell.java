package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.dialect.query.DateText;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.Date;
import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A stored value whose other getters do not follow from {@code getObject}'s answer. Most values need no cell and are
 * stored bare; {@link #value(Object)} and {@link #text(Object)} take either.
 *
 * @param value what {@code getObject} gave
 * @param text what {@code getString} gave; null for bytes that it spelled in hexadecimal
 * @param exact what the other getters convert from: a time value without the JVM's zone applied, or the number that
 *     the driver made of the value
 */
public record Cell(
        @Nullable Object value,
        @Nullable String text,
        @Nullable Object exact) {
    /** In place of a value on which {@code getObject} failed. */
    record Unreadable(String message, String state) {}

    /** A column of the current row, free of its connection, ready for {@link StoredRows} or {@link ValueFile}. */
    public static @Nullable Object read(ResultSet row, int column) throws SQLException {
        return read(Cursor.of(row), column);
    }

    /** As {@link #read(ResultSet, int)}, with the class that the cursor declares. */
    public static @Nullable Object read(Cursor cursor, int column) throws SQLException {
        Object value;
        try {
            value = cursor.object(column);
        } catch (SQLException | DateTimeException | IllegalArgumentException e) {
            // Such as PostgreSQL's money, YEAR 0 or a TIME beyond one day. The application may well ask only for the
            // text.
            String state = e instanceof SQLException sql ? sql.getSQLState() : null;
            Unreadable failure = new Unreadable(String.valueOf(e.getMessage()), state == null ? "22018" : state);
            return new Cell(failure, DateText.read(cursor.row(), column), null);
        }
        return read(cursor.row(), column, value);
    }

    static @Nullable Object read(ResultSet row, int column, @Nullable Object given) throws SQLException {
        if (given instanceof String) {
            return given;
        }
        Object value = detach(given);
        if (value instanceof StoredBlob || value instanceof StoredClob || value instanceof StoredXml) {
            return value;
        }
        // MySQL's zero dates are null as objects, yet have a text.
        String text = DateText.read(row, column);
        Object exact = exact(row, column, value, text);
        if (text == null || (exact == null && text.equals(text(value)))) {
            return value;
        }
        return new Cell(value, value instanceof byte[] bytes && text.equals(hex(bytes)) ? null : text, exact);
    }

    /** What {@code getObject} answers for a stored value. */
    public static @Nullable Object value(@Nullable Object stored) {
        return stored instanceof Cell cell ? cell.value : stored;
    }

    /** What {@code getString} answers for a stored value. */
    public static @Nullable String text(@Nullable Object stored) {
        if (stored instanceof Cell cell) {
            return cell.text == null && cell.value instanceof byte[] bytes ? hex(bytes) : cell.text;
        }
        return stored == null ? null : Conversions.spell(stored);
    }

    static @Nullable Object exact(@Nullable Object stored) {
        return stored instanceof Cell cell && cell.exact != null ? cell.exact : value(stored);
    }

    /** Whether it is a date such as 2024-02-00, which the node's driver gave only as the nearest real one. */
    static boolean isInNoCalendar(Object stored) {
        return stored instanceof Cell cell && cell.value instanceof Date && cell.exact == null;
    }

    /** Copies a LOB, an array or an XML value, which would otherwise read through a connection given back long ago. */
    static @Nullable Object detach(@Nullable Object value) throws SQLException {
        if (value instanceof Blob blob) {
            return StoredBlob.copyOf(blob);
        } else if (value instanceof Clob clob) {
            return StoredClob.copyOf(clob);
        } else if (value instanceof Array array) {
            return StoredArray.copyOf(array);
        } else if (value instanceof SQLXML xml) {
            return new StoredXml(xml.getString());
        }
        return value;
    }

    private static @Nullable Object exact(ResultSet row, int column, @Nullable Object value, @Nullable String text)
            throws SQLException {
        if (value instanceof Date) {
            try {
                return time(row, column, value);
            } catch (SQLException | DateTimeException notInJavaTime) {
                return null;
            }
        } else if (value instanceof Boolean) {
            return numberOfTruth(row, column, text);
        } else if (value instanceof Float) {
            return row.getDouble(column);
        } else if (value instanceof BigDecimal || value instanceof Double) {
            return rounded(row, column, (Number) value);
        } else if (value instanceof byte[] && "BIT".equals(row.getMetaData().getColumnTypeName(column))) {
            return row.getLong(column);
        }
        return null;
    }

    /** MySQL's TINYINT(1) can hold any number. PostgreSQL's t and f have none, nor have the words in metadata. */
    private static @Nullable Long numberOfTruth(ResultSet row, int column, @Nullable String text) {
        try {
            return "t".equals(text) || "f".equals(text) ? null : row.getLong(column);
        } catch (SQLException | NumberFormatException noNumber) {
            return null;
        }
    }

    /** The number as an integer, if the driver rounds where most cut off. */
    private static @Nullable Long rounded(ResultSet row, int column, Number number) throws SQLException {
        double size = Math.abs(number.doubleValue());
        if (size < Integer.MAX_VALUE && size % 1 >= 0.5) {
            long given = row.getLong(column);
            return given == number.longValue() ? null : given;
        }
        return null;
    }

    private static @Nullable Object time(ResultSet row, int column, Object value) throws SQLException {
        String type = row.getMetaData().getColumnTypeName(column).toLowerCase(Locale.ROOT);
        boolean zoned = type.endsWith("tz");
        if (value instanceof Timestamp) {
            return zoned ? row.getObject(column, OffsetDateTime.class) : row.getObject(column, LocalDateTime.class);
        } else if (value instanceof Time) {
            return zoned ? row.getObject(column, OffsetTime.class) : timeOfDay(row, column);
        }
        return type.equals("year") ? (Object) row.getLong(column) : row.getObject(column, LocalDate.class);
    }

    private static @Nullable Object timeOfDay(ResultSet row, int column) throws SQLException {
        try {
            return row.getObject(column, LocalTime.class);
        } catch (SQLException beyondOneDay) {
            return row.getObject(column, Duration.class);
        }
    }

    private static String hex(byte[] bytes) {
        return "\\x" + HexFormat.of().formatHex(bytes);
    }
}
