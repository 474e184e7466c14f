package io.shardjdbc.internal.plugin.memory;

import io.shardjdbc.spi.Ledger;
import io.shardjdbc.spi.ResultStore;
import io.shardjdbc.spi.Stores;
import io.shardjdbc.spi.ValueStore;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A cluster's stores in the heap. Like the in-memory databases that they serve, they outlast any one connection. */
public final class MemoryStores implements Stores {
    private static final Map<String, MemoryStores> BY_CLUSTER = new ConcurrentHashMap<>();

    private final Ledger ledger = new MemoryLedger();
    private final ValueStore values = new MemoryValues();
    private final Map<String, Instant> nextTurns = new HashMap<>();

    private MemoryStores() {}

    public static Stores of(String clusterId) {
        return BY_CLUSTER.computeIfAbsent(clusterId, id -> new MemoryStores());
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    /** Holds nothing: the tier in front of it is already in this heap. */
    @Override
    public ResultStore results() {
        return new ResultStore() {
            @Override
            public byte @Nullable [] find(String table, String key, Predicate<byte[]> current) {
                return null;
            }

            @Override
            public void put(String table, String key, byte[] entry, Duration timeToLive) {}
        };
    }

    @Override
    public ValueStore values() {
        return values;
    }

    @Override
    public synchronized boolean takeTurn(String job, Duration period) {
        Instant now = Instant.now();
        if (nextTurns.getOrDefault(job, now).isAfter(now)) {
            return false;
        }
        nextTurns.put(job, now.plus(period));
        return true;
    }

    @Override
    public void close() {}
}
