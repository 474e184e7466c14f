package io.shardjdbc.internal.dialect.schema;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.error.Each;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's schemas, beside the default one, of which the configuration lists a table.
 *
 * <p>The driver knows a table by one string. What is in such a schema is <i>filed</i> under a name that starts with the
 * schema's, as {@code sales.invoice} and its shard {@code sales.invoice_0} are; all else under its bare name. So plans,
 * records and locks need know nothing of schemas. Where there is no such schema, each method gives what it was given.
 */
public record OtherSchemas(Set<String> names) {
    public static final OtherSchemas NONE = new OtherSchemas(Set.of());

    private static final String AS_ONE_SCHEMA = """
            WITH shard_other AS (SELECT s.oid, s.nspname, h.oid AS home
                FROM pg_catalog.pg_namespace s, pg_catalog.pg_namespace h WHERE s.nspname IN (%s) AND h.nspname = %s),
            pg_class AS NOT MATERIALIZED (SELECT r.oid, r.tableoid, relkind, reltype, reltoastrelid, reltuples, relpages,
                COALESCE(nspname || '.', '') || relname AS relname, COALESCE(home, relnamespace) AS relnamespace
                FROM pg_catalog.pg_class r LEFT JOIN shard_other o ON o.oid = relnamespace),
            pg_proc AS (SELECT r.oid, proname, prolang, prokind, COALESCE(home, pronamespace) AS pronamespace
                FROM pg_catalog.pg_proc r LEFT JOIN shard_other o ON o.oid = pronamespace)
            SELECT * FROM (%s) shard_query""";

    public boolean isEmpty() {
        return names.isEmpty();
    }

    public boolean contains(@Nullable String schema) {
        return schema != null && names.contains(schema);
    }

    public String filed(@Nullable String schema, String bare) {
        return contains(schema) ? schema + "." + bare : bare;
    }

    /** Null for a name in the default schema. */
    public @Nullable String schemaOf(String filed) {
        int dot = isEmpty() ? -1 : filed.indexOf('.');
        return dot > 0 && contains(filed.substring(0, dot)) ? filed.substring(0, dot) : null;
    }

    public String schemaOf(String filed, String defaultSchema) {
        String schema = schemaOf(filed);
        return schema == null ? defaultSchema : schema;
    }

    public String bare(String filed) {
        return schemaOf(filed) == null ? filed : filed.substring(filed.indexOf('.') + 1);
    }

    /** How a name is filed that is in the same schema as {@code filed}. */
    public String beside(String filed, String bare) {
        return filed(schemaOf(filed), bare);
    }

    /** Quoted, and with its schema unless that is the default one. */
    public String quoted(String filed, Dialect dialect) {
        String schema = schemaOf(filed);
        return schema == null ? dialect.quote(filed) : qualified(filed, schema);
    }

    /** Starts a query with {@code home}: these schemas and the current one, with what goes before a name in each. */
    public String withHome() {
        return """
                WITH home AS (SELECT oid AS space, CASE nspname WHEN current_schema() THEN '' ELSE nspname || '.' END AS filed,
                  CASE nspname WHEN current_schema() THEN '' ELSE quote_ident(nspname) || '.' END AS path
                  FROM pg_namespace WHERE nspname = current_schema() OR nspname = ANY (ARRAY[%s]::text[]))
                """.formatted(Each.join(names, ", ", OtherSchemas::literal));
    }

    /** With its schema, and quoted. */
    public String qualified(String filed, String defaultSchema) {
        return Dialect.POSTGRESQL.quote(schemaOf(filed, defaultSchema)) + "." + Dialect.POSTGRESQL.quote(bare(filed));
    }

    /** Makes a query on the catalog find these schemas' relations and routines in the default one, as they are filed. */
    public String asOneSchema(String query, String defaultSchema) {
        return isEmpty()
                ? query
                : AS_ONE_SCHEMA.formatted(
                        Each.join(names, ", ", OtherSchemas::literal),
                        literal(defaultSchema),
                        query.replace("pg_catalog.pg_class ", "pg_class "));
    }

    private static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }
}
