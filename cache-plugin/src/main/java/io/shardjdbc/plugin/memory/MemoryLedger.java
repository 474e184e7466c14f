package io.shardjdbc.plugin.memory;

import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A ledger under one lock. */
final class MemoryLedger implements Ledger {
    private final Map<String, Page> pages = new HashMap<>();

    @Override
    public synchronized Standing read(String table, List<String> topics, @Nullable Counter counter) {
        Page page = page(table);
        String version = page.version(topics);
        Instant now = Instant.now();
        List<String> overdue = page.marks.entrySet().stream()
                .filter(mark -> !mark.getValue().due().isAfter(now))
                .map(Map.Entry::getKey)
                .toList();
        return new Standing(version, version == null || counter == null ? null : page.count(counter), overdue);
    }

    @Override
    public synchronized void mark(String table, String writer, Set<String> topics, Duration patience) {
        page(table).marks.put(writer, new Mark(Set.copyOf(topics), Instant.now().plus(patience)));
    }

    @Override
    public synchronized void finish(String table, String writer, @Nullable Map<Counter, Long> deltas) {
        Page page = page(table);
        Mark mark = page.marks.remove(writer);
        if (mark == null || deltas == null) {
            page.changes.merge(EVERYTHING, 1L, Long::sum);
            page.counts.clear();
            return;
        }
        mark.topics().forEach(topic -> page.changes.merge(topic, 1L, Long::sum));
        deltas.forEach((counter, delta) -> {
            Long count = page.count(counter);
            page.set(counter, count == null ? null : count + delta);
        });
    }

    @Override
    public synchronized int clear(String table, Collection<String> writers) {
        List<String> standing =
                writers.stream().filter(page(table).marks::containsKey).toList();
        standing.forEach(writer -> finish(table, writer, null));
        return standing.size();
    }

    @Override
    public synchronized boolean setCount(
            String table, String topic, String version, Counter counter, @Nullable Long count) {
        Page page = page(table);
        boolean unchanged = version.equals(page.version(List.of(topic)));
        if (unchanged) {
            page.set(counter, count);
        }
        return unchanged;
    }

    @Override
    public synchronized CountPage counts(String table, @Nullable String from) {
        Map<Counter, Long> counts = new HashMap<>();
        page(table).counts.values().forEach(count -> counts.put(count.counter(), count.rows()));
        return new CountPage(counts, null);
    }

    private Page page(String table) {
        return pages.computeIfAbsent(table, name -> new Page());
    }

    private record Mark(Set<String> topics, Instant due) {}

    private record Count(Counter counter, long rows) {}

    /** What is known of one table. */
    private static final class Page {
        final Map<String, Mark> marks = new HashMap<>(Map.of("start", new Mark(Set.of(EVERYTHING), Instant.EPOCH)));
        final Map<String, Long> changes = new HashMap<>();
        final Map<String, Count> counts = new HashMap<>();

        @Nullable
        String version(List<String> topics) {
            for (Mark mark : marks.values()) {
                if (mark.topics().contains(EVERYTHING) || !Collections.disjoint(mark.topics(), topics)) {
                    return null;
                }
            }
            StringBuilder version = new StringBuilder().append(changes.getOrDefault(EVERYTHING, 0L));
            topics.forEach(topic -> version.append('.').append(changes.getOrDefault(topic, 0L)));
            return version.toString();
        }

        @Nullable
        Long count(Counter counter) {
            Count count = counts.get(counter.slot());
            return count != null && count.counter().equals(counter) ? count.rows() : null;
        }

        void set(Counter counter, @Nullable Long rows) {
            if (rows == null) {
                counts.remove(counter.slot());
            } else {
                counts.put(counter.slot(), new Count(counter, rows));
            }
        }
    }
}
