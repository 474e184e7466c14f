package io.shardjdbc.internal.schema;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.dialect.schema.Inspector;
import io.shardjdbc.internal.error.Errors;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** Explains why a view of a managed table takes no writes: {@link CodeStatements#view} has made it so. */
public final class ReadOnlyViews {
    private ReadOnlyViews() {}

    /** The refusal, if the error is about such a view; otherwise the error itself. */
    public static SQLException explain(SQLException error, Catalog catalog) {
        Layout layout = catalog.layout();
        if (!layout.ddl().isReadOnlyView(error)) {
            return error;
        }
        try {
            for (Inspector.Code code : Databases.committed(layout).inspect(layout.defaultNode(), Inspector::code)) {
                Pattern name = Pattern.compile("[ \"]" + Pattern.quote(code.name()) + "[ \"]");
                if (code.kind().equals("view")
                        && name.matcher(String.valueOf(error.getMessage())).find()
                        && new StoredCode(code.text(), layout.syntax()).namesManagedTable(catalog)) {
                    return Errors.refused("A write through the view " + code.name()
                            + " would bypass the driver, which keeps its table's copies and keys. Write to the table.");
                }
            }
        } catch (SQLException e) {
            error.addSuppressed(e);
        }
        return error;
    }
}
