package io.shardjdbc.dialect.metadata;

import io.shardjdbc.dialect.schema.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The definitions of PostgreSQL's system views, which are fixed for a server's major version. Immutable. */
public final class PostgresViews {
    /** Dependencies on system tables are not recorded, so what a view reads must be told from its text. */
    private static final String DEFINITIONS = """
            SELECT nspname || '.' || relname, pg_get_viewdef(c.oid) FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
            WHERE relkind = 'v' AND nspname IN ('pg_catalog', 'information_schema')""";

    private final Map<String, String> definitions = new HashMap<>();

    public PostgresViews(Connection connection) throws SQLException {
        for (List<String> view :
                Queries.list(connection, DEFINITIONS, row -> List.of(row.getString(1), row.getString(2)))) {
            // Only a view's owner may read pg_authid; pg_roles has the same rows without the passwords.
            String query = view.get(1).replaceAll("\\bpg_authid\\b", "pg_roles").strip();
            if (query.matches("(?s).*\\b(pg_class|pg_type|pg_constraint)\\b[^'].*")) {
                definitions.put(view.get(0), query.substring(0, query.length() - 1));
            }
        }
        // These read tables that only their owner may.
        definitions.values().removeIf(query -> query.matches("(?s).*\\bpg_statistic(_ext_data)?\\b.*"));
    }

    /** The query of a view that is about tables and that any user can run; else null. */
    public @Nullable String definition(String schema, String name) {
        return definitions.get(schema + "." + name);
    }
}
