package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.metadata.CatalogMapping;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;

/** Describes a foreign key that the driver enforces as {@link DatabaseMetaData#getImportedKeys} would a real one. */
final class KeyRows {
    private KeyRows() {}

    static void add(CatalogRows rows, CatalogMapping.AddedKey key, CatalogMapping mapping, DatabaseMetaData node)
            throws SQLException {
        boolean hasSchemas = node.supportsSchemasInTableDefinitions();
        // InnoDB treats the two alike, and MySQL's driver says so.
        int noAction = node.getDriverName().startsWith("MySQL Connector")
                ? DatabaseMetaData.importedKeyRestrict
                : DatabaseMetaData.importedKeyNoAction;
        String catalog = hasSchemas && !mapping.syntax().has(Feature.SCHEMAS) ? "def" : mapping.database();
        for (int i = 0; i < key.links().size(); i++) {
            CatalogRows.Row row = rows.add()
                    .set("PKTABLE_NAME", key.parent())
                    .set("PKCOLUMN_NAME", key.links().get(i).parentColumn())
                    .set("PK_NAME", key.parentIndex())
                    .set("FKTABLE_NAME", key.child())
                    .set("FKCOLUMN_NAME", key.links().get(i).column())
                    .set("FK_NAME", key.name())
                    .set("KEY_SEQ", i + 1)
                    .set("UPDATE_RULE", rule(key.onUpdate(), noAction))
                    .set("DELETE_RULE", rule(key.onDelete(), noAction))
                    .set(
                            "DEFERRABILITY",
                            switch (key.deferral()) {
                                case NOT_DEFERRABLE -> DatabaseMetaData.importedKeyNotDeferrable;
                                case INITIALLY_IMMEDIATE -> DatabaseMetaData.importedKeyInitiallyImmediate;
                                case INITIALLY_DEFERRED -> DatabaseMetaData.importedKeyInitiallyDeferred;
                            });
            for (String side : List.of("PKTABLE", "FKTABLE")) {
                row.set(side + "_CAT", catalog).set(side + "_SCHEM", hasSchemas ? mapping.schema() : null);
            }
        }
    }

    private static int rule(String action, int noAction) {
        return switch (action) {
            case "CASCADE" -> DatabaseMetaData.importedKeyCascade;
            case "SET NULL" -> DatabaseMetaData.importedKeySetNull;
            case "SET DEFAULT" -> DatabaseMetaData.importedKeySetDefault;
            case "RESTRICT" -> DatabaseMetaData.importedKeyRestrict;
            default -> noAction;
        };
    }
}
