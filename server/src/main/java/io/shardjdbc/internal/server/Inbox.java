package io.shardjdbc.internal.server;

import io.netty.channel.Channel;
import io.shardjdbc.internal.server.protocol.Packet;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What has come for one client and is not yet done. Items are handled in order, on a worker that is taken only while
 * there are any. When they pile up, the socket is no longer read.
 */
final class Inbox {
    private static final int MOST_BYTES = 1 << 20;
    private static final int ITEM_OVERHEAD = 64;

    /** A step of the conversation. */
    interface Task {
        void run() throws IOException;
    }

    private record InboxItem(Task task, @Nullable Packet packet, int weight) {}

    private final Channel socket;
    private final Executor workers;
    private final Consumer<Task> runner;
    private final Deque<InboxItem> items = new ArrayDeque<>(2);
    private long bytes;
    private boolean working;

    /** @param runner runs a task, and deals with whatever it throws */
    Inbox(Channel socket, Executor workers, Consumer<Task> runner) {
        this.socket = socket;
        this.workers = workers;
        this.runner = runner;
    }

    /** @param packet the one that the task answers, if any */
    synchronized void add(Task task, @Nullable Packet packet) {
        InboxItem item = new InboxItem(task, packet, ITEM_OVERHEAD + (packet == null ? 0 : packet.remaining()));
        items.add(item);
        weigh(item.weight);
        if (working) {
            notifyAll();
        } else {
            workers.execute(this::work);
            working = true;
        }
    }

    synchronized boolean isWorking() {
        return working;
    }

    synchronized boolean isEmpty() {
        return items.isEmpty();
    }

    private void weigh(int change) {
        boolean wasFull = bytes > MOST_BYTES;
        bytes += change;
        if (wasFull != (bytes > MOST_BYTES)) {
            socket.config().setAutoRead(wasFull);
        }
    }

    private void work() {
        for (Task task = poll(); task != null; task = poll()) {
            runner.accept(task);
        }
    }

    private synchronized @Nullable Task poll() {
        InboxItem item = items.poll();
        working = item != null;
        if (item == null) {
            return null;
        }
        weigh(-item.weight);
        return item.task;
    }

    /** For a task that needs the client's next packet itself. */
    synchronized Packet take(Duration patience) throws IOException {
        long deadline = System.nanoTime() + patience.toNanos();
        for (long left = patience.toNanos(); left > 0 && socket.isActive(); left = deadline - System.nanoTime()) {
            for (InboxItem item : items) {
                if (item.packet != null) {
                    items.remove(item);
                    weigh(-item.weight);
                    return item.packet;
                }
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            }
        }
        throw new EOFException("The client has stopped sending");
    }
}
