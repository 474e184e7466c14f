package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.util.List;
import java.util.Locale;

/**
 * A place where a statement reads a relation of the system catalog. It is found by tokens, so the statement may be of a
 * form that we cannot read.
 *
 * @param schema in lower case
 */
record CatalogRead(Span span, String schema, String name, boolean hasAlias) {
    private static final String[] FOLLOW_A_TABLE = {
        "WHERE", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "STRAIGHT_JOIN", "ON", "USING", "GROUP",
        "HAVING", "WINDOW", "ORDER", "LIMIT", "OFFSET", "FETCH", "FOR", "UNION", "INTERSECT", "EXCEPT", "INTO", "LOCK",
        "RETURNING", "SET"
    };

    static List<CatalogRead> in(Tokens tokens) {
        return tokens.parsed()
                .possibleTables()
                .filter(path -> !schema(tokens, path).isEmpty() && isRead(tokens, path))
                .map(path -> new CatalogRead(
                        path,
                        schema(tokens, path),
                        tokens.name(path.last()),
                        tokens.isName(path.to()) && !tokens.isAny(path.to(), FOLLOW_A_TABLE)))
                .toList();
    }

    /** Whether the token is the name of a system schema. */
    static boolean isSystemSchema(Tokens tokens, int token) {
        return tokens.isName(token)
                && (tokens.name(token).equalsIgnoreCase("information_schema")
                        || (tokens.name(token).equalsIgnoreCase("pg_catalog")
                                && tokens.has(Feature.PG_CATALOG_SCHEMA)));
    }

    private static String schema(Tokens tokens, Span path) {
        if (path.size() > 1) {
            int qualifier = path.last() - 2;
            return isSystemSchema(tokens, qualifier) ? tokens.name(qualifier).toLowerCase(Locale.ROOT) : "";
        }
        boolean implied =
                tokens.has(Feature.OID_CATALOG) && tokens.name(path.from()).startsWith("pg_");
        return implied ? "pg_catalog" : "";
    }

    /** A stand-in can take the place of neither a function, nor a column, nor the target of a write. */
    private static boolean isRead(Tokens tokens, Span path) {
        if (!tokens.isName(path.from()) || tokens.is(path.to(), "(")) {
            return false;
        }
        int before = path.from() - 1;
        while (tokens.isAny(before, "(", "ONLY")) {
            before--;
        }
        if (tokens.is(before, "TABLE")) {
            return before == 0 || tokens.isAny(before - 1, "(", "UNION", "ALL", "INTERSECT", "EXCEPT");
        }
        if (tokens.is(before, ",")) {
            return isInFromClause(tokens, before);
        }
        return tokens.isAny(before, "FROM", "JOIN", "STRAIGHT_JOIN") && !tokens.isAny(before - 1, "DELETE", "DISTINCT");
    }

    private static boolean isInFromClause(Tokens tokens, int comma) {
        // Lists of thousands of values are common, and never follow a name that could be a catalog's.
        int next = comma + 1;
        while (tokens.is(next, "(")) {
            next++;
        }
        if (!isSystemSchema(tokens, next)
                && !(tokens.isName(next) && tokens.name(next).startsWith("pg_"))) {
            return false;
        }
        int depth = 0;
        for (int i = comma; i >= 0 && depth >= 0; i--) {
            depth += tokens.is(i, ")") ? 1 : tokens.is(i, "(") ? -1 : 0;
            if (depth == 0
                    && tokens.isAny(i, "FROM", "SELECT", "BY", "SET", "RETURNING")
                    && !tokens.is(i - 1, "DISTINCT")) {
                return tokens.is(i, "FROM");
            }
        }
        return false;
    }
}
