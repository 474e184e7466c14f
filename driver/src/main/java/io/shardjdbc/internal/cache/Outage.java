package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.node.Ticker;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets reads do without a store that is down, rather than have each wait for its timeout. Thread-safe. */
final class Outage {
    private static final Logger LOG = LoggerFactory.getLogger(Outage.class);
    private static final long SHORTEST_PAUSE = Duration.ofMillis(500).toNanos();

    interface StoreCall<T extends @Nullable Object> {
        T run() throws IOException;
    }

    private final String store;
    private final Ticker ticker;
    private volatile boolean down;
    private volatile long retryAt;

    Outage(String store, Ticker ticker) {
        this.store = store;
        this.ticker = ticker;
    }

    /** Gives null if the call fails, or if one has failed lately. */
    <T extends @Nullable Object> @Nullable T attempt(StoreCall<T> call) {
        long start = ticker.nanos();
        if (down) {
            if (start - retryAt < 0) {
                return null;
            }
            retryAt = start + SHORTEST_PAUSE;
        }
        try {
            T answer = call.run();
            if (down) {
                down = false;
                LOG.info("{} answers again", store);
            }
            return answer;
        } catch (IOException e) {
            // The longer a failure takes, the rarer it must be.
            long now = ticker.nanos();
            retryAt = now + SHORTEST_PAUSE + 4 * (now - start);
            if (!down) {
                down = true;
                LOG.warn("{} failed, so reads go to the database: {}", store, e.getMessage());
            }
            return null;
        }
    }
}
