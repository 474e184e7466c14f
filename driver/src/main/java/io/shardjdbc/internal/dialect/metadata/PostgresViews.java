package io.shardjdbc.internal.dialect.metadata;

import io.shardjdbc.internal.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The definitions of PostgreSQL's system views, which are fixed for a server's major version. Immutable. */
public final class PostgresViews {
    /** Dependencies on system tables are not recorded, so what a view reads must be told from its text. */
    private static final String DEFINITIONS = """
            SELECT nspname || '.' || relname, pg_get_viewdef(c.oid) FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
            WHERE relkind = 'v' AND nspname IN ('pg_catalog', 'information_schema')""";

    private static final Pattern PRIVATE_TABLES = Pattern.compile("\\bpg_statistic(_ext_data)?\\b");

    private final Map<String, String> definitions = new HashMap<>();

    public PostgresViews(Connection connection) throws SQLException {
        Map<String, String> others = new HashMap<>();
        Queries.forEach(connection, DEFINITIONS, view -> {
            // Only a view's owner may read pg_authid; pg_roles has the same rows without the passwords.
            String query =
                    view.getString(2).replaceAll("\\bpg_authid\\b", "pg_roles").strip();
            if (!PRIVATE_TABLES.matcher(query).find()) {
                others.put(view.getString(1), query.substring(0, query.length() - 1));
            }
        });
        List<String> found = List.of("pg_class", "pg_type", "pg_constraint");
        while (!found.isEmpty()) {
            String names = String.join("|", found).replace("pg_catalog.", "");
            Pattern reads = Pattern.compile("[ (](" + names + ")[\\s;,)]");
            found = others.keySet().stream()
                    .filter(view -> reads.matcher(others.get(view) + ";").find())
                    .toList();
            found.forEach(view -> definitions.put(view, others.remove(view)));
        }
    }

    /** The query of a view that is about tables and that any user can run; else null. */
    public @Nullable String definition(String schema, String name) {
        return definitions.get(schema + "." + name);
    }
}
