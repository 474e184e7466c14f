package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.metadata.CatalogMapping;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.metadata.CatalogRows.Row;
import java.lang.reflect.Method;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Answers one of the {@link DatabaseMetaData} methods that give rows. The node's driver is asked about model shards, and its
 * answer is edited, so the columns and their quirks are that driver's.
 */
record MetaDataListing(DatabaseMetaData node, SessionCatalogMapping mapping) {
    /** Nearly all methods start with a catalog, a schema and a table. */
    private static final int TABLE = 2;

    private static final Set<String> TAKE_TABLE_NAME = Set.of(
            "getPrimaryKeys",
            "getColumnPrivileges",
            "getBestRowIdentifier",
            "getVersionColumns",
            "getIndexInfo",
            "getImportedKeys",
            "getExportedKeys",
            "getCrossReference");

    CatalogRows answer(Method method, @Nullable Object[] arguments) throws SQLException {
        for (int table = TABLE; TAKE_TABLE_NAME.contains(method.getName()) && table < arguments.length; table += 3) {
            boolean anySchema = arguments[table - 1] == null || "".equals(arguments[table - 1]);
            if (anySchema && arguments[table] instanceof String name && mapping.isUsedElsewhere(name)) {
                return inEachSchema(method, arguments, table - 1);
            }
        }
        return switch (method.getName()) {
            case "getTables" ->
                sorted(matching(method, arguments), "TABLE_TYPE", "TABLE_CAT", "TABLE_SCHEM", "TABLE_NAME");
            case "getColumns", "getTablePrivileges", "getPseudoColumns", "getSuperTables" ->
                sorted(matching(method, arguments), "TABLE_CAT", "TABLE_SCHEM", "TABLE_NAME");
            case "getPrimaryKeys", "getColumnPrivileges", "getBestRowIdentifier", "getVersionColumns", "getIndexInfo" ->
                shown(ask(method, withModel(arguments, TABLE)), "TABLE");
            case "getImportedKeys" -> keys(method, withModel(arguments, TABLE), -1, TABLE);
            case "getExportedKeys" -> keys(method, withModel(arguments, TABLE), TABLE, -1);
            case "getCrossReference" ->
                keys(method, withModel(withModel(arguments, TABLE), TABLE + 3), TABLE, TABLE + 3);
            case "getCatalogs", "getSchemas" -> shown(ask(method, arguments), "TABLE");
            case "getUDTs" ->
                sorted(withoutRowTypesOfShards(ask(method, arguments)), "DATA_TYPE", "TYPE_SCHEM", "TYPE_NAME");
            case "getTypeInfo" -> withoutRowTypesOfShards(ask(method, arguments));
            default -> ask(method, arguments);
        };
    }

    /** Namesakes in several schemas may have model shards of different names. */
    private CatalogRows inEachSchema(Method method, @Nullable Object[] arguments, int schema) throws SQLException {
        CatalogRows all = null;
        for (Row each : new CatalogRows(node.getSchemas()).list()) {
            @Nullable Object[] narrowed = arguments.clone();
            narrowed[schema] = each.text("TABLE_SCHEM");
            CatalogRows rows = answer(method, narrowed);
            if (all == null) {
                all = rows;
            } else {
                all.list().addAll(rows.list());
            }
        }
        return Objects.requireNonNull(all);
    }

    private CatalogRows ask(Method method, @Nullable Object[] arguments) throws SQLException {
        return new CatalogRows((ResultSet) Objects.requireNonNull(LogicalMetaData.call(node, method, arguments)));
    }

    private @Nullable Object[] withModel(@Nullable Object[] arguments, int table) throws SQLException {
        if (arguments[table] instanceof String name) {
            if (arguments[table - 1] instanceof String schema
                    && mapping.otherSchemas().contains(schema)) {
                arguments[table] =
                        mapping.bare(mapping.modelOf(mapping.otherSchemas().filed(schema, name)));
            } else if (mayBeLogicalSchema(arguments, table, mapping.schema())) {
                arguments[table] = mapping.modelOf(name);
            }
        }
        return arguments;
    }

    private boolean mayBeLogicalSchema(@Nullable Object[] arguments, int table, String schema) throws SQLException {
        Object given = arguments[node.supportsSchemasInTableDefinitions() ? table - 1 : table - 2];
        return !(given instanceof String name)
                || name.isEmpty()
                || mapping.syntax().sameTable(name, schema);
    }

    /** A pattern can match a logical name and not its model shard's, or the other way round. */
    private CatalogRows matching(Method method, @Nullable Object[] arguments) throws SQLException {
        Map<String, String> renamed = mapping.renamedTables();
        CatalogRows rows = ask(method, arguments);
        if (arguments[TABLE] instanceof String given && !given.equals("%") && !given.isEmpty()) {
            String logicalSchema = mapping.schema();
            rows.list()
                    .removeIf(row -> filed(row, "TABLE", logicalSchema)
                            .filter(renamed::containsKey)
                            .isPresent());
            Pattern pattern = like(given);
            for (Map.Entry<String, String> table : renamed.entrySet()) {
                if (pattern.matcher(mapping.bare(table.getValue())).matches()) {
                    arguments[TABLE] = mapping.bare(table.getKey()).replaceAll("[\\\\_%]", "\\\\$0");
                    ask(method, arguments).list().stream()
                            .filter(row -> filed(row, "TABLE", logicalSchema).equals(Optional.of(table.getKey())))
                            .forEach(rows.list()::add);
                }
            }
        }
        return shown(rows, "TABLE");
    }

