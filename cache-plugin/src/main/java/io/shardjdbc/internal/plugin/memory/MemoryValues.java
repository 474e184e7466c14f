package io.shardjdbc.internal.plugin.memory;

import io.shardjdbc.spi.ValueKey;
import io.shardjdbc.spi.ValueStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Values in a map, which is as durable as the in-memory databases that refer to them. */
final class MemoryValues implements ValueStore {
    private final Map<ValueKey, byte[]> values = new ConcurrentHashMap<>();
    private final Map<String, Instant> holdsUntil = new HashMap<>();

    @Override
    public @Nullable String risk(boolean acceptUnsynced) {
        return null;
    }

    @Override
    public void put(Map<ValueKey, byte[]> added, boolean replicated) {
        values.putAll(added);
    }

    @Override
    public List<byte @Nullable []> get(List<ValueKey> keys) {
        List<byte @Nullable []> found = new ArrayList<>();
        keys.forEach(key -> found.add(values.get(key)));
        return found;
    }

    @Override
    public void forEachId(String table, Consumer<String> action) {
        values.keySet().stream()
                .filter(key -> key.table().equals(table))
                .map(ValueKey::id)
                .forEach(action);
    }

    @Override
    public void delete(List<ValueKey> keys) {
        keys.forEach(values::remove);
    }

    @Override
    public synchronized boolean hold(String holder, Duration time, boolean renewal) {
        if (renewal && !holders().contains(holder)) {
            return false;
        }
        holdsUntil.put(holder, Instant.now().plus(time));
        return true;
    }

    @Override
    public synchronized void release(Collection<String> holders) {
        holders.forEach(holdsUntil::remove);
    }

    @Override
    public synchronized Set<String> holders() {
        holdsUntil.values().removeIf(Instant.now()::isAfter);
        return Set.copyOf(holdsUntil.keySet());
    }
}
