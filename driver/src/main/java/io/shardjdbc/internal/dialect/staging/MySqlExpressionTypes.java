package io.shardjdbc.internal.dialect.staging;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import io.shardjdbc.internal.error.Errors;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The type of a column that can stand for an expression on MySQL and MariaDB. */
final class MySqlExpressionTypes {
    private static final int LONGEST_VARCHAR = 2048;
    private static final int MOST_DIGITS = 65;
    private static final int LONGEST_FIXED_DOUBLE = 255;

    private MySqlExpressionTypes() {}

    static ColumnType describe(ResultSet row, int n) throws SQLException {
        ResultSetMetaData columns = row.getMetaData();
        int column = 3 * n + 1;
        String name = columns.getColumnTypeName(column).toUpperCase(Locale.ROOT);
        int precision = columns.getPrecision(column);
        int scale = columns.getScale(column);
        boolean unsigned = name.endsWith(" UNSIGNED");
        return switch (name.replace(" UNSIGNED", "")) {
            case "BOOLEAN", "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER" ->
                new ColumnType(Kind.INTEGER, unsigned ? "INT UNSIGNED" : "INT", 4, 0, unsigned, null, null);
            case "BIGINT" -> new ColumnType(Kind.INTEGER, name, 8, 0, unsigned, null, null);
            case "DECIMAL" -> simple(Kind.DECIMAL, "DECIMAL(65," + scale + ")", scale);
            case "FLOAT" -> simple(Kind.FLOAT, "FLOAT", -1);
            case "DOUBLE" -> simple(Kind.DOUBLE, scale > 0 && scale <= 30 ? "DOUBLE(255," + scale + ")" : "DOUBLE", -1);
            case "DATE" -> simple(Kind.DATE, name, 0);
            case "DATETIME" -> timed(Kind.DATETIME, name, Math.max(scale, precision - 20));
            case "TIMESTAMP" -> timed(Kind.INSTANT, name, Math.max(scale, precision - 20));
            case "TIME" -> timed(Kind.TIME, name, Math.max(scale, precision - 11));
            case "BIT" ->
                precision == 1
                        ? simple(Kind.BIT, "BIGINT", 0)
                        : new ColumnType(Kind.BIT, "BIT(" + precision + ")", precision, 0, false, null, null);
            case "JSON" -> simple(Kind.JSON, name, 0);
            case "UUID" -> simple(Kind.UUID, name, 0);
            case "YEAR", "INET4", "INET6" -> simple(Kind.OTHER, name, 0);
            default -> text(precision, row.getString(column + 1), row.getString(column + 2));
        };
    }

    private static ColumnType simple(Kind kind, String sql, int scale) {
        return new ColumnType(kind, sql, 0, scale, false, null, null);
    }

    private static ColumnType timed(Kind kind, String name, int digits) {
        int scale = Math.min(6, digits);
        return simple(kind, name + "(" + scale + ")", scale);
    }

    // Drivers differ on whether a length counts characters or bytes, and give 0 or less for the longest.
    private static ColumnType text(int precision, @Nullable String charset, @Nullable String collation) {
        long length = precision > 0 && precision <= LONGEST_VARCHAR / 4 ? 4L * precision + 1 : 0;
        if ("binary".equals(charset)) {
            String sql = length == 0 ? "LONGBLOB" : "VARBINARY(" + length + ")";
            return new ColumnType(Kind.BINARY, sql, length, 0, false, null, null);
        }
        String sql = length == 0 ? "LONGTEXT" : "VARCHAR(" + length + ")";
        return new ColumnType(Kind.TEXT, sql, length, 0, false, charset, collation);
    }

    static ColumnType holding(ColumnType type, Object value) throws SQLException {
        int length = value instanceof byte[] bytes ? bytes.length : ((String) value).length();
        return switch (type.kind()) {
            case TEXT, BINARY ->
                type.length() == 0 || length <= type.length()
                        ? type
                        : text(length, type.kind() == Kind.BINARY ? "binary" : type.charset(), type.collation());
            case INTEGER ->
                type.length() == 4
                                && length > 9
                                && new BigInteger((String) value).bitLength() > (type.unsigned() ? 32 : 31)
                        ? new ColumnType(Kind.INTEGER, "BIG" + type.sql(), 8, 0, type.unsigned(), null, null)
                        : type;
            case DOUBLE -> length > LONGEST_FIXED_DOUBLE ? simple(Kind.DOUBLE, "DOUBLE", -1) : type;
            case DECIMAL -> {
                BigDecimal number = new BigDecimal((String) value);
                if (number.precision() - number.scale() + type.scale() > MOST_DIGITS) {
                    throw Errors.refused("Cannot move the number " + value + " between nodes, since no column holds"
                            + " more than 65 digits. Round it, or cast it to DOUBLE.");
                }
                yield type;
            }
            default -> type;
        };
    }
}
