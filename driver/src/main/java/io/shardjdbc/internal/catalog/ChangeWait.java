package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.schema.SchemaError;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;

/** One wait for a change of some tables to end, or to be answered. It gives up in the end. */
record ChangeWait(Layout layout, String tables, boolean holdsRows, Deadline deadline) {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** A transaction that waits may hold the very rows or tables that the change is waiting for. */
    private static final Duration PATIENCE_IN_TRANSACTION = Duration.ofSeconds(5);

    static ChangeWait begin(Layout layout, Collection<String> tables, boolean holdsRows) {
        Deadline deadline = layout.nodes().ticker().after(holdsRows ? PATIENCE_IN_TRANSACTION : PATIENCE);
        return new ChangeWait(layout, String.join(", ", tables), holdsRows, deadline);
    }

    /** Long enough to end a connection that does not answer. */
    ChangeWait forRollCall() {
        return new ChangeWait(layout, tables, holdsRows, deadline.plus(PATIENCE_IN_TRANSACTION));
    }

    /** Sleeps between two looks, or gives up. */
    void pause() throws SQLException {
        if (deadline.hasPassed()) {
            throw holdsRows
                    ? Errors.deadlock("The table " + tables + " is being changed, and the change may be waiting for"
                            + " this transaction. Run the transaction again.")
                    : SchemaError.LOCK_TIMEOUT.on(layout.dialect(), tables);
        }
        if (!layout.nodes().ticker().sleep(POLL)) {
            throw interrupted();
        }
    }

    static SQLException interrupted() {
        return new SQLException("Interrupted while waiting for the catalog.", "HY008");
    }
}
