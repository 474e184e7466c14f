package io.shardjdbc.internal.server;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardjdbc.internal.server.protocol.ClientSocket;
import io.shardjdbc.internal.server.protocol.Packet;
import io.shardjdbc.internal.server.protocol.PacketDecoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lets the worker of a busy client read its commands itself, which saves waking the event loop for each.
 *
 * <p>One thread reads the socket at a time. The loan begins between packets, and the worker keeps only whole ones:
 * anything else goes to the pipeline before the event loop reads again. The loan also ends when the client pauses, so
 * that it holds no thread, and when a command takes long, so that the event loop sees the client vanish or send a file.
 */
final class SocketLoan {
    private static final int LONGEST_PACKET = 1 << 13;
    private static final long PAUSE_MILLIS = 10;
    private static final long WATCH_MILLIS = 50;
    private static final long SPIN_NANOS = 50_000;
    private static final int MOST_SPINNING = Runtime.getRuntime().availableProcessors() / 2;

    private final ClientConnection client;
    private final ClientSocket socket;
    private final SocketChannel channel;
    private final ByteBuffer buffer;
    private long reads;
    private boolean ended;
    private boolean wasPrompt;

    private SocketLoan(ClientConnection client) {
        this.client = client;
        this.socket = client.socket;
        this.buffer = ByteBuffer.allocate(Math.min(LONGEST_PACKET, client.server.options.maxPacket()));
        this.channel = socket.lend();
    }

    /** For the event loop, between the packets of a connection without TLS. */
    static void begin(ClientConnection client) {
        SocketLoan loan = new SocketLoan(client);
        loan.watch(-1);
        client.inbox.add(loan::serve, null);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task does nothing once the loan has ended.
    private synchronized void watch(long seen) {
        long now = reads;
        if (now == seen) {
            end(null);
        } else if (!ended) {
            socket.eventLoop().schedule(() -> watch(now), WATCH_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void serve() throws IOException {
        client.server.loans.incrementAndGet();
        try (Selector selector = Selector.open()) {
            channel.register(selector, SelectionKey.OP_READ);
            while (client.inbox.isEmpty() && awaitCommand(selector)) {
                Packet packet = read();
                if (packet == null) {
                    return;
                }
                client.receive(packet);
            }
        } finally {
            client.server.loans.decrementAndGet();
            end(null);
        }
    }

    /** To be woken takes about as long as a near client does to answer, so while cores are spare that is awaited awake. */
    private boolean awaitCommand(Selector selector) throws IOException {
        long start = System.nanoTime();
        boolean spins = wasPrompt && client.server.loans.get() <= MOST_SPINNING;
        boolean hasCome = false;
        while (spins && !hasCome && System.nanoTime() - start < SPIN_NANOS) {
            hasCome = selector.selectNow(key -> {}) > 0;
        }
        hasCome = hasCome || selector.select(key -> {}, PAUSE_MILLIS) > 0;
        wasPrompt = System.nanoTime() - start < SPIN_NANOS;
        return hasCome;
    }

    /** Null if the loan has ended. */
    private synchronized @Nullable Packet read() throws IOException {
        if (ended || channel.read(buffer.clear()) <= 0) {
            return null;
        }
        reads++;
        ByteBuf bytes = Unpooled.wrappedBuffer(buffer.array(), 0, buffer.position());
        Packet packet = PacketDecoder.single(bytes);
        if (packet == null) {
            end(Unpooled.copiedBuffer(bytes));
        }
        return packet;
    }

    private synchronized void end(@Nullable ByteBuf unread) {
        if (!ended) {
            ended = true;
            socket.eventLoop().execute(() -> {
                if (unread != null) {
                    socket.pipeline().fireChannelRead(unread);
                }
                socket.takeBack();
            });
        }
    }
}
