package io.shardjdbc.internal.dialect.metadata;

import static java.util.Map.entry;

import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.metadata.CatalogMapping.ModelPart;
import io.shardjdbc.internal.dialect.schema.Deferral;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.error.Each;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stand-ins for PostgreSQL's catalog tables. A model shard keeps its oid and gets the logical name, so every join and every
 * function that takes an oid still works. The views on these tables need no rules of their own: they are expanded.
 */
public final class PostgresStandIns {
    /** The columns that tie a row to a relation, constraint or type. */
    private static final Map<String, List<String>> OWNERS = Map.ofEntries(
            entry("pg_class", List.of("oid")),
            entry("pg_type", List.of("oid")),
            entry("pg_constraint", List.of("conrelid")),
            entry("pg_attribute", List.of("attrelid")),
            entry("pg_attrdef", List.of("adrelid")),
            entry("pg_index", List.of("indrelid")),
            entry("pg_trigger", List.of("tgrelid", "tgconstrrelid")),
            entry("pg_rewrite", List.of("ev_class")),
            entry("pg_inherits", List.of("inhrelid")),
            entry("pg_policy", List.of("polrelid")),
            entry("pg_sequence", List.of("seqrelid")),
            entry("pg_statistic_ext", List.of("stxrelid")),
            entry("pg_partitioned_table", List.of("partrelid")),
            entry("pg_publication_rel", List.of("prrelid")),
            entry("pg_description", List.of("objoid")),
            entry("pg_depend", List.of("objid", "refobjid")));

    private static final String HIDDEN = """
            WITH named AS (SELECT c.* FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
                WHERE nspname = ? AND relname IN (SELECT unnest(CAST(? AS text[]))))
            SELECT CAST(ARRAY(SELECT oid FROM (
                SELECT unnest(ARRAY[oid, reltoastrelid, reltype]) FROM named
                UNION SELECT indexrelid FROM pg_catalog.pg_index JOIN named ON indrelid = reltoastrelid
                UNION SELECT typarray FROM pg_catalog.pg_type t JOIN named ON t.oid = reltype
                UNION SELECT k.oid FROM pg_catalog.pg_constraint k JOIN named ON conrelid = named.oid
            ) o(oid) WHERE oid <> 0) AS text)""";

    private static final List<String> SYSTEM_COLUMNS = List.of("tableoid", "xmin");

    private final Connection connection;
    private final CatalogMapping mapping;
    private final Predicate<String> named;
    private @Nullable String hiddenOids;

    /** @param named whether the user's query has this word in it */
    public PostgresStandIns(Connection connection, CatalogMapping mapping, Predicate<String> named) {
        this.connection = connection;
        this.mapping = mapping;
        this.named = named;
    }

    public static boolean covers(String table) {
        return OWNERS.containsKey(table);
    }

    /** A parenthesised query, or null if the table can be read as it is. */
    public @Nullable String of(String table) throws SQLException {
        List<String> columns = new ArrayList<>(CatalogListing.columns(connection, "pg_catalog." + table));
        SYSTEM_COLUMNS.stream().filter(named).forEach(columns::add);
        StandIn standIn = new StandIn("pg_catalog." + table, columns, mapping.syntax());
        for (String owner : OWNERS.getOrDefault(table, List.of())) {
            standIn.keep("NOT r." + owner + " = ANY (CAST('" + hiddenOids() + "' AS oid[]))");
        }
        switch (table) {
            case "pg_class" -> relations(standIn);
            case "pg_type" -> rowTypes(standIn);
            case "pg_constraint" -> constraints(standIn);
            case "pg_attribute" -> attributes(standIn);
            case "pg_depend" -> dependencies(standIn);
            default -> {}
        }
        return standIn.sql();
    }

    private String hiddenOids() throws SQLException {
        if (hiddenOids == null) {
            Object names = connection.createArrayOf("text", mapping.hidden().toArray());
            hiddenOids = Queries.column(
                            connection,
                            mapping.otherSchemas().asOneSchema(HIDDEN, mapping.schema()),
                            mapping.schema(),
                            names)
                    .get(0);
        }
        return hiddenOids;
    }

    private void relations(StandIn standIn) throws SQLException {

        for (Map.Entry<String, String> renamed : renamedRelations(mapping).entrySet()) {
            standIn.change("relname", isRelation(renamed.getKey()), text(mapping.bare(renamed.getValue())));
        }
        // A foreign key is a set of triggers, and psql looks for keys only where there are some.
        for (ForeignKey key : named.test("relhastriggers") ? mapping.addedKeys() : List.<ForeignKey>of()) {
            standIn.change(
                    "relhastriggers", "(" + isRelation(key.child()) + " OR " + isRelation(key.parent()) + ")", "true");
        }
        for (String size : List.of("reltuples", "relpages")) {
            Map<String, Long> totals = named.test(size) ? mapping.totals("GREATEST(" + size + ", 0)") : Map.of();
            for (Map.Entry<String, Long> total : totals.entrySet()) {
                standIn.change(size, isRelation(total.getKey()), "'" + total.getValue() + "'");
            }
        }
    }

    private String isRelation(String relation) throws SQLException {
        return "r.relname = " + text(mapping.bare(relation)) + " AND r.relnamespace = " + namespace(relation);
    }

    /** Tables and indexes share one set of names. */
    static Map<String, String> renamedRelations(CatalogMapping mapping) throws SQLException {
        Map<String, String> renamed = new HashMap<>();
        OtherSchemas others = mapping.otherSchemas();
        mapping.renamedParts()
                .forEach((part, name) ->
                        renamed.put(others.beside(part.table(), part.name()), others.beside(part.table(), name)));
        renamed.putAll(mapping.renamedTables());
        return renamed;
    }

