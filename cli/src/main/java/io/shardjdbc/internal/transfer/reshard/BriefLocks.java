package io.shardjdbc.internal.transfer.reshard;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.commit.RecoveryReport;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.dialect.bulk.BriefLockDialect;
import io.shardjdbc.internal.error.Each;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlFunction;
import io.shardjdbc.internal.error.SqlSupplier;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.NodeAccess;
import io.shardjdbc.internal.node.SqlConsumer;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Access for DDL on tables that applications are using. Their statements queue behind one that waits for its lock, so it
 * soon gives up, and tries again when whatever was in the way may have gone.
 */
final class BriefLocks implements NodeAccess {
    private static final Duration USUAL = Duration.ofMinutes(1);
    private static final Duration WATCH = Duration.ofMillis(20);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(8);
    private static final int QUIET_ATTEMPTS = 3;

    private final BulkConnections bulk;
    private final Transactions transactions;
    private final Catalog catalog;
    private final List<String> tables;
    private final TransferListener listener;
    private final Duration patience;
    final BriefLockDialect dialect;

    /** @param maxWait the longest that an application's statement may be held up */
    BriefLocks(
            BulkConnections bulk,
            Catalog catalog,
            Transactions transactions,
            List<String> tables,
            Duration maxWait,
            TransferListener listener) {
        this.bulk = bulk;
        this.catalog = catalog;
        this.transactions = transactions;
        this.tables = tables;
        this.listener = listener;
        this.patience = maxWait.dividedBy(4);
        this.dialect = new BriefLockDialect(bulk.dialect());
    }

    @Override
    public <T extends @Nullable Object> T on(Node node, SqlFunction<Connection, T> work) throws SQLException {
        return bulk.on(node, work);
    }

    @Override
    public <T extends @Nullable Object> T writing(Node node, SqlFunction<Connection, T> work) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                return once(node, work);
            } catch (SQLException e) {
                if (!dialect.gaveUp(e)) {
                    throw e;
                }
            }
            clearTheWay(attempt);
        }
    }

    @Override
    public boolean inTransaction() {
        return false;
    }

    /** False if the work gave up waiting. */
    boolean attempt(Node node, SqlConsumer<Connection> work) throws SQLException {
        try {
            return once(node, connection -> {
                work.accept(connection);
                return true;
            });
        } catch (SQLException e) {
            if (!dialect.gaveUp(e)) {
                throw e;
            }
            return false;
        }
    }

    private <T extends @Nullable Object> T once(Node node, SqlFunction<Connection, T> work) throws SQLException {
        Connection connection = bulk.connection(node);
        long id = dialect.idToWatch(connection);
        dialect.limitWaits(connection, patience);
        CountDownLatch ended = new CountDownLatch(id == 0 ? 0 : 1);
        CompletableFuture<?> watch = CompletableFuture.runAsync(
                () -> watch(node, id, ended), bulk.nodes().workers());
        try {
            return work.apply(connection);
        } finally {
            ended.countDown();
            // A late cancel would hit the next statement.
            watch.join();
            if (!connection.isClosed()) {
                dialect.reset(connection, USUAL);
            }
        }
    }

    private void watch(Node node, long id, CountDownLatch ended) {
        for (Duration wait = patience; !bulk.nodes().ticker().after(wait).await(ended::await); wait = WATCH) {
            try {
                node.withControl(other -> {
                    dialect.cancelIfWaiting(other, id);
                    return true;
                });
            } catch (SQLException e) {
                // The server's own limit ends the wait a little later.
                return;
            }
        }
    }

    /**
     * After a failed attempt, and holding up nobody: waits for the statements that are at work, ends the connections of frozen
     * processes, finishes the commits of dead ones, and lets applications work in peace for a while.
     */
    void clearTheWay(int attempt) throws SQLException {
        if (attempt == QUIET_ATTEMPTS) {
            listener.note("Waiting for a moment without long statements or open transactions on "
                    + String.join(", ", tables) + ". If there is none, raise --max-wait.");
        }
        catalog.publish(tables);
        transactions.recover();
        Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(attempt - 1, 10));
        pause(pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE);
    }

    /** Runs work during which a command that is frozen or cut off loses its connections, and with them its fence. */
    <T> T whileAlive(Duration silence, SqlSupplier<T> work) throws SQLException {
        for (Node node : bulk.nodes().all()) {
            dialect.endWhenIdle(bulk.connection(node), silence);
        }
        T result = work.get();
        for (Node node : bulk.nodes().all()) {
            dialect.endWhenIdle(bulk.connection(node), Duration.ZERO);
        }
        return result;
    }

    void interruptUpkeep(List<Shard> shards) throws SQLException {
        for (Node node : bulk.nodes().all()) {
            for (String sql : dialect.interruptUpkeep(namesOn(node, shards))) {
                bulk.execute(node, sql);
            }
        }
    }

    /** Returns once the transactions that are prepared by now have ended. On MariaDB, DDL may not have waited for them. */
    void awaitPrepared() throws SQLException {
        List<RecoveryReport.InDoubt> left = new ArrayList<>(inDoubt());
        for (int attempt = 1; !left.isEmpty(); attempt++) {
            if (attempt > 1) {
                clearTheWay(attempt - 1);
            }
            left.retainAll(inDoubt());
        }
    }

    private List<RecoveryReport.InDoubt> inDoubt() throws SQLException {
        RecoveryReport report = Transactions.inDoubt(bulk.nodes(), bulk.layout().config(), catalog.clusterId());
        if (!report.problems().isEmpty()) {
            throw Errors.refused("Cannot tell which commits are under way. "
                    + report.problems().get(0));
        }
        return report.inDoubt();
    }

    void pause(Duration time) throws SQLException {
        if (!bulk.nodes().ticker().sleep(time)) {
            throw new SQLException("The reshard was interrupted.", "HY008");
        }
    }

    static List<String> namesOn(Node node, List<Shard> shards) throws SQLException {
        return Each.map(Each.filter(shards, shard -> shard.node() == node), Shard::qualifiedName);
    }
}
