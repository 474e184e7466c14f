package io.shardjdbc.internal.server.protocol;

import io.netty.channel.ChannelFuture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Carries bytes to one client at that client's pace. The caller waits while the socket is full, so memory stays flat. But
 * the caller holds the nodes' connections, so once it has waited long for one reply, the rest goes to a file, and is
 * sent after those have been given back. One thread at a time.
 */
public final class Outbox implements AutoCloseable {
    static final int CHUNK = 1 << 16;

    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(60);

    private final ClientSocket socket;
    private final Allowance.Portion disk;
    private @Nullable ChannelFuture unsent;
    private long waitedNanos;
    private @Nullable FileChannel overflow;

    /** When the portion of disk can grow no more, callers wait after all. */
    public Outbox(ClientSocket socket, Allowance.Portion disk) {
        this.socket = socket;
        this.disk = disk;
    }

    /** Takes at most {@link #CHUNK} bytes. */
    void add(ByteBuffer chunk) throws IOException {
        if (!socket.isActive()) {
            throw new ClosedChannelException();
        }
        if (overflow == null && isReadyWithin(PATIENCE.toNanos() - waitedNanos)) {
            unsent = socket.send(chunk);
        } else if (disk.resize(disk.size() + chunk.remaining())) {
            store(chunk);
        } else {
            drain();
            unsent = socket.send(chunk);
        }
    }

    private void store(ByteBuffer chunk) throws IOException {
        if (overflow == null) {
            overflow = FileChannel.open(
                    Files.createTempFile("shard-reply", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        while (chunk.hasRemaining()) {
            overflow.write(chunk);
        }
    }

    /** Returns when the socket has taken everything. */
    void drain() throws IOException {
        awaitReady();
        FileChannel file = overflow;
        if (file != null) {
            file.position(0);
            for (ByteBuffer chunk = ByteBuffer.allocate(CHUNK); file.read(chunk) > 0; chunk.clear()) {
                unsent = socket.send(chunk.flip());
                awaitReady();
            }
        }
        close();
        waitedNanos = 0;
    }

    private void awaitReady() throws IOException {
        if (!isReadyWithin(WRITE_TIMEOUT.toNanos())) {
            throw new IOException("The client has read nothing for " + WRITE_TIMEOUT.toSeconds() + " s");
        }
    }

    private boolean isReadyWithin(long nanos) throws IOException {
        ChannelFuture pending = unsent;
        if (pending == null) {
            return true;
        }
        long start = System.nanoTime();
        boolean done = pending.awaitUninterruptibly(Math.max(nanos, 0), TimeUnit.NANOSECONDS);
        waitedNanos += System.nanoTime() - start;
        if (done && !pending.isSuccess()) {
            throw new IOException(pending.cause());
        }
        unsent = done ? null : pending;
        return done;
    }

    /** Drops what is on disk. */
    @Override
    public void close() throws IOException {
        FileChannel file = overflow;
        overflow = null;
        disk.release();
        if (file != null) {
            file.close();
        }
    }
}
