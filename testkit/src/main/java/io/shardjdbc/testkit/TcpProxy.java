package io.shardjdbc.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Stands between clients and a server on the loopback address, and cuts, holds or delays what passes. */
public final class TcpProxy implements AutoCloseable {
    private final ServerSocket listener;
    private final Set<Relay> links = ConcurrentHashMap.newKeySet();
    private final Queue<Trap> traps = new ConcurrentLinkedQueue<>();
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong roundTrips = new AtomicLong();
    private volatile CompletableFuture<Boolean> flowing = CompletableFuture.completedFuture(true);
    private volatile int serverPort;
    private volatile boolean down;
    private volatile long delayNanos;

    private TcpProxy(int serverPort) throws IOException {
        this.serverPort = serverPort;
        this.listener = Ports.listen(0);
    }

    public static TcpProxy to(int serverPort) {
        try {
            TcpProxy proxy = new TcpProxy(serverPort);
            inBackground(proxy::acceptAll);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Breaks the connections that are open. New ones work. */
    public void cut() {
        links.forEach(Relay::close);
    }

    /** Breaks the connections that are open, and every new one until {@link #up()}. */
    public void down() {
        down = true;
        cut();
    }

    /** As {@link #down()}, but the connections that a trap holds are told nothing, as when a host vanishes. */
    public void vanish() {
        down = true;
        links.stream().filter(link -> !link.trapped).forEach(Relay::close);
    }

    public void up() {
        down = false;
    }

    /** Leads to another server from now on, as an address that follows a primary does. */
    public void redirect(int otherPort) {
        serverPort = otherPort;
        cut();
    }

    /** Keeps connections open but lets nothing pass until {@link #release()}, as a network that drops packets does. */
    public synchronized void hold() {
        if (flowing.isDone()) {
            flowing = new CompletableFuture<>();
        }
    }

    public synchronized void release() {
        flowing.complete(true);
    }

    /** Adds this much to every round trip. */
    public void delay(Duration delay) {
        delayNanos = delay.toNanos();
    }

    /** How many packets clients have sent: about one per round trip. */
    public long requests() {
        return requests.get();
    }

    /** As {@link #requests()}, but packets with no reply between them count as one, as those of a long statement do. */
    public long roundTrips() {
        return roundTrips.get();
    }

    /** Stops the next request that contains this text, before the server sees it. */
    public Trap trapRequest(String text) {
        return set(new Trap(text, false));
    }

    /** Lets the next request that contains this text reach the server, and stops the reply. */
    public Trap trapReply(String text) {
        return set(new Trap(text, true));
    }

    @Override
    public void close() {
        closeQuietly(listener);
        down();
        release();
        traps.forEach(Trap::cut);
    }

    private Trap set(Trap trap) {
        traps.add(trap);
        return trap;
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                link(listener.accept());
            } catch (IOException closed) {
                return;
            }
        }
    }

    private void link(Socket client) {
        try {
            client.setTcpNoDelay(true);
            Relay link = new Relay(client, Ports.connect(serverPort));
            links.add(link);
            // Checked after joining the set, so that a concurrent down() cannot miss this link.
            if (down) {
                link.close();
                return;
            }
            inBackground(() -> link.pump(link.client, link.server));
            inBackground(() -> link.pump(link.server, link.client));
        } catch (IOException serverIsDown) {
            closeQuietly(client);
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "tcp-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // It is closed either way.
        }
    }

    /** One client's connection. */
    private final class Relay {
        private final Socket client;
        private final Socket server;
        private final AtomicBoolean answered = new AtomicBoolean(true);
        private volatile @Nullable Trap awaitingReply;
        private volatile boolean trapped;

        Relay(Socket client, Socket server) {
            this.client = client;
            this.server = server;
        }

        void pump(Socket from, Socket to) {
            byte[] buffer = new byte[64 * 1024];
            try {
                InputStream in = from.getInputStream();
                for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                    boolean passes = from == client ? requestPasses(buffer, length) : replyPasses();
                    if (!passes || !flowing.join()) {
                        break;
                    }
                    to.getOutputStream().write(buffer, 0, length);
                }
            } catch (IOException ignored) {
                // One side has gone, and the other is told by the close below.
            } finally {
                close();
            }
        }

        private boolean requestPasses(byte[] request, int length) {
            requests.incrementAndGet();
            if (answered.getAndSet(false)) {
                roundTrips.incrementAndGet();
            }
            if (delayNanos > 0) {
                LockSupport.parkNanos(delayNanos);
            }
            for (Trap trap : traps) {
                if (trap.claims(new String(request, 0, length, ISO_8859_1))) {
                    trapped = true;
                    if (!trap.stopsReply()) {
                        return trap.spring();
                    }
                    awaitingReply = trap;
                    break;
                }
            }
            return true;
        }

        private boolean replyPasses() {
            answered.set(true);
            Trap trap = awaitingReply;
            if (trap == null) {
                return true;
            }
            awaitingReply = null;
            return trap.spring();
        }

        void close() {
            closeQuietly(client);
            closeQuietly(server);
            links.remove(this);
        }
    }
}