    private void rowTypes(StandIn standIn) throws SQLException {
        for (Map.Entry<String, String> table : mapping.renamedTables().entrySet()) {
            String inLogicalSchema = " AND r.typnamespace = " + namespace(table.getKey());
            String model = mapping.bare(table.getKey());
            String name = mapping.bare(table.getValue());
            standIn.change("typname", "r.typname = " + text(model) + inLogicalSchema, text(name));
            standIn.change("typname", "r.typname = " + text("_" + model) + inLogicalSchema, text("_" + name));
        }
    }

    private void attributes(StandIn standIn) throws SQLException {
        for (String model : mapping.alwaysGenerated()) {
            standIn.change("attidentity", "r.attidentity = 'd' AND r.attrelid = " + oid(model), "'a'");
        }
    }

    private void constraints(StandIn standIn) throws SQLException {
        for (Map.Entry<ModelPart, String> renamed : mapping.renamedParts().entrySet()) {
            ModelPart part = renamed.getKey();
            String row = "r.conname = " + text(part.name()) + " AND r.conrelid = " + oid(part.table());
            standIn.change("conname", row, text(renamed.getValue()));
        }
        for (ForeignKey key : mapping.addedKeys()) {
            standIn.add(Map.ofEntries(
                    entry("oid", oid(key)),
                    entry("conname", text(key.name())),
                    entry("connamespace", namespace(key.child())),
                    entry("contype", "'f'"),
                    entry("condeferrable", String.valueOf(key.deferral() != Deferral.NOT_DEFERRABLE)),
                    entry("condeferred", String.valueOf(key.deferral() == Deferral.INITIALLY_DEFERRED)),
                    entry("conenforced", "true"),
                    entry("convalidated", "true"),
                    entry("conrelid", oid(key.child())),
                    entry("contypid", "'0'"),
                    entry("conindid", parentIndex(key)),
                    entry("conparentid", "'0'"),
                    entry("confrelid", oid(key.parent())),
                    entry("confupdtype", letter(key.onUpdate())),
                    entry("confdeltype", letter(key.onDelete())),
                    entry("confmatchtype", "'s'"),
                    entry("conislocal", "true"),
                    entry("coninhcount", "'0'"),
                    entry("connoinherit", "true"),
                    entry("conperiod", "false"),
                    entry("conkey", numbers(oid(key.child()), key.childColumns())),
                    entry("confkey", numbers(oid(key.parent()), key.parentColumns()))));
        }
    }

    private static String letter(ForeignKey.KeyAction action) {
        return switch (action) {
            case NO_ACTION -> "'a'";
            case RESTRICT -> "'r'";
            case CASCADE -> "'c'";
            case SET_NULL -> "'n'";
            case SET_DEFAULT -> "'d'";
        };
    }

    private String numbers(String relation, List<String> columns) {
        return "ARRAY[" + Each.join(columns, ", ", column -> number(relation, column)) + "]";
    }

    private String number(String relation, String column) {
        return "(SELECT attnum FROM pg_catalog.pg_attribute WHERE attrelid = " + relation + " AND attname = "
                + text(column) + ")";
    }

    private void dependencies(StandIn standIn) throws SQLException {
        for (ForeignKey key : mapping.addedKeys()) {
            String child = oid(key.child());
            String parent = oid(key.parent());
            standIn.add(dependency(key, parentIndex(key), "0", "'n'"));
            for (int i = 0; i < key.childColumns().size(); i++) {
                standIn.add(
                        dependency(key, child, number(child, key.childColumns().get(i)), "'a'"));
                standIn.add(dependency(
                        key, parent, number(parent, key.parentColumns().get(i)), "'n'"));
            }
        }
    }

    private static Map<String, String> dependency(ForeignKey key, String relation, String column, String type) {
        return Map.ofEntries(
                entry("classid", "CAST(CAST('pg_catalog.pg_constraint' AS regclass) AS oid)"),
                entry("objid", oid(key)),
                entry("objsubid", "0"),
                entry("refclassid", "CAST(CAST('pg_catalog.pg_class' AS regclass) AS oid)"),
                entry("refobjid", relation),
                entry("refobjsubid", column),
                entry("deptype", type));
    }

    /** Made up: the same in every query, far from where a server starts counting, and still a Java int. */
    static String oid(ForeignKey key) {
        int hash = (key.child() + '.' + key.name()).hashCode();
        return "CAST(" + (1_900_000_000 + Math.floorMod(hash, 200_000_000)) + " AS oid)";
    }

    private String parentIndex(ForeignKey key) throws SQLException {
        return oid(mapping.otherSchemas().beside(key.parent(), mapping.parentIndex(key)));
    }

    private String oid(String relation) throws SQLException {
        return "CAST(" + regclass(mapping, relation) + " AS oid)";
    }

    static String regclass(CatalogMapping mapping, String relation) throws SQLException {
        String name = mapping.otherSchemas().qualified(relation, mapping.schema());
        return "to_regclass(" + Literals.string(name, mapping.syntax()) + ")";
    }

    private String namespace(String relation) throws SQLException {
        return "CAST(CAST(" + text(mapping.syntax().quote(mapping.schemaOf(relation))) + " AS regnamespace) AS oid)";
    }

    private String text(String value) {
        return Literals.string(value, mapping.syntax());
    }
}
