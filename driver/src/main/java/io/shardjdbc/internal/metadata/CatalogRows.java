package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.rows.Cell;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.ResultColumn;
import io.shardjdbc.internal.rows.StoredRows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A node's answer about its catalog, held in memory while names in it are changed. */
final class CatalogRows {
    private final Columns columns;
    private final Map<String, Integer> positions = new HashMap<>();
    private final List<Row> rows = new ArrayList<>();

    /** Labels are given in upper case. One that the result lacks reads as null, and cannot be set. */
    final class Row {
        private final @Nullable Object[] values = new Object[columns.getColumnCount()];

        @Nullable
        String text(String label) {
            Integer position = positions.get(label);
            return position == null ? null : text(position);
        }

        @Nullable
        String text(int position) {
            return Cell.text(values[position]);
        }

        void set(int position, @Nullable String text) {
            values[position] = text;
        }

        /** Changes the text inside one of the PostgreSQL driver's value objects, whose class we cannot name. */
        void respell(int position, String text) throws SQLException {
            Object value = Objects.requireNonNull(Cell.value(values[position]));
            try {
                value.getClass().getMethod("setValue", String.class).invoke(value, text);
            } catch (ReflectiveOperationException e) {
                throw new SQLException(
                        "Cannot rename a value of " + value.getClass().getName(), e);
            }
            values[position] = value;
        }

        Row set(String label, @Nullable String text) {
            Integer position = positions.get(label);
            if (position != null) {
                set(position, text);
            }
            return this;
        }

        /** Stores the number in the class that the node's driver gives for the column. */
        Row set(String label, int number) {
            Integer position = positions.get(label);
            if (position != null) {
                values[position] = switch (columns.list().get(position).type().className()) {
                    case "java.lang.Short" -> (Object) (short) number;
                    case "java.lang.Long" -> (Object) (long) number;
                    default -> (Object) number;
                };
            }
            return this;
        }
    }

    /** Reads and closes the result. */
    CatalogRows(ResultSet result) throws SQLException {
        try (result) {
            columns = Columns.copyOf(result.getMetaData());
            for (int i = 0; i < columns.getColumnCount(); i++) {
                positions.putIfAbsent(columns.getColumnLabel(i + 1).toUpperCase(Locale.ROOT), i);
            }
            while (result.next()) {
                Row row = add();
                for (int i = 0; i < row.values.length; i++) {
                    // Connector/J spells some truth values as words, which it cannot read as numbers.
                    boolean word = result.getObject(i + 1) instanceof Boolean
                            && result.getString(i + 1).length() > 3;
                    row.values[i] = word ? (Object) result.getBoolean(i + 1) : Cell.read(result, i + 1);
                }
            }
        }
    }

    List<ResultColumn> columns() {
        return columns.list();
    }

    /** Changes to the list are changes to the rows. */
    List<Row> list() {
        return rows;
    }

    /** Appends a row of NULLs. */
    Row add() {
        Row row = new Row();
        rows.add(row);
        return row;
    }

    StoredRows stored() throws SQLException {
        return StoredRows.of(
                columns, rows.stream().map(row -> Arrays.asList(row.values)).toList());
    }
}
