package io.shardjdbc.internal.plugin;

import com.github.benmanes.caffeine.cache.Cache;
import io.shardjdbc.spi.ResultStore;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps the results that this process uses most. It needs no invalidation, since the caller judges every entry. */
record LocalResults(ResultStore shared, Cache<String, byte[]> local) implements ResultStore {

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
