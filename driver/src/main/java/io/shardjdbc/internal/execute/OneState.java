package io.shardjdbc.internal.execute;

import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;

/** Has all the queries of a statement see one state of the cluster, so that none sees part of a transaction. */
public final class OneState {
    private OneState() {}

    /** The work takes no locks, and may be run several times. It reads through {@link NodeChoice}. */
    public static <T> T read(StatementRun run, SqlSupplier<T> work) throws SQLException {
        return read(run, false, work);
    }

    /** As {@link #read(StatementRun, SqlSupplier)}, for work that {@code locks} some of what it reads. */
    public static <T> T read(StatementRun run, boolean locks, SqlSupplier<T> work) throws SQLException {
        // The transaction's time must not be that of a snapshot which ends with the statement.
        TransactionClock.beforeThreads(run);
        return run.session.snapshots.inOneState(Footprints.of(run), locks, work);
    }
}
