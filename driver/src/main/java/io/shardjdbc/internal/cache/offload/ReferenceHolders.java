package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.dialect.offload.OffloadDialect;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Nodes;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Waits for those who may have references that a scan of committed rows does not show. Later comers do not count. */
record ReferenceHolders(Offload offload, Nodes nodes) {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** Over the tenth of a second that MySQL needs between looks, and uneven so that two collectors fall out of step. */
    private static final int LEAST_PAUSE_MILLIS = 120;

    private interface Census {
        /** Null if it cannot be taken just now. */
        @Nullable
        Set<String> take() throws SQLException, IOException;
    }

    /** Waits until the rows for every value now in Redis have committed, or never will. Names who is still there. */
    @Nullable
    String awaitWriters() throws SQLException, IOException {
        if (!outlast(offload.durable().store::holders)) {
            return "a large transaction, or a result, that is still open";
        }
        String open = awaitTransactions();
        return open != null || offload.transactions.awaitCommits(PATIENCE) ? open : "a commit in doubt";
    }

    /** Waits until nobody can see a row as it was before now. Names who still can. */
    @Nullable
    String awaitReaders() throws SQLException, IOException {
        for (Node node : nodes.all()) {
            if (!node.replicas().awaitAll(PATIENCE)) {
                return "a replica of " + node + " that lags, or reports no position";
            }
        }
        String open = awaitTransactions();
        if (open != null) {
            return open;
        }
        sleep(Holds.NOTICE.toMillis());
        return outlast(offload.durable().store::holders) ? null : "a result that is still open";
    }

    private @Nullable String awaitTransactions() throws SQLException, IOException {
        for (Node node : nodes.all()) {
            if (!outlast(() -> transactionsOn(node))) {
                return "a transaction that is still open on " + node;
            }
        }
        return null;
    }

    private @Nullable Set<String> transactionsOn(Node node) throws SQLException {
        OffloadDialect dialect = offload.dialect;
        List<Optional<Set<String>>> servers = new ArrayList<>();
        SqlFunction<Connection, Optional<Set<String>>> census =
                server -> Optional.ofNullable(dialect.openTransactions(server));
        servers.add(node.withHelper(census));
        servers.addAll(node.replicas().onEach(census));
        Set<String> all = new HashSet<>();
        for (int i = 0; i < servers.size(); i++) {
            if (servers.get(i).isEmpty()) {
                return null;
            }
            for (String name : servers.get(i).get()) {
                all.add(i + " " + name);
            }
        }
        return all;
    }

    private boolean outlast(Census census) throws SQLException, IOException {
        Deadline deadline = nodes.ticker().after(PATIENCE);
        Set<String> remaining = null;
        while (true) {
            Set<String> present = census.take();
            if (present != null) {
                remaining = remaining == null ? new HashSet<>(present) : remaining;
                remaining.retainAll(present);
                if (remaining.isEmpty()) {
                    return true;
                }
            }
            if (deadline.hasPassed()) {
                return false;
            }
            sleep(ThreadLocalRandom.current().nextInt(LEAST_PAUSE_MILLIS, 2 * LEAST_PAUSE_MILLIS));
        }
    }

    private void sleep(long millis) throws InterruptedIOException {
        if (!nodes.ticker().sleep(Duration.ofMillis(millis))) {
            throw new InterruptedIOException("interrupted while waiting for open transactions");
        }
    }
}
