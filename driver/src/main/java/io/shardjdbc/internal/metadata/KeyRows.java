package io.shardjdbc.internal.metadata;

import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.dialect.metadata.CatalogMapping;
import io.shardjdbc.internal.dialect.schema.ForeignKey;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;

/** Describes a foreign key that the driver enforces as {@link DatabaseMetaData#getImportedKeys} would a real one. */
final class KeyRows {
    private KeyRows() {}

    static void add(CatalogRows rows, ForeignKey key, CatalogMapping mapping, DatabaseMetaData node)
            throws SQLException {
        boolean hasSchemas = node.supportsSchemasInTableDefinitions();
        // InnoDB treats the two alike, and MySQL's driver says so.
        int noAction = node.getDriverName().startsWith("MySQL Connector")
                ? DatabaseMetaData.importedKeyRestrict
                : DatabaseMetaData.importedKeyNoAction;
        String catalog = hasSchemas && !mapping.syntax().has(Feature.SCHEMAS) ? "def" : mapping.database();
        for (int i = 0; i < key.childColumns().size(); i++) {
            CatalogRows.Row row = rows.add()
                    .set("PKTABLE_NAME", mapping.bare(key.parent()))
                    .set("PKCOLUMN_NAME", key.parentColumns().get(i))
                    .set("PK_NAME", mapping.parentIndex(key))
                    .set("FKTABLE_NAME", mapping.bare(key.child()))
                    .set("FKCOLUMN_NAME", key.childColumns().get(i))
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
                String schema = mapping.schemaOf(side.equals("PKTABLE") ? key.parent() : key.child());
                row.set(side + "_CAT", catalog).set(side + "_SCHEM", hasSchemas ? schema : null);
            }
        }
    }

    private static int rule(ForeignKey.KeyAction action, int noAction) {
        return switch (action) {
            case CASCADE -> DatabaseMetaData.importedKeyCascade;
            case SET_NULL -> DatabaseMetaData.importedKeySetNull;
            case SET_DEFAULT -> DatabaseMetaData.importedKeySetDefault;
            case RESTRICT -> DatabaseMetaData.importedKeyRestrict;
            case NO_ACTION -> noAction;
        };
    }
}
