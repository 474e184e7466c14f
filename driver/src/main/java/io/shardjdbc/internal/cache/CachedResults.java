package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.node.Ticker;
import io.shardjdbc.internal.rows.Cursor;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.spi.Ledger.Standing;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** Answers reads from the cache. Thread-safe. */
final class CachedResults {
    private static final Duration CANCEL_CHECK = Duration.ofMillis(50);

    private final Versions versions;
    private final Entries entries;
    private final ResultKeys keys;
    private final Ticker ticker;
    private final Map<EntryName, Flight> flights = new ConcurrentHashMap<>();

    /** The version is part of it, so that a reader never joins a query that began before a commit that it has seen. */
    private record EntryName(String table, String key, String version) {}

    /** One reader's query, which others wait for. */
    private static final class Flight {
        final CountDownLatch landed = new CountDownLatch(1);
        volatile byte @Nullable [] rows;
    }

    CachedResults(Versions versions, Entries entries, ResultKeys keys, Ticker ticker) {
        this.versions = versions;
        this.entries = entries;
        this.keys = keys;
        this.ticker = ticker;
    }

    Cursor read(CachedRead read, Session session, UncachedRead execution) throws SQLException {
        if (!ResultKeys.mayShare(session)) {
            return execution.run(false);
        }
        String key = keys.of(read.sql(), read.parameters(), read.variant(), session);
        String version = key == null ? null : version(read);
        if (key == null || version == null) {
            return execution.run(true);
        }
        EntryName wanted =
                new EntryName(versions.nameOf(read.tables().get(0).table().name()), key, version);
        StoredRows found = entries.find(wanted.table(), key, version);
        if (found != null) {
            return found.cursor();
        }
        Flight own = new Flight();
        Flight other = flights.putIfAbsent(wanted, own);
        if (other != null) {
            byte[] rows = await(other, session);
            return rows != null ? StoredRows.fromBytes(rows).cursor() : execution.run(true);
        }
        try {
            return fetch(wanted, own, timeToLive(read), execution);
        } finally {
            flights.remove(wanted);
            own.landed.countDown();
        }
    }

    private Cursor fetch(EntryName wanted, Flight flight, Duration timeToLive, UncachedRead execution)
            throws SQLException {
        // Another flight may have landed since we looked.
        StoredRows found = entries.find(wanted.table(), wanted.key(), wanted.version());
        if (found != null) {
            flight.rows = found.toBytes();
            return found.cursor();
        }
        Capture capture = Capture.of(execution.run(true));
        byte[] rows = capture.bytes();
        if (rows != null) {
            flight.rows = rows;
            entries.put(wanted.table(), wanted.key(), wanted.version(), rows, timeToLive);
        }
        return capture.cursor();
    }

    private @Nullable String version(CachedRead read) {
        StringJoiner all = new StringJoiner(" ");
        for (TableKeys rows : read.tables()) {
            Standing standing = versions.read(rows.table().name(), Topics.read(rows), null);
            if (standing == null || standing.version() == null) {
                return null;
            }
            all.add(standing.version());
        }
        return all.toString();
    }

    private static Duration timeToLive(CachedRead read) {
        return read.tables().stream()
                .map(rows -> Objects.requireNonNull(rows.table().config().cacheTtl()))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    private byte @Nullable [] await(Flight flight, Session session) throws SQLException {
        while (!ticker.after(CANCEL_CHECK).await(flight.landed::await)
                && !Thread.currentThread().isInterrupted()) {
            session.checkCancelled();
        }
        return flight.rows;
    }
}
