package io.shardjdbc.internal.node;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** Does one step on several nodes at once. It always waits for all, even if interrupted, since a step cannot be left running on a connection. */
public record Parallel(Executor workers) {
    /** Returns the first item's error that there is, or null. */
    public <T> @Nullable SQLException each(List<T> items, SqlConsumer<T> step) {
        if (items.size() <= 1) {
            return items.isEmpty() ? null : attempt(items.get(0), step);
        }
        List<CompletableFuture<@Nullable SQLException>> others = new ArrayList<>();
        for (T item : items.subList(1, items.size())) {
            CompletableFuture<@Nullable SQLException> result = new CompletableFuture<>();
            others.add(result);
            submit(() -> {
                SQLException error = new SQLException("A step on another thread ended abruptly.");
                try {
                    error = attempt(item, step);
                } finally {
                    result.complete(error);
                }
            });
        }
        SQLException first = attempt(items.get(0), step);
        for (CompletableFuture<@Nullable SQLException> other : others) {
            SQLException error = other.join();
            first = first != null ? first : error;
        }
        return first;
    }

    public <T> void all(List<T> items, SqlConsumer<T> step) throws SQLException {
        SQLException error = each(items, step);
        if (error != null) {
            throw error;
        }
    }

    private void submit(Runnable task) {
        try {
            workers.execute(task);
        } catch (RejectedExecutionException closing) {
            task.run();
        }
    }

    private static <T> @Nullable SQLException attempt(T item, SqlConsumer<T> step) {
        try {
            step.accept(item);
            return null;
        } catch (SQLException e) {
            return e;
        } catch (RuntimeException e) {
            return new SQLException(e);
        }
    }
}
