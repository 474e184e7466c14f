package io.shardjdbc.internal.execute.write;

import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dialect.write.WriteDialect;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.execute.StatementRun;
import java.sql.SQLException;

/**
 * A database checks keys past row security, but the driver's own statements are subject to it. Where a hidden row could
 * change the outcome, the write is refused.
 */
record RowSecurity(StatementRun run, Table table) {
    private boolean hidesRows() throws SQLException {
        return table.hasRowSecurity()
                && new Databases(run.cluster.catalog().layout(), run.session).hidesRows(table.model());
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
        Shard model = table.model();
        if (hidesRows()
                && run.session.on(
                        model.node(),
                        connection ->
                                WriteDialect.policiesDifferFromUpdate(connection, model.qualifiedName(), command))) {
            throw Errors.refused(
                    ("Across shards this statement needs the row security policies of %s to be the same for %s as for UPDATE."
                                    + " Make them so, or write the rows by their keys without moving them.")
                            .formatted(table, command));
        }
    }
}
