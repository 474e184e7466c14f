package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.testkit.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;

/** Threads that move money between random wallets without a pause, until they are closed. */
final class BackgroundTransfers implements AutoCloseable {
    static final String CREDIT = "UPDATE wallets SET balance = balance + ? WHERE id = ?";

    enum LockOrder {
        BY_ID,
        RANDOM
    }

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> running = new ArrayList<>();
    private final LongAdder commits = new LongAdder();
    private final LongAccumulator longestWait = new LongAccumulator(Math::max, 0);
    private volatile boolean closed;

    BackgroundTransfers(Callable<Connection> connect, int threadCount, int wallets, LockOrder order) {
        for (int thread = 0; thread < threadCount; thread++) {
            Random random = new Random(thread);
            running.add(threads.submit(() -> {
                try (Connection connection = connect.call()) {
                    connection.setAutoCommit(false);
                    while (!closed) {
                        int from = random.nextInt(wallets);
                        int to = (from + random.nextInt(1, wallets)) % wallets;
                        boolean swap = order == LockOrder.BY_ID && from > to;
                        transfer(connection, 1 + (swap ? to : from), 1 + (swap ? from : to));
                    }
                }
                return null;
            }));
        }
    }

    /** Throws any failure but a deadlock or a conflict of snapshots. */
    static void rollBackIfRetryable(Connection connection, SQLException failure) throws SQLException {
        if (!Set.of("40001", "40P01").contains(String.valueOf(failure.getSQLState()))) {
            throw failure;
        }
        connection.rollback();
    }

    /** Commits a second from now until the work has ended. */
    double rateDuring(Callable<?> work) throws Exception {
        long before = commits.sum();
        long started = System.nanoTime();
        work.call();
        return (commits.sum() - before) * 1e9 / (System.nanoTime() - started);
    }

    /** Returns after so many more commits, or when a thread has died. */
    void awaitCommits(int count) {
        long wanted = commits.sum() + count;
        Await.until(
                "transfers commit",
                () -> commits.sum() >= wanted || running.stream().anyMatch(Future::isDone));
    }

    /** The longest that a statement or commit has taken since the last call. */
    Duration takeLongestWait() {
        return Duration.ofNanos(longestWait.getThenReset());
    }

    private void timed(SqlAction step) throws SQLException {
        long began = System.nanoTime();
        try {
            step.run();
        } finally {
            longestWait.accumulate(System.nanoTime() - began);
        }
    }

    private void transfer(Connection connection, long from, long to) throws SQLException {
        try {
            timed(() -> Jdbc.expect(1, Jdbc.update(connection, CREDIT, -1, from)));
            timed(() -> Jdbc.expect(1, Jdbc.update(connection, CREDIT, 1, to)));
            timed(connection::commit);
            commits.increment();
        } catch (SQLException e) {
            rollBackIfRetryable(connection, e);
        }
    }

    /** Throws what a thread has died of. */
    @Override
    public void close() throws ExecutionException, InterruptedException {
        closed = true;
        threads.shutdown();
        for (Future<?> thread : running) {
            thread.get();
        }
    }
}
