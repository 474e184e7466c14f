package io.shardjdbc.internal.dialect.metadata;

import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.Literals;
import io.shardjdbc.internal.dialect.metadata.CatalogMapping.ModelPart;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stand-ins for catalog relations that refer to tables by name, as the standard's information schema does. What a
 * column means is told from its name, so relations that we have never seen are covered too.
 *
 * @param wanted whether the query may read a column; those that cost a visit to every node are made only then
 */
public record NamedStandIns(Connection connection, CatalogMapping mapping, Predicate<String> wanted) {
    private static final List<String> OWNERS = List.of("table_name", "event_object_table", "tablename", "relname");
    private static final String[] SCHEMAS = {
        "table_schema", "event_object_schema", "constraint_schema", "sequence_schema", "schemaname", "schema_name"
    };
    private static final List<String> PARTS = List.of("constraint_name", "index_name", "trigger_name");
    private static final List<String> SIZES =
            List.of("table_rows", "data_length", "index_length", "data_free", "row_count_estimate");

    /** A parenthesised query, or null if the relation tells nothing about tables. */
    public @Nullable String of(String relation, String bareName) throws SQLException {
        StandIn standIn = new StandIn(relation, CatalogListing.columns(connection, relation), mapping.syntax());
        String schema = standIn.column(SCHEMAS);
        String inLogicalSchema = schema == null ? "1 = 1" : schema + " = " + text(mapping.schema());
        if (schema != null
                && mapping.syntax().dialect().isMySqlFamily()
                && !mapping.hiddenDatabases().isEmpty()) {
            standIn.keep("(" + schema + " IN " + Literals.list(mapping.hiddenDatabases(), mapping.syntax())
                    + ") IS NOT TRUE");
        }
        String owner = standIn.column(OWNERS.toArray(String[]::new));
        hide(standIn, inLogicalSchema, owner == null ? standIn.column("sequence_name") : owner);
        hideConstraints(standIn, inLogicalSchema, owner != null);
        for (String column : OWNERS) {
            renameTables(standIn, column, inLogicalSchema);
        }
        String parentSchema = standIn.column("referenced_table_schema", "unique_constraint_schema");
        renameTables(standIn, "referenced_table_name", parentSchema + " = " + text(mapping.schema()));
        for (String column : PARTS) {
            renameParts(standIn, column, inLogicalSchema, owner);
        }
        renameParts(standIn, "unique_constraint_name", inLogicalSchema, standIn.column("referenced_table_name"));
        String name = bareName.toLowerCase(Locale.ROOT);
        if (name.equals("tables")) {
            addUpSizes(standIn, inLogicalSchema + " AND " + owner);
        } else if (name.equals("views") && wanted.test("view_definition")) {
            renameInViews(standIn, inLogicalSchema + " AND " + owner);
        } else if (name.equals("columns") && standIn.column("identity_generation") != null) {
            markAlways(standIn, inLogicalSchema + " AND " + owner);
        } else if (name.contains("constraint") || name.equals("key_column_usage")) {
            for (ForeignKey key : mapping.addedKeys()) {
                addKey(standIn, name, key);
            }
        }
        return standIn.sql();
    }

    private void hide(StandIn standIn, String inLogicalSchema, @Nullable String column) throws SQLException {
        if (column != null && !mapping.hidden().isEmpty()) {
            standIn.keep("(" + inLogicalSchema + " AND " + column + " IN " + hiddenList() + ") IS NOT TRUE");
        }
    }

    /** Some relations name a constraint without its table, and H2 lists a foreign key under its parent too. */
    private void hideConstraints(StandIn standIn, String inLogicalSchema, boolean namesTable) throws SQLException {
        String constraint = standIn.column("constraint_name");
        boolean needed = !namesTable || mapping.syntax().dialect() == Dialect.H2;
        if (constraint != null && needed && !mapping.hidden().isEmpty()) {
            standIn.keep("NOT (" + inLogicalSchema + " AND " + constraint
                    + " IN (SELECT CONSTRAINT_NAME FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS WHERE TABLE_SCHEMA = "
                    + text(mapping.schema()) + " AND TABLE_NAME IN " + hiddenList() + "))");
        }
    }

    private String hiddenList() throws SQLException {
        return Literals.list(mapping.hidden(), mapping.syntax());
    }

    private void renameTables(StandIn standIn, String column, String inLogicalSchema) throws SQLException {
        String value = standIn.column(column);
        if (value != null) {
            mapping.renamedTables()
                    .forEach((model, name) -> standIn.change(
                            column, inLogicalSchema + " AND " + value + " = " + text(model), text(name)));
        }
    }

