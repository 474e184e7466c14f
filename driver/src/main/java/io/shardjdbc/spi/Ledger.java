package io.shardjdbc.spi;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells every process whether what it knows of a table still holds. Each call is atomic.
 *
 * <p>A <em>topic</em> is a short word for a part of a table. A writer marks its topics before it commits and finishes
 * afterwards, which gives them a version that they never had before. While marked, a topic has no version.
 *
 * <p>A ledger that is new, or may have lost anything, cannot know who is committing. It then forgets all counts, and
 * starts with an overdue mark of its own on every topic.
 */
public interface Ledger {
    /** The topic that covers all others. */
    String EVERYTHING = "*";

    /**
     * How some topics stand.
     *
     * @param version of all the topics together; null while one of them is marked. What comes before its first dot
     *     changes whenever every version does
     * @param count null if there is no version, or the count is not known
     * @param overdue the writers, on any topic, whose marks have outlasted their patience
     */
    record Standing(@Nullable String version, @Nullable Long count, List<String> overdue) {}

    /** Some counts, and where the next ones start; null after the last. */
    record CountPage(Map<Counter, Long> counts, @Nullable String next) {}

    /** How these topics stand, with the count of a counter if one is given. */
    Standing read(String table, List<String> topics, @Nullable Counter counter) throws IOException;

    /** Sets or renews a writer's mark. A mark never expires; after {@code patience} it is reported as overdue. */
    void mark(String table, String writer, Set<String> topics, Duration patience) throws IOException;

    /**
     * Removes a writer's mark, and adds its deltas to the counts that are known. Without deltas, or if the mark is gone,
     * every version changes and every count is forgotten.
     */
    void finish(String table, String writer, @Nullable Map<Counter, Long> deltas) throws IOException;

    /** Finishes without deltas for those of the writers whose marks still stand, and returns how many did. */
    int clear(String table, Collection<String> writers) throws IOException;

    /** Sets a count, provided that the topic still has that version. */
    boolean setCount(String table, String topic, String version, Counter counter, long count) throws IOException;

    /**
     * Starts to add up a counter's deltas for someone who counts its rows as they are at this version.
     *
     * @return a ticket that is good for an hour, or null if the topic no longer has that version
     */
    @Nullable
    String beginCount(String table, String topic, String version, Counter counter) throws IOException;

    /** Sets the count to these rows and the deltas since the ticket was given. False if some are not known. */
    boolean endCount(String table, String ticket, long rows) throws IOException;

    /** Drops these counts, so that they are not known. */
    void forget(String table, Collection<Counter> counters) throws IOException;

    /** Removes all that is kept for a table that nobody uses. */
    default void discard(String table) throws IOException {}

    /** Lists the known counts, marked or not, from the start if {@code from} is null. */
    CountPage counts(String table, @Nullable String from) throws IOException;
}
