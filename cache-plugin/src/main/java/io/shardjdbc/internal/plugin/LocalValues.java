package io.shardjdbc.internal.plugin;

import com.github.benmanes.caffeine.cache.Cache;
import io.shardjdbc.spi.ValueKey;
import io.shardjdbc.spi.ValueStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the values that this process reads most. It needs no invalidation, since a key's value never changes. */
record LocalValues(ValueStore shared, Cache<ValueKey, byte[]> local) implements ValueStore {

    @Override
    public List<byte @Nullable []> get(List<ValueKey> keys) throws IOException {
        Map<ValueKey, byte[]> found = new HashMap<>(local.getAllPresent(keys));
        List<ValueKey> missing =
                keys.stream().filter(key -> !found.containsKey(key)).distinct().toList();
        if (!missing.isEmpty()) {
            List<byte @Nullable []> fetched = shared.get(missing);
            for (int i = 0; i < missing.size(); i++) {
                byte[] value = fetched.get(i);
                if (value != null) {
                    found.put(missing.get(i), value);
                    local.put(missing.get(i), value);
                }
            }
        }
        List<byte @Nullable []> values = new ArrayList<>();
        keys.forEach(key -> values.add(found.get(key)));
        return values;
    }

    @Override
    public void delete(List<ValueKey> keys) throws IOException {
        local.invalidateAll(keys);
        shared.delete(keys);
    }

    @Override
    public @Nullable String risk(boolean acceptUnsynced) throws IOException {
        return shared.risk(acceptUnsynced);
    }

    @Override
    public void put(Map<ValueKey, byte[]> values, boolean replicated) throws IOException {
        shared.put(values, replicated);
    }

    @Override
    public void forEachId(String table, Consumer<String> action) throws IOException {
        shared.forEachId(table, action);
    }

    @Override
    public boolean hold(String holder, Duration time, boolean renewal) throws IOException {
        return shared.hold(holder, time, renewal);
    }

    @Override
    public void release(Collection<String> holders) throws IOException {
        shared.release(holders);
    }

    @Override
    public Set<String> holders() throws IOException {
        return shared.holders();
    }
}
