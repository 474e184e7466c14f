package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.error.Errors;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An SQL array that belongs to no connection, and so can be sent to any node. */
public final class StoredArray implements Array {
    private final String typeName;
    private final int type;
    private final @Nullable Object[] elements;
    private final @Nullable String literal;

    StoredArray(String typeName, int type, @Nullable Object[] elements, @Nullable String literal) {
        this.typeName = typeName;
        this.type = type;
        this.elements = elements;
        this.literal = literal;
    }

    /** What {@link Connection#createArrayOf} gives. */
    public static StoredArray of(String typeName, @Nullable Object[] elements) {
        return new StoredArray(typeName, Types.OTHER, elements.clone(), null);
    }

    public static StoredArray copyOf(Array array) throws SQLException {
        if (array instanceof StoredArray stored) {
            return stored;
        }
        Object given = array.getArray();
        @Nullable
        Object[] elements = given instanceof Object[] objects
                ? objects.clone()
                : new Object[java.lang.reflect.Array.getLength(given)];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = Cell.detach(java.lang.reflect.Array.get(given, i));
        }
        String text = String.valueOf(array);
        boolean isLiteral = text.endsWith("}") && (text.startsWith("{") || text.startsWith("["));
        return new StoredArray(array.getBaseTypeName(), array.getBaseType(), elements, isLiteral ? text : null);
    }

    /** This array as a node's driver takes it. PostgreSQL's takes any by its literal, which also keeps the bounds. */
    public Array on(Connection node) throws SQLException {
        return literal != null ? this : node.createArrayOf(typeName, elements);
    }

    @Nullable
    String literal() {
        return literal;
    }

    @Override
    public String getBaseTypeName() {
        return typeName;
    }

    @Override
    public int getBaseType() {
        return type;
    }

    @Override
    public @Nullable Object[] getArray() {
        return elements.clone();
    }

    @Override
    public Object getArray(Map<String, Class<?>> types) {
        return getArray();
    }

    @Override
    public @Nullable Object[] getArray(long index, int count) throws SQLException {
        if (index < 1 || count < 0 || index - 1 + count > elements.length) {
            throw Errors.of(
                    "An array of %d has no %d elements from %d".formatted(elements.length, count, index), "22000", 0);
        }
        return Arrays.copyOfRange(elements, (int) index - 1, (int) index - 1 + count);
    }

    @Override
    public Object getArray(long index, int count, Map<String, Class<?>> types) throws SQLException {
        return getArray(index, count);
    }

    @Override
    public ResultSet getResultSet() throws SQLException {
        return getResultSet(1, elements.length);
    }

    @Override
    public ResultSet getResultSet(Map<String, Class<?>> types) throws SQLException {
        return getResultSet();
    }

    @Override
    public ResultSet getResultSet(long index, int count) throws SQLException {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Object element : getArray(index, count)) {
            rows.add(Arrays.<@Nullable Object>asList((int) index + rows.size(), element));
        }
        Columns columns = Columns.of(ResultColumn.of("INDEX", Types.INTEGER), ResultColumn.of("VALUE", type));
        return StoredRows.of(columns, rows).resultSet();
    }

    @Override
    public ResultSet getResultSet(long index, int count, Map<String, Class<?>> types) throws SQLException {
        return getResultSet(index, count);
    }

    @Override
    public void free() {}

    @Override
    public String toString() {
        return literal != null ? literal : Arrays.deepToString(elements);
    }
}
