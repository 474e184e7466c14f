package io.shardjdbc.internal.failover;

import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Ticker;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Whether a node's commits wait for a replica. The node is asked only now and then, since MySQL adds up the status of all its
 * connections to answer. Thread-safe.
 */
final class Synchrony {
    static final Duration RECHECK = Duration.ofSeconds(1);

    private final Ticker ticker;
    private Deadline askAgain;
    private boolean on;

    Synchrony(Ticker ticker) {
        this.ticker = ticker;
        this.askAgain = ticker.after(Duration.ZERO);
    }

    synchronized boolean isOn(SqlSupplier<Boolean> ask) throws SQLException {
        if (askAgain.hasPassed()) {
            on = ask.get();
            askAgain = ticker.after(RECHECK);
        }
        return on;
    }
}
