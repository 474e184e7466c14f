package io.shardjdbc.internal.cache;

import io.shardjdbc.spi.Ledger;
import io.shardjdbc.spi.Stores;
import io.shardjdbc.spi.ValueKey;
import io.shardjdbc.spi.ValueStore;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Does in the stores what reads, writes and maintenance will, under a table name that nobody uses, and removes it. */
record StoreTrial(Stores stores, String table) {
    private static final Duration MOMENT = Duration.ofMillis(1);
    private static final byte[] CONTENT = {1};

    void resultsAndCounts() throws IOException {
        Ledger ledger = stores.ledger();
        // First, so that nothing is made which could not be removed.
        ledger.discard(table);
        try {
            ledger.clear(table, ledger.read(table, List.of(), null).overdue());
            ledger.mark(table, table, Set.of(table), MOMENT);
            ledger.finish(table, table, Map.of(CountedTable.TOTAL, 1L));
            ledger.read(table, List.of(table), CountedTable.TOTAL);
            ledger.counts(table, null);
        } finally {
            ledger.discard(table);
        }
        stores.results().find(table, "trial", entry -> false);
        stores.results().put(table, "trial", CONTENT, MOMENT);
    }

    void values(boolean replicated) throws IOException {
        ValueStore values = stores.values();
        ValueKey key = new ValueKey(table, "trial");
        values.risk(!replicated);
        values.delete(List.of(key));
        values.release(List.of(table));
        try {
            values.put(Map.of(key, CONTENT), replicated);
            values.get(List.of(key));
            values.forEachId(table, id -> {});
            values.hold(table, Duration.ofMinutes(1), false);
            values.hold(table, Duration.ofMinutes(1), true);
            values.holders();
        } finally {
            values.delete(List.of(key));
            values.release(List.of(table));
        }
    }
}
