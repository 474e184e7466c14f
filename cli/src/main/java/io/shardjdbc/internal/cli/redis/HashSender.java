package io.shardjdbc.internal.cli.redis;

import io.shardjdbc.internal.plugin.redis.HashLoader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Sends commands in order on a thread of its own, so that Redis works while more rows are read. */
final class HashSender implements AutoCloseable {
    static final int BATCH_BYTES = 512 * 1024;

    private static final int BYTES_PER_ARGUMENT = 24;
    private static final int BATCHES_AHEAD = 4;

    private final HashLoader loader;
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Deque<Future<?>> sending = new ArrayDeque<>();
    private List<byte[][]> batch = new ArrayList<>();
    private long bytes;

    /** Connects while the query starts, and so that a result with no rows still tells of a wrong address. */
    HashSender(HashLoader loader) {
        this.loader = loader;
        sending.add(thread.submit(() -> {
            loader.ping();
            return loader;
        }));
    }

    /** Takes a copy of the arguments of one {@code HSET}. */
    void add(List<byte[]> command) throws IOException {
        batch.add(command.toArray(byte[][]::new));
        for (byte[] argument : command) {
            bytes += BYTES_PER_ARGUMENT + argument.length;
        }
        if (bytes >= BATCH_BYTES) {
            send();
            awaitAllBut(BATCHES_AHEAD);
        }
    }

    /** Returns once Redis has accepted every command. */
    void finish() throws IOException {
        send();
        awaitAllBut(0);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private void send() {
        List<byte[][]> full = batch;
        sending.add(thread.submit(() -> {
            loader.load(full);
            return loader;
        }));
        batch = new ArrayList<>();
        bytes = 0;
    }

    private void awaitAllBut(int count) throws IOException {
        try {
            while (sending.size() > count) {
                sending.remove().get();
            }
        } catch (ExecutionException e) {
            throw new IOException(
                    "Redis failed, and the load is incomplete; running it again is safe. "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted; the load is incomplete.");
        }
    }
}