    private Pattern like(String pattern) {
        StringBuilder regex = new StringBuilder();
        for (int i = 0; i < pattern.length(); i++) {
            boolean escaped = pattern.charAt(i) == '\\' && i + 1 < pattern.length();
            char next = pattern.charAt(escaped ? ++i : i);
            boolean wild = !escaped && (next == '%' || next == '_');
            regex.append(wild ? (next == '%' ? ".*" : ".") : Pattern.quote(String.valueOf(next)));
        }
        int flags = mapping.syntax().tablesIgnoreCase() ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0;
        return Pattern.compile(regex.toString(), flags);
    }

    /** On the MySQL family, a database is a catalog unless the driver is told to call it a schema. */
    private static @Nullable String schemaOf(Row row, String prefix) {
        String schema = row.text(prefix + "_SCHEM");
        return schema != null ? schema : row.text(prefix + "_CAT");
    }

    /** The table in the columns that start with the prefix; empty if it is outside the logical database. */
    private Optional<String> filed(Row row, String prefix, String logicalSchema) {
        String schema = schemaOf(row, prefix);
        return Optional.ofNullable(row.text(prefix + "_NAME"))
                .filter(name ->
                        logicalSchema.equals(schema) || mapping.otherSchemas().contains(schema))
                .map(name -> mapping.otherSchemas().filed(schema, name));
    }

    /** Hides and renames by the table in the columns that start with the prefix. */
    private CatalogRows shown(CatalogRows rows, String prefix) throws SQLException {
        Set<String> databases = mapping.hiddenDatabases();
        for (Iterator<Row> each = rows.list().iterator(); each.hasNext(); ) {
            Row row = each.next();
            String schema = schemaOf(row, prefix);
            String table = filed(row, prefix, mapping.schema()).orElse(null);
            boolean isDatabase = !mapping.syntax().has(Feature.SCHEMAS) || row.text(prefix + "_SCHEM") == null;
            if (table == null) {
                if (isDatabase && schema != null && databases.contains(schema)) {
                    each.remove();
                }
            } else if (mapping.hidden().contains(table)) {
                each.remove();
            } else {
                rename(row, prefix, table);
            }
        }
        return rows;
    }

    private void rename(Row row, String prefix, String table) throws SQLException {
        row.set(prefix + "_NAME", mapping.bare(mapping.logicalName(table)));
        for (String column : prefix.equals("FKTABLE") ? List.of("FK_NAME") : List.of("PK_NAME", "INDEX_NAME")) {
            String part = row.text(column);
            if (part != null) {
                row.set(column, mapping.logicalName(table, part));
            }
        }
        // PostgreSQL lists indexes among the tables.
        if ("INDEX".equals(row.text("TABLE_TYPE"))) {
            for (Map.Entry<CatalogMapping.ModelPart, String> part :
                    mapping.renamedParts().entrySet()) {
                if (mapping.otherSchemas()
                        .beside(part.getKey().table(), part.getKey().name())
                        .equals(table)) {
                    row.set("TABLE_NAME", part.getValue());
                }
            }
        }
    }

    /** {@code parent} and {@code child} say which arguments name them, or are -1. */
    private CatalogRows keys(Method method, @Nullable Object[] arguments, int parent, int child) throws SQLException {
        CatalogRows rows = ask(method, arguments);
        for (ForeignKey key : mapping.addedKeys()) {
            if (isAskedFor(key.parent(), arguments, parent) && isAskedFor(key.child(), arguments, child)) {
                KeyRows.add(rows, key, mapping, node);
            }
        }
        String other = parent < 0 ? "PKTABLE" : "FKTABLE";
        shown(shown(rows, "FKTABLE"), "PKTABLE");
        return sorted(rows, other + "_CAT", other + "_SCHEM", other + "_NAME", "FK_NAME");
    }

    private boolean isAskedFor(String model, @Nullable Object[] arguments, int table) throws SQLException {
        return table < 0
                || (mayBeLogicalSchema(arguments, table, mapping.schemaOf(model))
                        && (!(arguments[table] instanceof String name)
                                || mapping.syntax().sameTable(name, mapping.bare(model))));
    }

    private CatalogRows withoutRowTypesOfShards(CatalogRows rows) throws SQLException {
        if (!mapping.syntax().has(Feature.ROW_TYPES)) {
            return rows;
        }
        // Not every listing of types has a column for the schema.
        Set<String> hidden = new HashSet<>(Each.map(mapping.hidden(), mapping::bare));
        Map<String, String> renamed = new HashMap<>();
        mapping.renamedTables().forEach((model, name) -> renamed.put(mapping.bare(model), mapping.bare(name)));
        hidden.removeAll(mapping.otherSchemas().isEmpty() ? Set.of() : renamed.keySet());
        rows.list()
                .removeIf(row ->
                        hidden.contains(String.valueOf(row.text("TYPE_NAME")).replaceFirst("^_", "")));
        for (Row row : rows.list()) {
            String type = String.valueOf(row.text("TYPE_NAME"));
            row.set(
                    "TYPE_NAME",
                    type.startsWith("_")
                            ? "_" + renamed.getOrDefault(type.substring(1), type.substring(1))
                            : renamed.getOrDefault(type, type));
        }
        return rows;
    }

    /** Rows that tie keep the driver's order. */
    private CatalogRows sorted(CatalogRows rows, String... labels) {
        boolean ignoreCase = mapping.syntax().has(Feature.LISTINGS_IGNORE_CASE);
        // No name holds a NUL, so joined names compare as they would one by one.
        rows.list().sort(Comparator.comparing(row -> {
            String key = Each.join(List.of(labels), "\0", label -> Objects.requireNonNullElse(row.text(label), ""));
            return ignoreCase ? key.toUpperCase(Locale.ROOT) : key;
        }));
        return rows;
    }
}
