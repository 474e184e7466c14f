package io.shardjdbc.internal.server.guard;

import static java.util.stream.Collectors.joining;

import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.server.config.RoutineOwners;
import io.shardjdbc.internal.server.config.ServedSchema;
import io.shardjdbc.internal.server.config.ServedUser;
import io.shardjdbc.internal.sql.Span;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Puts, in the place of a relation of {@code information_schema}, a derived table with only one schema's rows, under that
 * schema's logical name. The driver then takes the shards out of it.
 */
record CatalogViews(Tokens tokens, ServedSchema schema, ServedUser user) {
    private static final Set<String> OF_A_SCHEMA = Words.setOf("""
            TABLES COLUMNS STATISTICS VIEWS PARTITIONS KEY_COLUMN_USAGE TABLE_CONSTRAINTS REFERENTIAL_CONSTRAINTS
            CHECK_CONSTRAINTS TRIGGERS ROUTINES PARAMETERS EVENTS""");

    /** The same for every account. All other relations are empty, as they are for an account without rights. */
    private static final Set<String> OPEN = Words.setOf("""
            CHARACTER_SETS COLLATIONS COLLATION_CHARACTER_SET_APPLICABILITY ENGINES KEYWORDS SQL_FUNCTIONS PLUGINS
            SESSION_VARIABLES GLOBAL_VARIABLES SESSION_STATUS GLOBAL_STATUS ST_SPATIAL_REFERENCE_SYSTEMS""");

    private static final List<String> SCHEMA_COLUMNS = List.of(
            "TABLE_SCHEMA", "TRIGGER_SCHEMA", "CONSTRAINT_SCHEMA", "ROUTINE_SCHEMA", "SPECIFIC_SCHEMA", "EVENT_SCHEMA");

    private static final Set<String> AFTER_TABLE = Words.setOf("""
            WHERE JOIN INNER LEFT RIGHT CROSS NATURAL STRAIGHT_JOIN ON USING GROUP HAVING WINDOW ORDER LIMIT OFFSET FETCH FOR UNION
            INTERSECT EXCEPT INTO LOCK RETURNING SET""");

    static boolean isCatalog(Tokens tokens, int token) {
        return tokens.isName(token) && tokens.name(token).equalsIgnoreCase("information_schema");
    }

    String replacement(Span path) throws SQLException {
        String relation = tokens.name(path.last()).toUpperCase(Locale.ROOT);
        if (relation.equals("PROCESSLIST")) {
            throw Errors.refused("The nodes do not know the server's clients. Use SHOW PROCESSLIST.");
        }
        int aliasAt = tokens.is(path.to(), "AS") ? path.to() + 1 : path.to();
        boolean hasAlias = tokens.isName(aliasAt) && !AFTER_TABLE.contains(Words.at(tokens, aliasAt));
        int visibleName = hasAlias ? aliasAt : path.last();
        List<String> columns = schema.catalogColumns(relation);
        StringJoiner items = new StringJoiner(", ");
        // The driver visits every node for a column such as TABLE_ROWS, so those that are not asked for stay out.
        boolean all = selectsAll(tokens.name(visibleName));
        for (String column : columns) {
            if (all || items.length() == 0 || tokens.parsed().names().anyMatch(column::equalsIgnoreCase)) {
                items.add(value(relation, column) + " AS " + tokens.syntax().quote(column));
            }
        }
        return "(SELECT %s FROM information_schema.%s AS c%s)%s"
                .formatted(
                        items,
                        tokens.syntax().quote(relation),
                        rest(relation, columns),
                        hasAlias ? "" : " AS " + tokens.text(visibleName));
    }

    private boolean selectsAll(String table) {
        return tokens.all()
                .anyMatch(at -> tokens.is(at, "NATURAL")
                        || (tokens.is(at, "*")
                                && !tokens.is(at - 1, "(")
                                && (!tokens.is(at - 1, ".")
                                        || (tokens.isName(at - 2)
                                                && tokens.name(at - 2).equalsIgnoreCase(table)))));
    }

    private String value(String relation, String column) {
        String value = "c." + tokens.syntax().quote(column);
        if (relation.equals("SCHEMATA") && column.equals("SCHEMA_NAME")) {
            return "served.name";
        }
        return column.endsWith("_SCHEMA") && !schema.name().equals(schema.physicalName())
                ? "IF(%s = %s, %s, %1$s)".formatted(value, text(schema.physicalName()), text(schema.name()))
                : value;
    }

    private String rest(String relation, List<String> columns) throws SQLException {
        if (relation.equals("SCHEMATA")) {
            String names = user.schemas().stream()
                    .map(each -> "SELECT " + text(each.name()) + " AS name")
                    .collect(joining(" UNION ALL "));
            return " CROSS JOIN (" + names + ") AS served WHERE " + isOwn("SCHEMA_NAME");
        } else if (!OF_A_SCHEMA.contains(relation)
                || (!schema.ownsCode() && relation.matches("ROUTINES|PARAMETERS|EVENTS"))) {
            return OPEN.contains(relation) ? "" : " WHERE FALSE";
        }
        String condition = " WHERE "
                + isOwn(SCHEMA_COLUMNS.stream()
                        .filter(columns::contains)
                        .findFirst()
                        .orElseThrow());
        RoutineOwners owners = schema.routineOwners();
        if (owners != null && columns.contains("SPECIFIC_NAME")) {
            List<String> names = owners.visible();
            return condition
                    + (names.isEmpty()
                            ? " AND FALSE"
                            : " AND c.SPECIFIC_NAME IN " + Literals.list(names, tokens.syntax()));
        }
        String table = columns.contains("TABLE_NAME") ? "TABLE_NAME" : "EVENT_OBJECT_TABLE";
        return columns.contains(table) ? condition + isVisible(table) : condition;
    }

    /** The first comparison lets the node look at one database only, and the second tells letter cases apart. */
    private String isOwn(String column) {
        return "c.%s = %s AND CAST(c.%1$s AS BINARY) = CAST(%2$s AS BINARY)"
                .formatted(column, text(schema.physicalName()));
    }

    private String isVisible(String column) throws SQLException {
        boolean listedOnly = schema.config().naming().listedOnly();
        Set<String> names = schema.views().names(!listedOnly);
        (listedOnly ? schema.config().tables().keySet() : schema.foreignTables())
                .forEach(name -> names.add(name.toLowerCase(Locale.ROOT)));
        return names.isEmpty()
                ? ""
                : " AND LOWER(c." + column + (listedOnly ? ") IN " : ") NOT IN ")
                        + Literals.list(names, tokens.syntax());
    }

    private String text(String value) {
        return Literals.string(value, tokens.syntax());
    }
}
