package io.shardjdbc.internal.node;

import io.shardjdbc.internal.dialect.driver.DriverSockets;
import io.shardjdbc.internal.error.SqlAction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cluster's threads: daemons that start when they are first given work, and the clock that they wait by. */
final class Threads {
    private static final Duration ABORT = Duration.ofMillis(100);
    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);
    private static final Duration STOPPING = Duration.ofSeconds(2);

    final Ticker ticker;

    private final AtomicInteger count = new AtomicInteger();
    final ScheduledExecutorService timer = scheduler("timer");

    /** Apart from the timer, because HikariCP talks to servers on it. */
    final ScheduledExecutorService housekeeper = scheduler("housekeeper");

    final ExecutorService workers = Executors.newCachedThreadPool(factory("worker"));

    Threads(Ticker ticker) {
        this.ticker = ticker;
    }

    ThreadFactory factory(String role) {
        return work -> {
            Thread thread = new Thread(null, work, "shard-" + role + "-" + count.incrementAndGet(), 0, false);
            thread.setDaemon(true);
            return thread;
        };
    }

    private ScheduledExecutorService scheduler(String role) {
        ScheduledThreadPoolExecutor scheduler = new ScheduledThreadPoolExecutor(1, factory(role));
        scheduler.setRemoveOnCancelPolicy(true);
        return scheduler;
    }

    /** Runs work on a worker. The answer is whether it went well. */
    CompletableFuture<Boolean> run(SqlAction work) {
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        try {
            workers.execute(() -> {
                try {
                    work.run();
                    outcome.complete(true);
                } catch (SQLException e) {
                    LOG.debug("Work in the background failed", e);
                } finally {
                    outcome.complete(false);
                }
            });
        } catch (RejectedExecutionException closed) {
            outcome.complete(false);
        }
        return outcome;
    }

    /** Breaks a connection under the thread that waits on it, and returns at once, since its server may be silent. */
    void sever(Link link) {
        var unused = run(() -> abort(link));
    }

    /** As {@link #sever}, but returns once it is broken. Its driver may go on trying to reach the server. */
    void abort(Link link) throws SQLException {
        Future<?> abort = run(() -> link.connection().abort(Runnable::run));
        if (!ticker.after(ABORT).awaitQuietly(abort)) {
            DriverSockets.close(link.connection());
        }
    }

    /** Stops background work, so that the pools can close under nobody. */
    void interrupt() {
        timer.shutdownNow();
        workers.shutdownNow();
    }

    void close() {
        housekeeper.shutdownNow();
        for (ExecutorService each : List.of(timer, workers, housekeeper)) {
            ticker.after(STOPPING).await(each::awaitTermination);
        }
    }
}
