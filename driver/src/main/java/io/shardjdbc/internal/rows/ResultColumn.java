package io.shardjdbc.internal.rows;

import java.math.BigDecimal;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import org.jspecify.annotations.Nullable;

/**
 * All that {@link ResultSetMetaData} tells of one column. Its yes-or-no answers are the bits of {@code traits}.
 *
 * @param definition see {@link SentColumns}; it is not stored
 */
public record ResultColumn(
        String label,
        Origin origin,
        Type type,
        int nullable,
        int traits,
        @Nullable Object definition) {
    public static final int AUTO_INCREMENT = 1;
    public static final int CASE_SENSITIVE = 1 << 1;
    public static final int SEARCHABLE = 1 << 2;
    public static final int CURRENCY = 1 << 3;
    public static final int SIGNED = 1 << 4;
    public static final int READ_ONLY = 1 << 5;
    public static final int WRITABLE = 1 << 6;
    public static final int DEFINITELY_WRITABLE = 1 << 7;

    /** Where the values come from; empty names for an expression. */
    public record Origin(String catalog, String schema, String table, String column) {}

    /** The type, as the node's driver describes it. */
    public record Type(int jdbcType, String name, String className, int precision, int scale, int displaySize) {}

    public ResultColumn(String label, Origin origin, Type type, int nullable, int traits) {
        this(label, origin, type, nullable, traits, null);
    }

    public static ResultColumn of(String label, int jdbcType) {
        Class<?> javaClass = classOf(jdbcType);
        return new ResultColumn(
                label,
                new Origin("", "", "", label),
                new Type(jdbcType, JDBCType.valueOf(jdbcType).getName(), javaClass.getName(), 0, 0, 0),
                ResultSetMetaData.columnNullableUnknown,
                READ_ONLY | (Number.class.isAssignableFrom(javaClass) ? SIGNED : 0));
    }

    public static ResultColumn read(ResultSetMetaData from, int i) throws SQLException {
        return new ResultColumn(
                from.getColumnLabel(i),
                new Origin(from.getCatalogName(i), from.getSchemaName(i), from.getTableName(i), from.getColumnName(i)),
                new Type(
                        from.getColumnType(i),
                        from.getColumnTypeName(i),
                        from.getColumnClassName(i),
                        from.getPrecision(i),
                        from.getScale(i),
                        from.getColumnDisplaySize(i)),
                from.isNullable(i),
                (from.isAutoIncrement(i) ? AUTO_INCREMENT : 0)
                        | (from.isCaseSensitive(i) ? CASE_SENSITIVE : 0)
                        | (from.isSearchable(i) ? SEARCHABLE : 0)
                        | (from.isCurrency(i) ? CURRENCY : 0)
                        | (from.isSigned(i) ? SIGNED : 0)
                        | (from.isReadOnly(i) ? READ_ONLY : 0)
                        | (from.isWritable(i) ? WRITABLE : 0)
                        | (from.isDefinitelyWritable(i) ? DEFINITELY_WRITABLE : 0),
                SentColumns.of(from, i));
    }

    public boolean has(int trait) {
        return (traits & trait) != 0;
    }

    public ResultColumn withType(Type newType) {
        return newType.equals(type) ? this : new ResultColumn(label, origin, newType, nullable, traits);
    }

    public ResultColumn withOrigin(Origin newOrigin) {
        return new ResultColumn(label, newOrigin, type, nullable, traits, definition);
    }

    private static Class<?> classOf(int jdbcType) {
        return switch (jdbcType) {
            case Types.BIT, Types.BOOLEAN -> Boolean.class;
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER -> Integer.class;
            case Types.BIGINT -> Long.class;
            case Types.DECIMAL, Types.NUMERIC -> BigDecimal.class;
            case Types.REAL -> Float.class;
            case Types.FLOAT, Types.DOUBLE -> Double.class;
            case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR -> String.class;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY -> byte[].class;
            case Types.DATE -> Date.class;
            case Types.TIME -> Time.class;
            case Types.TIMESTAMP -> Timestamp.class;
            default -> Object.class;
        };
    }
}
