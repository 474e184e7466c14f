package io.shardjdbc.internal.dialect.metadata;

import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.ForeignKey.KeyAction;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Translates names on their way into and out of PostgreSQL's catalog functions and {@code regclass}. Each translation is
 * a subquery around the user's expression, which so appears once, with its parameters, and can keep its label.
 */
public final class PostgresFunctions {
    /** The functions that print DDL. */
    public static final Set<String> DEFINITIONS =
            Set.of("pg_get_indexdef", "pg_get_constraintdef", "pg_get_triggerdef", "pg_get_viewdef");

    /** The functions of a table whose answer is the sum over its shards. */
    public static final Set<String> SIZES = Set.of(
            "pg_relation_size",
            "pg_table_size",
            "pg_indexes_size",
            "pg_total_relation_size",
            "pg_stat_get_live_tuples",
            "pg_stat_get_dead_tuples",
            "pg_stat_get_tuples_inserted",
            "pg_stat_get_tuples_updated",
            "pg_stat_get_tuples_deleted");

    private static final String PRINTED_NAME = "((?:\"[^\"]*\"|[^ \"(])+)";

    /** What goes before and after the user's expression, or list of arguments. */
    public record Wrap(String before, String after) {}

    private final Connection connection;
    private final CatalogMapping mapping;
    private @Nullable Map<String, String> printed;

    public PostgresFunctions(Connection connection, CatalogMapping mapping) {
        this.connection = connection;
        this.mapping = mapping;
    }

    /** Around a relation's name or oid: its model shard, as a {@code regclass}. */
    public Wrap relation(String label) throws SQLException {
        String model = model();
        return around(
                "CASE WHEN " + model + " IS NULL THEN CAST(a1 AS regclass) ELSE CAST(" + model + " AS regclass) END",
                label,
                1);
    }

    /** Around a relation's name: its model shard's, as text. */
    public Wrap name() throws SQLException {
        return around("COALESCE(" + model() + ", a1)", "name", 1);
    }

    private String model() throws SQLException {
        Map<String, String> models = new TreeMap<>();

        for (Map.Entry<String, String> renamed :
                PostgresStandIns.renamedRelations(mapping).entrySet()) {
            String home = mapping.schemaOf(renamed.getKey());
            String schema = mapping.syntax().quote(home);
            String model = mapping.syntax().quote(mapping.bare(renamed.getKey()));
            String logical = mapping.bare(renamed.getValue());
            for (String name : List.of(logical, mapping.syntax().quote(logical))) {
                if (home.equals(mapping.schema())) {
                    models.putIfAbsent(name, model);
                } else if (mapping.isVisible(renamed.getValue())) {
                    models.put(name, schema + "." + model);
                }
                models.put(home + "." + name, schema + "." + model);
                models.put(schema + "." + name, schema + "." + model);
            }
        }
        String given = "CAST(a1 AS text)";
        return "(" + json(models)
                + " ->> CASE strpos(%1$s, '\"') WHEN 0 THEN lower(%1$s) ELSE %1$s END)".formatted(given);
    }

    /** Around any value: its text, which for a model shard's {@code regclass} is the logical name. */
    public Wrap text(String label) throws SQLException {
        String logical = "CASE WHEN pg_typeof(a1) = CAST('regclass' AS regtype) THEN " + json(printedNames())
                + " ->> CAST(a1 AS text) END";
        return around("COALESCE(" + logical + ", CAST(a1 AS text))", label, 1);
    }

    /** In place of one of {@link #DEFINITIONS} and its parentheses. */
    public Wrap definition(String function, int arguments) throws SQLException {
        if (function.equals("pg_get_viewdef")) {
            String view = "CAST(a1 AS regclass)";
            String call = "pg_catalog.pg_get_viewdef(CAST(" + view + " AS oid)" + (arguments > 1 ? ", a2)" : ")");
            return around(new ViewTexts(mapping).printed(view, call), function, arguments);
        }
        List<String> types =
                function.equals("pg_get_indexdef") ? List.of("oid", "int", "bool") : List.of("oid", "bool");
        String call = IntStream.range(0, arguments)
                .mapToObj(i -> "CAST(a" + (i + 1) + " AS " + types.get(Math.min(i, types.size() - 1)) + ")")
                .collect(Collectors.joining(", ", "pg_catalog." + function + "(", ")"));
        String text = switch (function) {
            case "pg_get_constraintdef" -> respell(withAddedKeys(call), "REFERENCES ");
            case "pg_get_indexdef" -> respell(respell(call, " ON "), "INDEX ");
            default -> respell(call, " ON ");
        };
        return around(text, function, arguments);
    }

