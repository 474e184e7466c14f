package io.shardjdbc.internal.dialect.metadata;

import io.shardjdbc.internal.dialect.Literals;
import java.sql.SQLException;
import java.util.Map;

/**
 * Puts logical names into the printed query of a view. The real view reads {@code orders_0 AS orders} where the user
 * wrote {@code orders}.
 */
public record ViewTexts(CatalogMapping mapping) {
    /** For what SHOW CREATE VIEW gave. */
    public String shown(String view, String text) throws SQLException {
        String logical = text;
        for (Map.Entry<String, String> table :
                mapping.viewTables().getOrDefault(view, Map.of()).entrySet()) {
            String model = ShowListing.quote(table.getKey(), mapping.syntax());
            String name = ShowListing.quote(table.getValue(), mapping.syntax());
            logical = logical.replace(model + " " + name, name).replace(model, name);
        }
        return logical;
    }

    /** An expression for the information schema's text, which names a column with its table's schema unless that has an alias. */
    String listed(Map<String, String> tables, String text) throws SQLException {
        String logical = text;
        for (Map.Entry<String, String> table : tables.entrySet()) {
            String model = mapping.syntax().quote(table.getKey());
            String name = mapping.syntax().quote(table.getValue());
            String schema = mapping.syntax().quote(mapping.schema());
            logical = name.equals(schema) ? logical : replace(logical, name + ".", schema + "." + name + ".");
            logical = replace(replace(logical, model + " " + name, name), model, name);
        }
        return logical;
    }

    private String replace(String text, String old, String replacement) {
        return "REPLACE(%s, %s, %s)".formatted(text, literal(old), literal(replacement));
    }

    /** An expression for PostgreSQL's text of the view with this oid. */
    String printed(String oid, String text) throws SQLException {
        StringBuilder cases = new StringBuilder();
        for (Map.Entry<String, Map<String, String>> view : mapping.viewTables().entrySet()) {
            String logical = text;
            for (Map.Entry<String, String> table : view.getValue().entrySet()) {
                String name = mapping.bare(table.getValue());
                String pattern = "((?:FROM|JOIN|ONLY|,)\\s+\\(*(?:\\S+\\.)?)\"?%s\"?(?: \"?%s\"?)?(?![\\w.$\"])"
                        .formatted(escaped(mapping.bare(table.getKey())), escaped(name));
                logical = "regexp_replace(%s, %s, %s || quote_ident(%s), 'g')"
                        .formatted(logical, literal(pattern), literal("\\1"), literal(name));
            }
            cases.append(" WHEN %s THEN %s".formatted(PostgresStandIns.regclass(mapping, view.getKey()), logical));
        }
        return cases.isEmpty() ? text : "CASE " + oid + cases + " ELSE " + text + " END";
    }

    private static String escaped(String name) {
        return name.replaceAll("[\\p{Punct}&&[^_]]", "\\\\$0");
    }

    private String literal(String text) {
        return Literals.string(text, mapping.syntax());
    }
}
