package io.shardjdbc.internal.dialect.write;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** When a table's trigger fires, in the words of {@code information_schema}. */
public record Trigger(String timing, String event, boolean perRow) {
    public static List<Trigger> on(Connection connection, String schema, String table) throws SQLException {
        return Queries.list(
                connection,
                "SELECT ACTION_TIMING, EVENT_MANIPULATION, ACTION_ORIENTATION FROM INFORMATION_SCHEMA.TRIGGERS"
                        + " WHERE EVENT_OBJECT_TABLE = ? AND EVENT_OBJECT_SCHEMA = ?",
                row -> new Trigger(row.getString(1), row.getString(2), "ROW".equals(row.getString(3))),
                table,
                schema);
    }
}
