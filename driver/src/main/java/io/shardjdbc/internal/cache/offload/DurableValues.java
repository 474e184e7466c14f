package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.config.RedisConfig;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.spi.ValueKey;
import io.shardjdbc.spi.ValueStore;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;

/** The value store, taking values only while it is fit to keep them. Thread-safe. */
final class DurableValues {
    /** A server can be reconfigured, or replaced by another. */
    private static final long RECHECK_NANOS = Duration.ofSeconds(10).toNanos();

    final ValueStore store;
    final Holds holds;
    final ValueReferences references;

    private final Catalog catalog;
    private final boolean relaxed;
    private volatile long recheckAt = System.nanoTime();

    DurableValues(ValueStore store, Catalog catalog) {
        RedisConfig redis = Objects.requireNonNull(catalog.layout().config().redis());
        this.store = store;
        this.holds = new Holds(store, catalog.layout().nodes());
        this.references = new ValueReferences(catalog.clusterId());
        this.catalog = catalog;
        this.relaxed = redis.relaxedDurability();
    }

    ValueKey key(String table, String id) {
        return new ValueKey(catalog.layout().key(table), id);
    }

    void requireFit() throws SQLException, IOException {
        if (System.nanoTime() - recheckAt >= 0) {
            String risk = store.risk(relaxed);
            if (risk != null) {
                throw Errors.configuration("Offloaded values would not be safe in this Redis: " + risk + ".");
            }
            recheckAt = System.nanoTime() + RECHECK_NANOS;
        }
    }

    void put(Map<ValueKey, byte[]> values) throws SQLException, IOException {
        try {
            requireFit();
            store.put(values, !relaxed);
        } catch (IOException e) {
            recheckAt = System.nanoTime();
            throw e;
        }
    }
}
