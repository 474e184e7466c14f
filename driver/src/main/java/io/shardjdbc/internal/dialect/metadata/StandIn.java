package io.shardjdbc.internal.dialect.metadata;

import io.shardjdbc.internal.dialect.Syntax;
import io.shardjdbc.internal.error.Each;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the derived table that replaces a catalog relation: the same columns, with rows left out, changed or added. */
final class StandIn {
    private final String relation;

    /** By the name in lower case. */
    private final Map<String, String> columns = new LinkedHashMap<>();

    private final Map<String, List<String>> changes = new LinkedHashMap<>();
    private final List<String> conditions = new ArrayList<>();
    private final List<Map<String, String>> addedRows = new ArrayList<>();

    StandIn(String relation, List<String> columnNames, Syntax syntax) {
        this.relation = relation;
        columnNames.forEach(name -> columns.put(name.toLowerCase(Locale.ROOT), syntax.quote(name)));
    }

    /** The first of these columns that the relation has, as SQL. */
    @Nullable
    String column(String... names) {
        String found = Each.find(List.of(names), columns::containsKey);
        return found == null ? null : "r." + columns.get(found);
    }

    void keep(String condition) {
        conditions.add(condition);
    }

    /** Conditions see the physical values, whatever else is changed. */
    void change(String column, String condition, String value) {
        if (columns.containsKey(column)) {
            changes.computeIfAbsent(column, key -> new ArrayList<>()).add(" WHEN " + condition + " THEN " + value);
        }
    }

    /** Values for columns that the relation lacks are ignored, and columns without a value are NULL. */
    void add(Map<String, String> values) {
        addedRows.add(values);
    }

    /** Null if the relation can be read as it is. */
    @Nullable
    String sql() {
        if (changes.isEmpty() && conditions.isEmpty() && addedRows.isEmpty()) {
            return null;
        }
        StringBuilder sql = new StringBuilder("(SELECT ");
        sql.append(Each.join(columns.entrySet(), ", ", this::item));
        sql.append(" FROM ").append(relation).append(" AS r");
        if (!conditions.isEmpty()) {
            sql.append(" WHERE ").append(String.join(" AND ", conditions));
        }
        for (Map<String, String> row : addedRows) {
            sql.append(" UNION ALL SELECT "
                    + Each.join(columns.keySet(), ", ", column -> row.getOrDefault(column, "NULL")));
        }
        sql.append(')');
        // MySQL labels a column as the catalog spells it only if it can merge the derived table, which a union
        // prevents.
        return addedRows.isEmpty() ? sql.toString() : "(SELECT * FROM " + sql + " AS u)";
    }

    private String item(Map.Entry<String, String> column) {
        List<String> cases = changes.get(column.getKey());
        String name = column.getValue();
        return cases == null ? "r." + name : "CASE" + String.join("", cases) + " ELSE r." + name + " END AS " + name;
    }
}
