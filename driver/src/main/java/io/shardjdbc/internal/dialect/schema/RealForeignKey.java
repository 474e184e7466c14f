package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A foreign key between physical tables. The actions are SQL's words, such as {@code SET NULL}. */
public record RealForeignKey(
        String name,
        String child,
        List<String> childColumns,
        String parent,
        List<String> parentColumns,
        String onDelete,
        String onUpdate,
        Deferral deferral) {

    /** Reads a query that gives this record's components, a row per pair of columns, in the key's order. */
    static List<RealForeignKey> read(Connection connection, String sql, Object... parameters) throws SQLException {
        Map<List<String>, RealForeignKey> found = new LinkedHashMap<>();
        Queries.forEach(
                connection,
                sql,
                row -> {
                    RealForeignKey first = new RealForeignKey(
                            row.getString(1),
                            row.getString(2),
                            new ArrayList<>(),
                            row.getString(4),
                            new ArrayList<>(),
                            row.getString(6),
                            row.getString(7),
                            Deferral.valueOf(row.getString(8).replace(' ', '_')));
                    RealForeignKey key = found.computeIfAbsent(List.of(first.child(), first.name()), absent -> first);
                    key.childColumns().add(row.getString(3));
                    key.parentColumns().add(row.getString(5));
                },
                parameters);
        return List.copyOf(found.values());
    }
}
