package io.shardjdbc.catalog;

import io.shardjdbc.node.SqlConsumer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for work on other threads, but not for a node that never answers. */
final class Parallel {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private Parallel() {}

    /** Throws the first failure, in the items' order. Work that is still running by the end goes on unwatched. */
    static <T> void each(ExecutorService workers, List<T> items, SqlConsumer<T> work) throws SQLException {
        List<Future<?>> running = new ArrayList<>();
        for (T item : items) {
            running.add(workers.submit(() -> {
                work.accept(item);
                return true;
            }));
        }
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (Future<?> one : running) {
            await(one, deadline - System.nanoTime());
        }
    }

    /** False if the work did not end in time. */
    static boolean await(Future<?> work, long nanos) throws SQLException {
        try {
            work.get(nanos, TimeUnit.NANOSECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        } catch (InterruptedException e) {
            throw interrupted(e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SQLException cause) {
                throw cause;
            }
            throw new IllegalStateException(e.getCause());
        }
    }

    static void sleep(Duration time) throws SQLException {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    private static SQLException interrupted(InterruptedException e) {
        Thread.currentThread().interrupt();
        return new SQLException("Interrupted while waiting for the catalog.", "HY008", e);
    }
}
