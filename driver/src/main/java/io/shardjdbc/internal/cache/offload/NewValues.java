package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Column;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.commit.CommitObserver;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.spi.ValueKey;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The values that one transaction has offloaded. They go to Redis together just before it commits, or earlier if they
 * grow large. Nothing is undone on a rollback: a value that no row refers to is garbage.
 */
final class NewValues implements CommitObserver {
    private static final long MOST_BYTES = 2 << 20;
    private static final int ENTRY_OVERHEAD = 200;

    private final DurableValues durable;
    private final Catalog catalog;
    private final Set<OffloadedColumn> targets = new HashSet<>();
    private final Map<ValueKey, byte[]> unsent = new HashMap<>();
    private long bytes;
    private Holds.@Nullable Hold hold;

    NewValues(DurableValues durable, Catalog catalog) {
        this.durable = durable;
        this.catalog = catalog;
    }

    void add(Table table, Column column, String id, byte[] content) throws SQLException {
        targets.add(OffloadedColumn.inTable(table, column));
        unsent.put(durable.key(table.name(), id), content);
        bytes += ENTRY_OVERHEAD + content.length;
        if (bytes > MOST_BYTES) {
            // No node may have seen this transaction yet, so a collector could take these values for garbage.
            if (hold == null) {
                hold = durable.holds.take();
            }
            send();
        }
    }

    byte @Nullable [] find(ValueKey key) {
        return unsent.get(key);
    }

    @Override
    public void beforeCommit() throws SQLException {
        // A move back waits for the writers that the nodes know of. We may have reached them only after that.
        for (OffloadedColumn target : targets) {
            if (Direction.of(catalog, target.table(), target.column()) == Direction.BACK) {
                throw Errors.deadlock(
                        "The values of %s.%s were moved back from Redis during this transaction. Retry it."
                                .formatted(
                                        target.table().name(), target.column().name()));
            }
        }
        send();
    }

    @Override
    public void ended(Ending ending) {
        if (hold != null) {
            hold.close();
        }
    }

    private void send() throws SQLException {
        try {
            if (hold != null && !hold.publish()) {
                throw new IOException("this process was out of touch for so long that some may have been collected");
            }
            if (!unsent.isEmpty()) {
                durable.put(unsent);
            }
        } catch (IOException e) {
            throw StoreFailure.of("Cannot store offloaded values in Redis", e);
        }
        unsent.clear();
        bytes = 0;
    }
}
