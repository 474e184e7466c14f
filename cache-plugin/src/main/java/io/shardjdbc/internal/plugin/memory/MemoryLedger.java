package io.shardjdbc.internal.plugin.memory;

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
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A ledger under one lock. */
final class MemoryLedger implements Ledger {
    private final Map<String, TableLedger> tables = new HashMap<>();

    @Override
    public synchronized Standing read(String table, List<String> topics, @Nullable Counter counter) {
        TableLedger page = page(table);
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
        TableLedger page = page(table);
        Mark mark = page.marks.remove(writer);
        if (mark == null || deltas == null) {
            page.changes.merge(EVERYTHING, 1L, Long::sum);
            page.counts.clear();
            page.recounts.clear();
            return;
        }
        mark.topics().forEach(topic -> page.changes.merge(topic, 1L, Long::sum));
        deltas.forEach(page::add);
    }

    @Override
    public synchronized int clear(String table, Collection<String> writers) {
        List<String> standing =
                writers.stream().filter(page(table).marks::containsKey).toList();
        standing.forEach(writer -> finish(table, writer, null));
        return standing.size();
    }

    @Override
    public synchronized boolean setCount(String table, String topic, String version, Counter counter, long count) {
        TableLedger page = page(table);
        boolean unchanged = version.equals(page.version(List.of(topic)));
        if (unchanged) {
            page.set(counter, count);
        }
        return unchanged;
    }

    @Override
    public synchronized @Nullable String beginCount(String table, String topic, String version, Counter counter) {
        TableLedger page = page(table);
        if (!version.equals(page.version(List.of(topic)))) {
            return null;
        }
        String ticket = UUID.randomUUID().toString();
        page.recounts.put(ticket, new SlotCount(counter, 0));
        return ticket;
    }

    @Override
    public synchronized boolean endCount(String table, String ticket, long rows) {
        SlotCount since = page(table).recounts.remove(ticket);
        if (since != null) {
            page(table).set(since.counter(), rows + since.rows());
        }
        return since != null;
    }

    @Override
    public synchronized void forget(String table, Collection<Counter> counters) {
        counters.forEach(counter -> page(table).counts.remove(counter.slot()));
    }

    @Override
    public synchronized CountPage counts(String table, @Nullable String from) {
        Map<Counter, Long> counts = new HashMap<>();
        page(table).counts.values().forEach(count -> counts.put(count.counter(), count.rows()));
        return new CountPage(counts, null);
    }

    private TableLedger page(String table) {
        return tables.computeIfAbsent(table, name -> new TableLedger());
    }

    private record Mark(Set<String> topics, Instant due) {}

    private record SlotCount(Counter counter, long rows) {
        /** Null if the delta is for another value in this slot. */
        @Nullable
        SlotCount plus(Counter changed, long delta) {
            if (!changed.slot().equals(counter.slot())) {
                return this;
            }
            return changed.equals(counter) ? new SlotCount(counter, rows + delta) : null;
        }
    }

    /** What is known of one table. */
    private static final class TableLedger {
        final Map<String, Mark> marks = new HashMap<>(Map.of("start", new Mark(Set.of(EVERYTHING), Instant.EPOCH)));
        final Map<String, Long> changes = new HashMap<>();
        final Map<String, SlotCount> counts = new HashMap<>();
        final Map<String, SlotCount> recounts = new HashMap<>();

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
            SlotCount count = counts.get(counter.slot());
            return count != null && count.counter().equals(counter) ? count.rows() : null;
        }

        void set(Counter counter, long rows) {
            counts.put(counter.slot(), new SlotCount(counter, rows));
        }

        void add(Counter counter, long delta) {
            counts.computeIfPresent(counter.slot(), (slot, count) -> count.plus(counter, delta));
            for (String ticket : List.copyOf(recounts.keySet())) {
                recounts.computeIfPresent(ticket, (same, since) -> since.plus(counter, delta));
            }
        }
    }
}