    private String withAddedKeys(String call) throws SQLException {
        StringBuilder cases = new StringBuilder();
        for (ForeignKey key : mapping.addedKeys()) {
            String actions = key.onUpdate().clause("UPDATE", KeyAction.NO_ACTION)
                    + key.onDelete().clause("DELETE", KeyAction.NO_ACTION)
                    + (" " + key.deferral().sql()).stripTrailing();
            cases.append(" WHEN %s THEN concat('FOREIGN KEY (', %s, ') REFERENCES ', %s, '(', %s, ')%s')"
                    .formatted(
                            PostgresStandIns.oid(key),
                            columns(key.childColumns()),
                            PostgresStandIns.regclass(mapping, key.parent()),
                            columns(key.parentColumns()),
                            actions));
        }
        return cases.isEmpty() ? call : "CASE CAST(a1 AS oid)" + cases + " ELSE " + call + " END";
    }

    private String columns(List<String> names) {
        return Each.join(names, ", ', ', ", name -> "quote_ident(" + Literals.string(name, mapping.syntax()) + ")");
    }

    /** The text with the logical name in place of the one that follows the words. */
    private String respell(String text, String words) throws SQLException {
        return ("(SELECT COALESCE(replace(d, '%1$s' || n, '%1$s' || (%2$s ->> n)), d)"
                        + " FROM (SELECT %3$s OFFSET 0) d(d), substring(d, '%1$s%4$s') n)")
                .formatted(words, json(printedNames()), text, PRINTED_NAME);
    }

    /** In place of one of {@link #SIZES} and its parentheses, around a {@code regclass} or an oid. */
    public Wrap size(String function) throws SQLException {
        StringBuilder cases = new StringBuilder();
        for (Map.Entry<String, Long> total : mapping.totals(function + "(oid)").entrySet()) {
            cases.append(
                    " WHEN %s THEN %d".formatted(PostgresStandIns.regclass(mapping, total.getKey()), total.getValue()));
        }
        String call = "pg_catalog." + function + "(CAST(a1 AS regclass))";
        return around(
                cases.isEmpty() ? call : "CASE CAST(a1 AS regclass)" + cases + " ELSE " + call + " END", function, 1);
    }

    /** From each way that the server prints a renamed relation, to how it would print the logical one. */
    public Map<String, String> printedNames() throws SQLException {
        if (printed == null) {
            Map<String, String> names = new TreeMap<>();
            Map<String, Map<String, String>> bySchema = new TreeMap<>();
            for (Map.Entry<String, String> renamed :
                    PostgresStandIns.renamedRelations(mapping).entrySet()) {
                bySchema.computeIfAbsent(mapping.schemaOf(renamed.getKey()), first -> new TreeMap<>())
                        .put(mapping.bare(renamed.getKey()), mapping.bare(renamed.getValue()));
            }
            for (Map.Entry<String, Map<String, String>> schema : bySchema.entrySet()) {
                addPrinted(schema.getKey(), schema.getValue(), names);
            }
            printed = names;
        }
        return printed;
    }

    private void addPrinted(String schema, Map<String, String> renamed, Map<String, String> names) throws SQLException {
        String sql = "SELECT quote_ident(?) || '.', quote_ident(key), quote_ident(value), value FROM jsonb_each_text("
                + json(renamed) + ")";
        for (List<String> row : Queries.list(
                connection,
                sql,
                r -> List.of(r.getString(1), r.getString(2), r.getString(3), r.getString(4)),
                schema)) {
            if (mapping.isVisible(mapping.otherSchemas().filed(schema, row.get(3)))) {
                names.put(row.get(1), row.get(2));
            } else {
                names.putIfAbsent(row.get(1), row.get(0) + row.get(2));
            }
            names.put(row.get(0) + row.get(1), row.get(0) + row.get(2));
        }
    }

    private Wrap around(String expression, String label, int arguments) {
        String names =
                IntStream.rangeClosed(1, arguments).mapToObj(i -> "a" + i).collect(Collectors.joining(", "));
        return new Wrap(
                "(SELECT " + expression + " AS " + mapping.syntax().quote(label) + " FROM (SELECT ",
                ") shard_arguments(" + names + "))");
    }

    private String json(Map<String, String> map) {
        List<String> members = new ArrayList<>();
        map.forEach((key, value) -> members.add(jsonString(key) + ":" + jsonString(value)));
        return "CAST(" + Literals.string("{" + String.join(",", members) + "}", mapping.syntax()) + " AS jsonb)";
    }

    private static String jsonString(String text) {
        return text.chars()
                .mapToObj(c -> c < ' ' || c == '"' || c == '\\' ? "\\u%04x".formatted(c) : String.valueOf((char) c))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
