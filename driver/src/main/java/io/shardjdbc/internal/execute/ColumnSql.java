package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.rows.Binding;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** The pieces of the driver's own statements that name columns and compare them with values. */
public final class ColumnSql {
    /** How many keys one condition should list. */
    static final int MOST_KEYS = 500;

    private ColumnSql() {}

    public static String columnList(StatementRun run, List<Column> columns) {
        return " (" + Each.join(columns, ", ", run::quote) + ")";
    }

    /** A select list that gives the columns' values in transit. */
    public static String fetchList(StatementRun run, List<Column> columns) {
        StringJoiner list = new StringJoiner(", ");
        for (Column column : columns) {
            // With its own name, the converted value would take the column's place in an ORDER BY.
            list.add(run.cluster.staging.fetch(run.quote(column), column.type()) + " AS shard_c" + column.position());
        }
        return list.toString();
    }

    public static Sql one(StatementRun run, Sql sql, List<Column> columns, List<Binding> values) {
        for (int i = 0; i < columns.size(); i++) {
            sql.separate(i, " AND ").add(run.quote(columns.get(i)) + " = ").value(values.get(i));
        }
        return sql;
    }

    public static Sql anyOf(StatementRun run, Sql sql, List<Column> columns, List<List<Binding>> keys) {
        boolean single = columns.size() == 1;
        sql.add(single ? run.quote(columns.get(0)) + " IN (" : "(");
        for (int i = 0; i < keys.size(); i++) {
            if (single) {
                sql.separate(i, ", ").value(keys.get(i).get(0));
            } else {
                one(run, sql.separate(i, " OR "), columns, keys.get(i));
            }
        }
        return sql.add(")");
    }

    public static <T> List<List<T>> pages(List<T> keys) {
        List<List<T>> pages = new ArrayList<>();
        for (int from = 0; from < keys.size(); from += MOST_KEYS) {
            pages.add(keys.subList(from, Math.min(keys.size(), from + MOST_KEYS)));
        }
        return pages;
    }
}
