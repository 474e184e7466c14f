package io.shardjdbc.spi;

import java.io.IOException;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Holds the results of reads. An entry may vanish, or an older one return, at any time. */
public interface ResultStore {
    /** Returns an entry that {@code current} accepts, or null. A store with several tiers asks for each in turn. */
    byte @Nullable [] find(String table, String key, Predicate<byte[]> current) throws IOException;

    /** Replaces the entry. The key is a digest of at most 64 ASCII letters and digits. */
    void put(String table, String key, byte[] entry, Duration timeToLive) throws IOException;
}