    private void renameParts(StandIn standIn, String column, String inLogicalSchema, @Nullable String owner)
            throws SQLException {
        String value = standIn.column(column);
        if (value == null) {
            return;
        }
        for (Map.Entry<ModelPart, String> renamed : mapping.renamedParts().entrySet()) {
            ModelPart part = renamed.getKey();
            String ofTable = owner == null ? "" : " AND " + owner + " = " + text(part.table());
            standIn.change(
                    column,
                    inLogicalSchema + ofTable + " AND " + value + " = " + text(part.name()),
                    text(renamed.getValue()));
        }
    }

    private void addUpSizes(StandIn standIn, String owner) throws SQLException {
        for (String size : SIZES) {
            if (standIn.column(size) != null && wanted.test(size)) {
                setByModel(standIn, size, owner, mapping.totals(size));
            }
        }
        if (standIn.column("auto_increment") != null && wanted.test("auto_increment")) {
            setByModel(
                    standIn,
                    "auto_increment",
                    standIn.column("auto_increment") + " > 0 AND " + owner,
                    mapping.nextIds());
        }
    }

    private void setByModel(StandIn standIn, String column, String owner, Map<String, Long> values) {
        values.forEach((model, value) -> standIn.change(column, owner + " = " + text(model), number(value)));
    }

    private void renameInViews(StandIn standIn, String owner) throws SQLException {
        for (Map.Entry<String, Map<String, String>> view : mapping.viewTables().entrySet()) {
            standIn.change(
                    "view_definition",
                    owner + " = " + text(view.getKey()),
                    new ViewTexts(mapping).listed(view.getValue(), String.valueOf(standIn.column("view_definition"))));
        }
    }

    private void markAlways(StandIn standIn, String owner) throws SQLException {
        String generated = standIn.column("identity_generation") + " IS NOT NULL AND " + owner;
        for (String model : mapping.alwaysGenerated()) {
            standIn.change("identity_generation", generated + " = " + text(model), "'ALWAYS'");
        }
    }

    private void addKey(StandIn standIn, String relation, ForeignKey key) throws SQLException {
        Map<String, String> row = keyRow(key);
        if (relation.equals("table_constraints") || relation.equals("referential_constraints")) {
            standIn.add(row);
        }
        for (int i = 0; i < key.childColumns().size(); i++) {
            String parentColumn = text(key.parentColumns().get(i));
            Map<String, String> ofColumn = new HashMap<>(row);
            ofColumn.put("column_name", text(key.childColumns().get(i)));
            ofColumn.put("referenced_column_name", parentColumn);
            ofColumn.put("ordinal_position", position(i + 1));
            ofColumn.put("position_in_unique_constraint", position(i + 1));
            if (relation.endsWith("_column_usage")) {
                standIn.add(ofColumn);
            }
            if (relation.equals("constraint_column_usage")) {
                Map<String, String> ofParent = new HashMap<>(row);
                ofParent.put("table_name", text(mapping.logicalName(key.parent())));
                ofParent.put("column_name", parentColumn);
                standIn.add(ofParent);
            }
        }
    }

    private Map<String, String> keyRow(ForeignKey key) throws SQLException {
        Map<String, String> row = new HashMap<>();
        String catalog = mapping.syntax().dialect().isMySqlFamily() ? "def" : mapping.database();
        for (String prefix : List.of("constraint", "table", "unique_constraint", "referenced_table")) {
            row.put(prefix + "_catalog", text(catalog));
            row.put(prefix + "_schema", text(mapping.schema()));
        }
        row.put("constraint_name", text(key.name()));
        row.put("constraint_type", "'FOREIGN KEY'");
        row.put("table_name", text(mapping.logicalName(key.child())));
        row.put("referenced_table_name", text(mapping.logicalName(key.parent())));
        row.put("unique_constraint_name", text(mapping.logicalName(key.parent(), mapping.parentIndex(key))));
        row.put("update_rule", choice(key.onUpdate().sql()));
        row.put("delete_rule", choice(key.onDelete().sql()));
        row.put("match_option", choice("NONE"));
        row.put("is_deferrable", "'NO'");
        row.put("initially_deferred", "'NO'");
        row.put("enforced", "'YES'");
        return row;
    }

    private String position(int position) {
        return typed(String.valueOf(position), "INT UNSIGNED");
    }

    private String choice(String word) {
        return typed(text(word), "CHAR(11) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
    }

    /** In MySQL's catalog a bare literal would widen the column that it is added to, and CAST knows no such types. */
    private String typed(String literal, String mySqlType) {
        return mapping.syntax().dialect() == Dialect.MYSQL
                ? "(SELECT v FROM JSON_TABLE(JSON_ARRAY(%s), '$[*]' COLUMNS (v %s PATH '$')) AS j)"
                        .formatted(literal, mySqlType)
                : literal;
    }

    /** The MySQL family's counts are unsigned, and a signed value beside them would make the column DECIMAL. */
    private String number(long value) {
        return mapping.syntax().dialect().isMySqlFamily() ? "CAST(" + value + " AS UNSIGNED)" : String.valueOf(value);
    }

    private String text(String value) {
        return Literals.string(value, mapping.syntax());
    }
}
