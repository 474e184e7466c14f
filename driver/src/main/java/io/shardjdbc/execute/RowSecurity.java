package io.shardjdbc.execute;

import io.shardjdbc.catalog.Databases;
import io.shardjdbc.catalog.Shard;
import io.shardjdbc.catalog.Table;
import io.shardjdbc.dialect.write.WriteDialect;
import io.shardjdbc.error.Errors;
import java.sql.SQLException;

/**
 * A database checks keys past row security, but the driver's own statements are subject to it. Where a hidden row could
 * change the outcome, the write is refused.
 */
record RowSecurity(Run run, Table table) {
    private boolean hidesRows() throws SQLException {
        return table.hasRowSecurity()
                && new Databases(run.cluster.catalog().layout(), run.session).hidesRows(table.face());
    }

    /** {@code purpose} completes "Cannot". */
    void requireAllRows(String purpose) throws SQLException {
        if (hidesRows()) {
            throw Errors.refused(
                    ("Cannot %s across shards, since row security may hide rows of %s from this role. Use a role that"
                                    + " bypasses it, or keys that include the shard key, which the database checks itself.")
                            .formatted(purpose, table));
        }
    }

    /** Rows are locked, and so found, under the policies for UPDATE. They must be those of what is then done to them. */
    void requirePoliciesOfUpdate(String command) throws SQLException {
        Shard face = table.face();
        if (hidesRows()
                && run.session.on(
                        face.node(),
                        connection ->
                                WriteDialect.policiesDifferFromUpdate(connection, face.qualifiedName(), command))) {
            throw Errors.refused(
                    ("Across shards this statement needs the row security policies of %s to be the same for %s as for UPDATE."
                                    + " Make them so, or write the rows by their keys without moving them.")
                            .formatted(table, command));
        }
    }
}
