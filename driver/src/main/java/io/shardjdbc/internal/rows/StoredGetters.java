package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rows.Forwarders.Receives;
import java.io.ByteArrayInputStream;
import java.io.Reader;
import java.io.StringReader;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The getters of a result set whose current row is an array of stored values. */
abstract class StoredGetters extends SelfWrapper implements ResultSet {
    static final Map<Class<?>, Object> ZEROS = Map.ofEntries(
            Map.entry(boolean.class, false),
            Map.entry(byte.class, (byte) 0),
            Map.entry(short.class, (short) 0),
            Map.entry(int.class, 0),
            Map.entry(long.class, 0L),
            Map.entry(float.class, 0f),
            Map.entry(double.class, 0d));

    private boolean wasNull;

    /** The stored value in a column of the current row. */
    abstract @Nullable Object stored(int column) throws SQLException;

    /** Where the generated methods go: updates, and getters of types that no supported database has. */
    ResultSet delegate() throws SQLException {
        throw Errors.refused("This result is a read-only copy of rows. To change them, send an UPDATE.");
    }

    private <T> @Nullable T get(int column, Class<T> type, @Nullable Calendar calendar) throws SQLException {
        T value = Conversions.to(type, stored(column), calendar);
        wasNull = value == null;
        return value;
    }

    @Override
    public boolean wasNull() {
        return wasNull;
    }

    @Override
    @Receives({"get(Object|N?String|BigDecimal|Bytes)", "get(Date|Time|Timestamp)", "get(Blob|N?Clob|Array|SQLXML)"})
    @SuppressWarnings("unchecked") // int.class is a Class<Integer>
    public <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
        return get(
                column,
                type.isPrimitive()
                        ? (Class<T>) MethodType.methodType(type).wrap().returnType()
                        : type,
                null);
    }

    @Receives("get(Boolean|Byte|Short|Int|Long|Float|Double)")
    final Object primitive(int column, Class<?> type) throws SQLException {
        Object zero = Objects.requireNonNull(ZEROS.get(type));
        Object value = get(column, zero.getClass(), null);
        return value == null ? zero : value;
    }

    /** JDBC replaced it with {@link #getBigDecimal(int)}. */
    @Override
    @Deprecated
    public @Nullable BigDecimal getBigDecimal(int column, int scale) throws SQLException {
        BigDecimal value = getBigDecimal(column);
        return value == null ? null : value.setScale(scale, RoundingMode.HALF_UP);
    }

    @Override
    public @Nullable Date getDate(int column, @Nullable Calendar calendar) throws SQLException {
        return get(column, Date.class, calendar);
    }

    @Override
    public @Nullable Time getTime(int column, @Nullable Calendar calendar) throws SQLException {
        return get(column, Time.class, calendar);
    }

    @Override
    public @Nullable Timestamp getTimestamp(int column, @Nullable Calendar calendar) throws SQLException {
        return get(column, Timestamp.class, calendar);
    }

    @Receives("get(Binary|Ascii|N?Character)Stream")
    final @Nullable Object stream(int column, Class<?> type) throws SQLException {
        if (type == Reader.class) {
            String text = getString(column);
            return text == null ? null : new StringReader(text);
        }
        byte[] bytes = getBytes(column);
        return bytes == null ? null : new ByteArrayInputStream(bytes);
    }
}
