package io.shardjdbc.internal.plugin;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.internal.plugin.memcached.MemcachedResults;
import io.shardjdbc.internal.plugin.memory.MemoryStores;
import io.shardjdbc.internal.plugin.redis.RedisStores;
import io.shardjdbc.spi.CachePlugin;
import io.shardjdbc.spi.Ledger;
import io.shardjdbc.spi.RedisAddress;
import io.shardjdbc.spi.ResultStore;
import io.shardjdbc.spi.Stores;
import io.shardjdbc.spi.ValueStore;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Caffeine in front of Redis, and of memcached where it is configured. */
public final class StandardCachePlugin implements CachePlugin {
    private static final int ENTRY_OVERHEAD = 200;

    /** For results, and again for values. */
    private static final long LOCAL_BYTES =
            Math.min(64L << 20, Runtime.getRuntime().maxMemory() / 16);

    @Override
    public Stores open(String clusterId, RedisAddress redis, List<String> memcached) {
        Stores shared = redis instanceof RedisAddress.InProcess
                ? MemoryStores.of(clusterId)
                : new RedisStores(clusterId, redis);
        MemcachedResults results = memcached.isEmpty() ? null : new MemcachedResults(clusterId, memcached);
        return new Tiers(
                shared,
                results,
                new LocalResults(results == null ? shared.results() : results, local()),
                new LocalValues(shared.values(), local()));
    }

    private static <K> Cache<K, byte[]> local() {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(LOCAL_BYTES)
                .<K, byte[]>weigher((key, bytes) -> ENTRY_OVERHEAD + bytes.length)
                .build();
    }

    private record Tiers(Stores shared, @Nullable MemcachedResults memcached, ResultStore results, ValueStore values)
            implements Stores {
        @Override
        public Ledger ledger() {
            return shared.ledger();
        }

        @Override
        public boolean takeTurn(String job, Duration period) throws IOException {
            return shared.takeTurn(job, period);
        }

        @Override
        public void close() {
            if (memcached != null) {
                memcached.close();
            }
            shared.close();
        }
    }
}
