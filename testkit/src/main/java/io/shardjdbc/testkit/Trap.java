package io.shardjdbc.testkit;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Stops one connection of a {@link TcpProxy} at a chosen statement, once. The connection waits until {@link #cut()} or
 * {@link #pass()} is called, and either may be called beforehand: {@code proxy.trapReply("XA PREPARE").cut()}.
 *
 * <p>A statement that the server has prepared no longer travels as text; {@code ?prepareThreshold=0} stops PostgreSQL's
 * driver from preparing, which it also does for COMMIT.
 */
public final class Trap {
    private final String text;
    private final boolean stopsReply;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private final CompletableFuture<Boolean> passes = new CompletableFuture<>();
    private volatile boolean sprung;

    Trap(String text, boolean stopsReply) {
        this.text = text;
        this.stopsReply = stopsReply;
    }

    public boolean hasSprung() {
        return sprung;
    }

    /** Waits until a connection is caught. */
    public Trap await() {
        Await.until("a client sends " + text, this::hasSprung);
        return this;
    }

    /** Breaks the caught connection. */
    public Trap cut() {
        passes.complete(false);
        return this;
    }

    /** Lets the caught connection go on. */
    public Trap pass() {
        passes.complete(true);
        return this;
    }

    boolean claims(String request) {
        // Recovery sets this level at any moment, and must not spring a trap for COMMIT.
        return request.replace("READ COMMITTED", "").contains(text) && claimed.compareAndSet(false, true);
    }

    boolean stopsReply() {
        return stopsReply;
    }

    boolean spring() {
        sprung = true;
        return passes.join();
    }
}
