package io.shardjdbc.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.node.Ticker;
import io.shardjdbc.internal.rows.StoredRows;
import io.shardjdbc.spi.ResultStore;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rows in the result store. An entry is a format byte, a deadline in milliseconds since 1970, the length and text of
 * the version under which the rows were read, and the rows. Whatever cannot be read is a miss.
 */
final class Entries {
    private static final Logger LOG = LoggerFactory.getLogger(Entries.class);
    private static final byte FORMAT = 1;
    private static final int DEADLINE_AT = 1;
    private static final int VERSION_AT = DEADLINE_AT + Long.BYTES;

    private final ResultStore store;
    private final Outage outage;

    Entries(ResultStore store, Ticker ticker) {
        this.store = store;
        this.outage = new Outage("The store of cached results", ticker);
    }

    @Nullable
    StoredRows find(String table, String key, String version) {
        byte[] stamp = stamp(version);
        Optional<StoredRows> found = outage.attempt(() -> Optional.ofNullable(
                        store.find(table, key, candidate -> isCurrent(candidate, stamp)))
                .flatMap(entry -> rowsOf(entry, stamp)));
        return found == null ? null : found.orElse(null);
    }

    /** @param rows as {@link StoredRows#toBytes} gives them */
    void put(String table, String key, String version, byte[] rows, Duration timeToLive) {
        byte[] stamp = stamp(version);
        byte[] entry = ByteBuffer.allocate(VERSION_AT + stamp.length + rows.length)
                .put(FORMAT)
                .putLong(System.currentTimeMillis() + timeToLive.toMillis())
                .put(stamp)
                .put(rows)
                .array();
        outage.attempt(() -> {
            store.put(table, key, entry, timeToLive);
            return entry;
        });
    }

    private static Optional<StoredRows> rowsOf(byte[] entry, byte[] stamp) {
        try {
            return Optional.of(
                    StoredRows.fromBytes(Arrays.copyOfRange(entry, VERSION_AT + stamp.length, entry.length)));
        } catch (SQLException e) {
            LOG.debug("Ignoring a cached result", e);
            return Optional.empty();
        }
    }

    private static byte[] stamp(String version) {
        byte[] text = version.getBytes(UTF_8);
        return ByteBuffer.allocate(Integer.BYTES + text.length)
                .putInt(text.length)
                .put(text)
                .array();
    }

    private static boolean isCurrent(byte[] entry, byte[] stamp) {
        int end = VERSION_AT + stamp.length;
        return entry.length >= end
                && entry[0] == FORMAT
                && ByteBuffer.wrap(entry).getLong(DEADLINE_AT) > System.currentTimeMillis()
                && Arrays.equals(entry, VERSION_AT, end, stamp, 0, stamp.length);
    }
}
