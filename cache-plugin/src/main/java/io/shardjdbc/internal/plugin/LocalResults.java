package io.shardjdbc.internal.plugin;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardjdbc.spi.ResultStore;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps the results that this process uses most. It needs no invalidation, since the caller judges every entry. */
final class LocalResults implements ResultStore {
    private static final int ENTRY_OVERHEAD = 200;

    private final ResultStore shared;
    private final Cache<String, byte[]> local;

    LocalResults(ResultStore shared, long maximumBytes) {
        this.shared = shared;
        this.local = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(maximumBytes)
                .<String, byte[]>weigher((key, entry) -> ENTRY_OVERHEAD + entry.length)
                .build();
    }

    @Override
    public byte @Nullable [] find(String table, String key, Predicate<byte[]> current) throws IOException {
        byte[] entry = local.getIfPresent(key);
        if (entry == null || !current.test(entry)) {
            entry = shared.find(table, key, current);
            if (entry != null) {
                local.put(key, entry);
            }
        }
        return entry;
    }

    @Override
    public void put(String table, String key, byte[] entry, Duration timeToLive) throws IOException {
        local.put(key, entry);
        shared.put(table, key, entry, timeToLive);
    }
}
