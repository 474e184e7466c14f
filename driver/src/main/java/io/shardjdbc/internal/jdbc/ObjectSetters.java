package io.shardjdbc.internal.jdbc;

import io.shardjdbc.internal.execute.Options;
import io.shardjdbc.internal.jdbc.SetterCall.Setter;
import io.shardjdbc.internal.rows.Binding;
import io.shardjdbc.internal.rows.StoredArray;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

/** {@code setObject} and {@code setArray}. */
abstract class ObjectSetters extends StreamSetters {
    ObjectSetters(LogicalConnection connection, Options options, int holdability) {
        super(connection, options, holdability);
    }

    @Override
    public void setArray(int index, @Nullable Array array) throws SQLException {
        if (array == null) {
            setNull(index, Types.ARRAY);
            return;
        }
        set(
                index,
                new SetterCall<>(
                        StoredArray.copyOf(array),
                        true,
                        (node, i, copy) -> node.setArray(i, copy.on(node.getConnection()))));
    }

    @Override
    public void setObject(int index, @Nullable Object value) throws SQLException {
        if (!setByOwnSetter(index, value)) {
            set(index, Binding.of(snapshot(value)));
        }
    }

    @Override
    public void setObject(int index, @Nullable Object value, int type) throws SQLException {
        setConverted(index, value, keepsValue(value, type), (node, i, v) -> node.setObject(i, v, type));
    }

    @Override
    public void setObject(int index, @Nullable Object value, int type, int scale) throws SQLException {
        setConverted(index, value, value == null, (node, i, v) -> node.setObject(i, v, type, scale));
    }

    @Override
    public void setObject(int index, @Nullable Object value, SQLType type) throws SQLException {
        boolean plain = type instanceof JDBCType standard && keepsValue(value, standard.getVendorTypeNumber());
        setConverted(index, value, plain, (node, i, v) -> node.setObject(i, v, type));
    }

    @Override
    public void setObject(int index, @Nullable Object value, SQLType type, int scale) throws SQLException {
        setConverted(index, value, value == null, (node, i, v) -> node.setObject(i, v, type, scale));
    }

    private void setConverted(int index, @Nullable Object value, boolean plain, Setter<Object> setter)
            throws SQLException {
        if (!setByOwnSetter(index, value)) {
            set(index, new SetterCall<>(snapshot(value), plain, setter));
        }
    }

    /** Handles the values that can be read only once, or only through their own connection. */
    private boolean setByOwnSetter(int index, @Nullable Object value) throws SQLException {
        if (value instanceof Number || value instanceof String) {
            return false;
        } else if (value instanceof InputStream stream) {
            setBinaryStream(index, stream);
        } else if (value instanceof Reader reader) {
            setCharacterStream(index, reader);
        } else if (value instanceof Clob clob) {
            setClob(index, clob);
        } else if (value instanceof Blob blob) {
            setBlob(index, blob);
        } else if (value instanceof Array array) {
            setArray(index, array);
        } else if (value instanceof SQLXML xml) {
            setSQLXML(index, xml);
        } else {
            return false;
        }
        return true;
    }

    /** Whether the target type is the value's own. Frameworks name it all the time, and routing must not suffer. */
    private static boolean keepsValue(@Nullable Object value, int type) {
        return value == null
                || switch (type) {
                    case Types.SMALLINT -> value instanceof Short;
                    case Types.INTEGER -> value instanceof Integer || value instanceof Short;
                    case Types.BIGINT -> value instanceof Long || value instanceof Integer || value instanceof Short;
                    case Types.DECIMAL, Types.NUMERIC ->
                        value instanceof BigDecimal decimal
                                ? decimal.scale() == 0
                                : value instanceof Long || value instanceof Integer;
                    case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR, Types.NVARCHAR -> value instanceof String;
                    case Types.DATE -> value instanceof LocalDate || value instanceof Date;
                    case Types.TIMESTAMP -> value instanceof LocalDateTime || value instanceof Timestamp;
                    case Types.TIMESTAMP_WITH_TIMEZONE -> value instanceof OffsetDateTime;
                    case Types.OTHER -> true;
                    default -> false;
                };
    }
}
