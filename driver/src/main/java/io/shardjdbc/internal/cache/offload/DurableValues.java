package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.config.RedisConfig;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.spi.ValueKey;
import io.shardjdbc.spi.ValueStore;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The value store, taking values only while it is fit to keep them. Thread-safe. */
final class DurableValues {
    /** A server can be reconfigured, or replaced by another. */
    private static final Duration RECHECK = Duration.ofSeconds(10);

    final ValueStore store;
    final Holds holds;
    final ValueReferences references;

    private final Catalog catalog;
    private final boolean relaxed;
    private volatile @Nullable Deadline fitUntil;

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
        Deadline known = fitUntil;
        if (known == null || known.hasPassed()) {
            String risk = store.risk(relaxed);
            if (risk != null) {
                throw Errors.configuration("Offloaded values would not be safe in this Redis: " + risk + ".");
            }
            fitUntil = catalog.layout().nodes().ticker().after(RECHECK);
        }
    }

    void put(Map<ValueKey, byte[]> values) throws SQLException, IOException {
        try {
            requireFit();
            store.put(values, !relaxed);
        } catch (IOException e) {
            fitUntil = null;
            throw e;
        }
    }
}
