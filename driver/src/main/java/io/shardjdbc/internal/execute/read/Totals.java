package io.shardjdbc.internal.execute.read;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.query.SortKeys;
import io.shardjdbc.internal.plan.Merge;
import io.shardjdbc.internal.rows.Columns;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Folds the shards' counts, exact sums and extremes into one row, which saves the round trip of a finish. */
record Totals(List<Merge.Total> totals, List<SortKeys.JavaOrder<?>> orders, Columns columns) {
    /** Null if a column is of a type that only the database can add or compare. */
    static @Nullable Totals of(List<Merge.Total> totals, Columns columns, Dialect dialect) throws SQLException {
        List<SortKeys.JavaOrder<?>> orders = new ArrayList<>();
        for (int i = 0; i < totals.size(); i++) {
            SortKeys.JavaOrder<?> order = SortKeys.of(dialect, columns, i + 1);
            int type = columns.getColumnType(i + 1);
            boolean exact = type == Types.BIGINT
                    || ((type == Types.DECIMAL || type == Types.NUMERIC)
                            && !columns.getColumnTypeName(i + 1).equals("DECFLOAT"));
            if (order == null || (totals.get(i) == Merge.Total.SUM && !exact)) {
                return null;
            }
            orders.add(order);
        }
        return new Totals(totals, orders, columns);
    }

    /** Reads and closes the shards' rows. */
    Cursor fold(Cursor partials) throws SQLException {
        @Nullable Object[] keys = new Object[totals.size()];
        @Nullable Object[] row = new Object[totals.size()];
        try (partials) {
            while (partials.next()) {

                for (int i = 0; i < row.length; i++) {
                    ResultSet partial = partials.row();
                    Object key = orders.get(i).read(partial, i + 1);
                    Object best = keys[i];
                    if (key != null && totals.get(i) == Merge.Total.SUM) {
                        Number sum = best == null ? (Number) key : add((Number) best, (Number) key);
                        keys[i] = sum;
                        row[i] = sum;
                    } else if (key != null && (best == null || isBetter(i, key, best))) {
                        keys[i] = key;
                        row[i] = StoredRows.currentRow(partials, i + 1)[i];
                    }
                }
            }
        }
        return Cursor.of(columns, Collections.singletonList(row));
    }

    private boolean isBetter(int column, Object key, Object best) {
        int order = orders.get(column).compare(key, best);
        return totals.get(column) == Merge.Total.MIN ? order < 0 : order > 0;
    }

    // PostgreSQL's NaN and infinities arrive as doubles.
    private static Number add(Number first, Number second) {
        if (first instanceof Long left && second instanceof Long right) {
            return Math.addExact(left, right);
        }
        return first instanceof BigDecimal left && second instanceof BigDecimal right
                ? left.add(right)
                : (Number) ((first instanceof Double left ? left : 0) + (second instanceof Double right ? right : 0));
    }
}
