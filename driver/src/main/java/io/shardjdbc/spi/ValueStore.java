package io.shardjdbc.spi;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds offloaded values. The value under a key never changes, and callers change no array that passes here. */
public interface ValueStore {
    /** Says why values would not be safe here, and the remedy; null if they are. Unsynced writes may be accepted. */
    @Nullable
    String risk(boolean acceptUnsynced) throws IOException;

    /** Returns once the values are as safe as the server makes them; if {@code replicated}, on its replicas too. */
    void put(Map<ValueKey, byte[]> values, boolean replicated) throws IOException;

    /** Returns the values in the order of the keys, with null for a missing one. */
    List<byte @Nullable []> get(List<ValueKey> keys) throws IOException;

    /** Lists, at least once, every id of the table that exists throughout the call. */
    void forEachId(String table, Consumer<String> action) throws IOException;

    /** Removes the values, passing over those that are missing. */
    void delete(List<ValueKey> keys) throws IOException;

    /**
     * Tells garbage collectors, for a time, that someone has references which no database knows of.
     *
     * @param renewal whether to do so only if the hold has not lapsed
     * @return whether the hold now stands
     */
    boolean hold(String holder, Duration time, boolean renewal) throws IOException;

    /** Ends the holds of these holders. */
    void release(Collection<String> holders) throws IOException;

    /** Returns those whose holds stand. */
    Set<String> holders() throws IOException;
}
