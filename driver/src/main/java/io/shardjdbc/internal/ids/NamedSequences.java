package io.shardjdbc.internal.ids;

import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.config.IdSource;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.dialect.ids.CounterTable;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.error.SqlSupplier;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/** The sequences of a MyCat configuration, each going on from where MyCat left it. Thread-safe. */
final class NamedSequences {
    static final String PREFIX = "MYCATSEQ_";
    private static final long MOST_SKIPPED = 1_000_000;

    private final Layout layout;
    private final SqlSupplier<CounterTable> counters;
    private final Map<String, IdBlock> blocks = new ConcurrentHashMap<>();
    private final Set<List<String>> started = ConcurrentHashMap.newKeySet();

    NamedSequences(Layout layout, SqlSupplier<CounterTable> counters) {
        this.layout = layout;
        this.counters = counters;
    }

    boolean areConfigured() {
        return !layout.config().sequences().isEmpty();
    }

    /**
     * @param table the one that the ids are for, or empty
     * @param largestStored the largest id among that table's rows
     */
    long[] draw(String sequence, int count, String table, SqlSupplier<Long> largestStored) throws SQLException {
        String name = sequence.toUpperCase(Locale.ROOT);
        IdSource source = layout.config().sequence(name);
        if (source instanceof IdSource.Unavailable unavailable) {
            throw Errors.configuration("Cannot draw from the sequence " + name + ": " + unavailable.reason() + ".");
        }
        if (source instanceof IdSource.Stored stored) {
            return blocks.computeIfAbsent(name, key -> new IdBlock())
                    .take(count, 0, () -> reserve(stored, name, count));
        }
        long floor = source instanceof IdSource.Clock clock ? clock.floor(System.currentTimeMillis()) : 0;
        List<String> use = List.of(name, table);
        if (!started.contains(use)) {
            long issued = source instanceof IdSource.After after ? after.issued() : 0;
            floor = Math.max(floor, Math.max(issued, largestStored.get()));
        }
        long[] ids = drawAbove(PREFIX + name, count, floor, !started.contains(use));
        started.add(use);
        return ids;
    }

    private long[] drawAbove(String counter, int count, long floor, boolean first) throws SQLException {
        CounterTable table = counters.get();
        long[] ids = layout.defaultNode().withHelper(connection -> {
            if (first || floor > 0) {
                table.start(connection, counter, floor);
            }
            return table.draw(connection, counter, count);
        });
        if (ids.length == 0) {
            throw Errors.configuration(
                    "The counter " + counter + " was removed from shard_ids. Restart the application.");
        }
        return ids;
    }

    /** Moves the sequence up to the id if it is below, and then further. */
    void skip(String sequence, long id, long more) throws SQLException {
        String name = sequence.toUpperCase(Locale.ROOT);
        if (layout.config().sequence(name) instanceof IdSource.Stored stored) {
            long next = reserve(stored, name, 1)[0];
            if (id - next > MOST_SKIPPED) {
                throw Errors.refused(
                        "The sequence %s on %s is at %d, far below the id %d that is in use. Raise it there."
                                .formatted(name, stored.node(), next, id));
            }
            reserve(stored, name, Math.toIntExact(Math.max(id - next, 0) + more));
        } else {
            CounterTable table = counters.get();
            layout.defaultNode().withHelper(connection -> {
                table.start(
                        connection,
                        PREFIX + name,
                        Math.max(id, table.last(connection, PREFIX + name).orElse(0)) + more);
                return true;
            });
        }
    }

    /** Takes blocks as MyCat does, so that one which is still running gets other ids. */
    private long[] reserve(IdSource.Stored source, String name, int count) throws SQLException {
        return layout.nodes().named(source.node()).withHelper(connection -> {
            LongStream.Builder ids = LongStream.builder();
            for (long reserved = 0; reserved < count; ) {
                String answer = String.valueOf(Queries.value(connection, "SELECT mycat_seq_nextval(?)", name));
                if (!answer.matches("\\d+,[1-9]\\d*")) {
                    throw Errors.configuration("MYCAT_SEQUENCE on " + source.node() + " has no sequence " + name + ".");
                }
                String[] block = answer.split(",", 2);
                long first = Long.parseLong(block[0]);
                long size = Long.parseLong(block[1]);
                LongStream.range(first, first + size).forEach(ids);
                reserved += size;
            }
            return ids.build().toArray();
        });
    }
}
