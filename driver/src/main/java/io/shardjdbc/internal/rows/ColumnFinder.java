package io.shardjdbc.internal.rows;

import io.shardjdbc.internal.error.Each;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finds columns as JDBC drivers do: the first with the label in any case, else by name or by {@code table.label}. */
public final class ColumnFinder {
    public static final int ABSENT = 0;

    private final Map<String, Integer> positions = new HashMap<>();
    private final ResultSetMetaData columns;

    public ColumnFinder(ResultSetMetaData columns) throws SQLException {
        this.columns = columns;
        for (int i = columns.getColumnCount(); i > 0; i--) {
            positions.put(columns.getColumnLabel(i).toLowerCase(Locale.ROOT), i);
        }
    }

    /** The position from 1, or {@link #ABSENT}. */
    public int find(String label) throws SQLException {
        Integer position = positions.get(label);
        if (position == null) {
            position = search(String.valueOf(label));
            positions.put(label, position);
        }
        return position;
    }

    private int search(String label) throws SQLException {
        Integer folded = positions.get(label.toLowerCase(Locale.ROOT));
        if (folded != null) {
            return folded;
        }
        String unqualified = label.substring(label.lastIndexOf('.') + 1);
        List<Integer> candidates = new ArrayList<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            if (label.equalsIgnoreCase(columns.getColumnName(i))) {
                return i;
            } else if (unqualified.equalsIgnoreCase(columns.getColumnLabel(i))) {
                candidates.add(i);
            }
        }
        // Metadata does not tell aliases, and in a self-join the table's name fits several columns.
        List<Integer> ofTable = Each.filter(
                candidates,
                i -> candidates.size() == 1 || label.equalsIgnoreCase(columns.getTableName(i) + '.' + unqualified));
        return ofTable.size() == 1 ? ofTable.get(0) : ABSENT;
    }
}
