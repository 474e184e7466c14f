package io.shardjdbc.dialect.schema;

import io.shardjdbc.dialect.ColumnType;
import io.shardjdbc.dialect.ColumnType.Kind;
import io.shardjdbc.dialect.Dialect;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Carries a column's values to a column of the same type on another node, as the database's own text or bytes. */
public record ExactValues(Dialect dialect) {
    private static final int ROWS_PER_FETCH = 2000;
    private static final Pattern SPATIAL = Pattern.compile("geom.*|.*(point|linestring|polygon)");

    /** The fetch size at which a result is streamed. */
    public int fetchSize(Connection connection) throws SQLException {
        return connection.getMetaData().getDriverName().startsWith("MySQL") ? Integer.MIN_VALUE : ROWS_PER_FETCH;
    }

    public String select(String column, ColumnType type) {
        if (!dialect.isMySqlFamily() || isBytes(type)) {
            return column;
        }
        return switch (type.kind()) {
            case TEXT, ENUM, JSON -> column;
            case FLOAT -> "CAST(CAST(" + column + " AS DOUBLE) AS CHAR)";
            case BIT -> "CAST(" + column + " + 0 AS CHAR)";
            default -> "CAST(" + column + " AS CHAR)";
        };
    }

    public @Nullable Object read(ResultSet row, int column, ColumnType type) throws SQLException {
        return isBytes(type) ? row.getBytes(column) : row.getString(column);
    }

    public void bind(PreparedStatement statement, int index, @Nullable Object value, ColumnType type)
            throws SQLException {
        if (value instanceof byte[] bytes) {
            statement.setBytes(index, bytes);
        } else if (dialect == Dialect.POSTGRESQL) {
            statement.setObject(index, value, Types.OTHER);
        } else if (value instanceof String text && dialect.isMySqlFamily() && isExactNumber(type)) {
            // MySQL would compare text with a number as floating point.
            statement.setBigDecimal(index, new BigDecimal(text));
        } else {
            statement.setString(index, (String) value);
        }
    }

    private boolean isBytes(ColumnType type) {
        return type.kind() == Kind.BINARY
                || (dialect == Dialect.H2 && type.kind() == Kind.JSON)
                || (dialect.isMySqlFamily() && SPATIAL.matcher(type.sql()).matches());
    }

    private static boolean isExactNumber(ColumnType type) {
        return type.kind() == Kind.INTEGER || type.kind() == Kind.DECIMAL || type.kind() == Kind.BIT;
    }
}
