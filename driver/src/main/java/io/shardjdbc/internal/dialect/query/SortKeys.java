package io.shardjdbc.internal.dialect.query;

import io.shardjdbc.internal.dialect.Dialect;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The types that Java orders exactly as the database does: numbers, dates and bytes, never text. */
public final class SortKeys {
    /** MySQL sorts by no more than this many bytes of a value. */
    private static final int LONGEST_SORTED = 1024;

    /** Reads one column. */
    public interface Getter<T> {
        @Nullable
        T get(ResultSet row, int column) throws SQLException;
    }

    /** Reads and compares one column. */
    public record JavaOrder<T>(Class<T> type, Getter<T> getter, Comparator<? super T> order) {
        public @Nullable Object read(ResultSet row, int column) throws SQLException {
            T value = getter.get(row, column);
            return value == null || (!(value instanceof String) && row.wasNull()) ? null : value;
        }

        public int compare(Object first, Object second) {
            return order.compare(type.cast(first), type.cast(second));
        }
    }

    private SortKeys() {}

    /** Null if only the database can order the column. */
    public static @Nullable JavaOrder<?> of(Dialect dialect, ResultSetMetaData columns, int column)
            throws SQLException {
        String name = columns.getColumnTypeName(column).toLowerCase(Locale.ROOT);
        boolean mySql = dialect.isMySqlFamily();
        if (name.equals("uuid") || name.equals("money")) {
            return mySql || name.equals("money") ? null : natural(String.class, ResultSet::getString);
        }
        if (name.equals("year")) {
            // The drivers make a date of it, and of year 0 a later one or none.
            return null;
        }
        return switch (columns.getColumnType(column)) {
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER -> natural(Long.class, ResultSet::getLong);
            case Types.BIGINT -> columns.isSigned(column) ? natural(Long.class, ResultSet::getLong) : decimal();
            case Types.DECIMAL, Types.NUMERIC -> decimal();
            // MySQL sends only six digits of a FLOAT. Adding zero makes -0 equal to 0.
            case Types.REAL, Types.FLOAT -> mySql ? null : natural(Double.class, (row, i) -> row.getDouble(i) + 0.0);
            case Types.DOUBLE -> natural(Double.class, (row, i) -> row.getDouble(i) + 0.0);
            case Types.BOOLEAN, Types.BIT ->
                !mySql && name.startsWith("bool") ? natural(Boolean.class, ResultSet::getBoolean) : null;
            // MySQL's zero dates have no Java value, but all its dates sort as their text.
            case Types.DATE -> mySql ? natural(String.class, DateText::read) : dated(LocalDate.class);
            case Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE -> timestamp(mySql, name);
            case Types.BINARY, Types.VARBINARY ->
                mySql && (columns.getPrecision(column) > LONGEST_SORTED || !name.contains("binary"))
                        ? null
                        : new JavaOrder<>(byte[].class, ResultSet::getBytes, Arrays::compareUnsigned);
            default -> null;
        };
    }

    private static JavaOrder<?> timestamp(boolean mySql, String name) {
        if (name.endsWith("tz") || name.endsWith("zone")) {
            return new JavaOrder<>(
                    OffsetDateTime.class,
                    (row, i) -> row.getObject(i, OffsetDateTime.class),
                    OffsetDateTime.timeLineOrder());
        }
        return mySql ? natural(String.class, ResultSet::getString) : dated(LocalDateTime.class);
    }

    private static <T extends Comparable<? super T>> JavaOrder<?> dated(Class<T> type) {
        return natural(type, (row, column) -> row.getObject(column, type));
    }

    private static <T extends Comparable<? super T>> JavaOrder<?> natural(Class<T> type, Getter<T> getter) {
        return new JavaOrder<T>(type, getter, Comparator.naturalOrder());
    }

    // PostgreSQL's NaN and infinities arrive as doubles, which Java orders alike.
    private static JavaOrder<?> decimal() {
        return new JavaOrder<>(
                Number.class,
                (row, column) -> row.getObject(column) instanceof Double odd ? odd : row.getBigDecimal(column),
                (first, second) -> first instanceof BigDecimal left && second instanceof BigDecimal right
                        ? left.compareTo(right)
                        : Double.compare(special(first), special(second)));
    }

    /** A finite number may be beyond a double's range, and is still less than infinity. */
    private static double special(Number number) {
        return number instanceof Double odd ? odd : 0;
    }
}
