package io.shardjdbc.internal.rows;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Gives a value back the class that its column had before a UNION or staging changed the type. */
final class DeclaredClass {
    private static final Map<String, Class<?>> BY_NAME = byName();

    private DeclaredClass() {}

    static @Nullable Object read(ResultSet row, ResultSetMetaData declared, int column) throws SQLException {
        Object value = row.getObject(column);
        Class<?> wanted = value == null ? null : BY_NAME.get(declared.getColumnClassName(column));
        if (value instanceof byte[] && wanted == Boolean.class && isStoredBit(declared, column)) {
            return row.getBoolean(column);
        }
        // Some drivers name one class and return another. While the type is unchanged, so must we.
        if (wanted == null
                || wanted.isInstance(value)
                || wanted == BY_NAME.get(row.getMetaData().getColumnClassName(column))) {
            return value;
        }
        return Conversions.to(wanted, Cell.read(row, column, value));
    }

    /** Connector/J declares every BIT a Boolean, but gives one only for a single bit that comes from a table. */
    private static boolean isStoredBit(ResultSetMetaData declared, int column) throws SQLException {
        String table = declared.getTableName(column);
        return declared.getPrecision(column) == 1 && table != null && !table.isEmpty();
    }

    private static Map<String, Class<?>> byName() {
        Map<String, Class<?>> classes = new HashMap<>();
        for (Class<?> type : List.of(
                Boolean.class,
                Byte.class,
                Short.class,
                Integer.class,
                Long.class,
                BigInteger.class,
                BigDecimal.class,
                Float.class,
                Double.class,
                String.class,
                byte[].class,
                UUID.class,
                Date.class,
                Time.class,
                Timestamp.class,
                LocalDateTime.class)) {
            classes.put(type.getName(), type);
            classes.put(type.getTypeName(), type);
        }
        return classes;
    }
}
