package io.shardjdbc.it.transaction;

import io.shardjdbc.testkit.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/** Threads for tests: to race, and to let tests that mostly wait do so side by side. */
public final class Concurrently {
    interface Task<T> {
        void run(T argument) throws Exception;
    }

    private Concurrently() {}

    public static <T> Future<T> start(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = new Thread(() -> {
            try {
                result.complete(work.call());
            } catch (Exception | AssertionError e) {
                result.completeExceptionally(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return result;
    }

    public static <T> T get(Future<T> result) throws InterruptedException, ExecutionException, TimeoutException {
        return result.get(Await.PATIENCE.toSeconds() * 2, TimeUnit.SECONDS);
    }

    /** Waits for all, so that none is left using a fixture, and then reports the first that failed. */
    static <T> void each(List<T> arguments, Task<T> task) throws InterruptedException {
        List<Future<T>> results = new ArrayList<>();
        for (T argument : arguments) {
            results.add(start(() -> {
                task.run(argument);
                return argument;
            }));
        }
        List<AssertionError> failures = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            try {
                get(results.get(i));
            } catch (ExecutionException e) {
                failures.add(new AssertionError(arguments.get(i) + ": " + e.getCause(), e.getCause()));
            } catch (TimeoutException e) {
                failures.add(new AssertionError(arguments.get(i) + " hangs", e));
            }
        }
        if (!failures.isEmpty()) {
            failures.subList(1, failures.size()).forEach(failures.get(0)::addSuppressed);
            throw failures.get(0);
        }
    }

    static void threads(int count, Task<Integer> task) throws InterruptedException {
        each(IntStream.range(0, count).boxed().toList(), task);
    }
}
