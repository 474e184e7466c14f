package io.shardjdbc.internal.dispatch;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.MadeUpNames;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.Feature;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.internal.sql.Tokens;
import java.sql.SQLException;

/** Refuses a user's statement that names something which the nodes have, but which metadata does not show. */
public record HiddenNames(Tokens tokens, Catalog catalog, Session session) {
    public void refuse() throws SQLException {
        // Index tables need upkeep like any other, and these statements show no row.
        if (tokens.isAny(0, "GRANT", "REVOKE", "ANALYZE", "VACUUM", "REINDEX", "OPTIMIZE")) {
            return;
        }
        refuseNoLongerListed();
        for (String name : tokens.parsed().names().toList()) {
            if (MadeUpNames.isIndexTable(name)) {
                throw Errors.refused(name + " holds the keys of all rows of another table, including those that"
                        + " policies hide. Use that table instead.");
            }
            if (MadeUpNames.isMoveTable(name)) {
                throw Errors.refused(
                        name + " is a working table of `shard reshard`. Use the table that it moves instead.");
            }
            if (catalog.layout().ddl().mayBeHiddenKey(name) && tokens.parsed().mayHaveOutline()) {
                refuseHiddenKey(name);
            }
        }
    }

    /** The default node has a copy of such a table under its own name, if it is a broadcast one. */
    private void refuseNoLongerListed() throws SQLException {
        for (int at = 0; tokens.has(Feature.OID_CATALOG) && at < tokens.size(); at++) {
            if (tokens.is(at + 1, ".") && tokens.isName(at) && tokens.isName(at + 2)) {
                String filed = tokens.name(at) + "." + tokens.name(at + 2);
                if (catalog.layout().configured(filed) == null
                        && catalog.isManaged(filed)
                        && catalog.lastRecords().hasTable(filed)) {
                    throw Errors.configuration("The nodes have recorded a layout for " + filed
                            + ", which this configuration does not list. List it as it was made.");
                }
            }
        }
    }

    private void refuseHiddenKey(String column) throws SQLException {
        if (tokens.hasOutsideBrackets("AS", column)) {
            return;
        }
        Table keyless = null;
        for (String name : tokens.parsed().names().toList()) {
            Table table = catalog.isManaged(name) ? catalog.table(name, session) : null;
            if (table != null && table.column(column) != null) {
                return;
            }
            if (table != null && table.primaryKey() == null && (table.isSharded() || table.isBroadcast())) {
                keyless = table;
            }
        }
        if (keyless != null) {
            throw Errors.refused(("The server shows no column %s in %s, and each shard would number a hidden one by"
                            + " itself. Give the table a primary key of its own, and use that.")
                    .formatted(column, keyless.name()));
        }
    }
}
