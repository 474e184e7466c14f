package io.shardjdbc.internal.route;

import io.shardjdbc.internal.error.SqlState;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.execute.Outcome;
import io.shardjdbc.internal.execute.StatementRun;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** A query on several nodes, in autocommit and under SERIALIZABLE. Only a transaction has a place in the nodes' order. */
final class SerializableRead {
    private static final int ATTEMPTS = 30;

    private SerializableRead() {}

    static boolean applies(StatementRun run) throws SQLException {
        return !run.session.inTransaction()
                && run.session.getTransactionIsolation() == Connection.TRANSACTION_SERIALIZABLE;
    }

    /** No row is shown before the commit, so one that loses to a rival is simply run again. */
    static Outcome run(StatementRun run, SqlSupplier<Outcome> read) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                return run.session.atomically(() -> read.get().stored());
            } catch (SQLException e) {
                if (!SqlState.isIn(e, "40") || attempt == ATTEMPTS) {
                    throw e;
                }
                run.session.checkCancelled();
                run.cluster
                        .nodes()
                        .ticker()
                        .sleep(Duration.ofMillis(ThreadLocalRandom.current().nextInt(5 * attempt)));
            }
        }
    }
}
