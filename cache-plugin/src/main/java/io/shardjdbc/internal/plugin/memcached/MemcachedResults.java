package io.shardjdbc.internal.plugin.memcached;

import io.shardjdbc.spi.ResultStore;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.impl.KetamaMemcachedSessionLocator;
import net.rubyeye.xmemcached.utils.AddrUtil;
import org.jspecify.annotations.Nullable;

/** Results in memcached. It connects on first use. */
public final class MemcachedResults implements ResultStore, AutoCloseable {
    /** Memcached takes a longer time for a date. */
    private static final Duration LONGEST = Duration.ofDays(30);

    private static final int TIMEOUT_MILLIS = 1_000;

    private final String prefix;
    private final List<InetSocketAddress> servers;
    private @Nullable MemcachedClient client;
    private boolean closed;

    public MemcachedResults(String clusterId, List<String> servers) {
        this.prefix = "shard1:" + clusterId + ":";
        this.servers = AddrUtil.getAddresses(String.join(" ", servers));
    }

    @Override
    public byte @Nullable [] find(String table, String key, Predicate<byte[]> current) throws IOException {
        byte[] entry = call(memcached -> memcached.get(prefix + key));
        return entry != null && current.test(entry) ? entry : null;
    }

    @Override
    public void put(String table, String key, byte[] entry, Duration timeToLive) throws IOException {
        int seconds = (int) Math.min(timeToLive.toSeconds() + 1, LONGEST.toSeconds());
        call(memcached -> memcached.set(prefix + key, seconds, entry));
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (client != null) {
                client.shutdown();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private <T extends @Nullable Object> T call(Request<T> request) throws IOException {
        try {
            return request.send(client());
        } catch (MemcachedException | TimeoutException e) {
            throw new IOException("memcached: " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for memcached");
        }
    }

    private synchronized MemcachedClient client() throws IOException {
        if (closed) {
            throw new IOException("the driver was closed");
        }
        if (client == null) {
            XMemcachedClientBuilder builder = new XMemcachedClientBuilder(servers);
            builder.setTranscoder(new PlainBytes());
            builder.setSessionLocator(new KetamaMemcachedSessionLocator());
            builder.setConnectTimeout(TIMEOUT_MILLIS);
            builder.setOpTimeout(TIMEOUT_MILLIS);
            builder.setSelectorPoolSize(1);
            client = buildWithDaemons(builder);
        }
        return client;
    }

    /** The client's threads take after the one that builds it, and would otherwise keep the JVM from ending. */
    private static MemcachedClient buildWithDaemons(XMemcachedClientBuilder builder) throws IOException {
        FutureTask<MemcachedClient> build = new FutureTask<>(builder::build);
        Thread daemon = new Thread(build, "shard-memcached-start");
        daemon.setDaemon(true);
        daemon.start();
        try {
            return build.get();
        } catch (ExecutionException e) {
            throw new IOException("memcached: " + e.getCause(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while connecting to memcached");
        }
    }

    private interface Request<T extends @Nullable Object> {
        T send(MemcachedClient memcached) throws MemcachedException, TimeoutException, InterruptedException;
    }
}
