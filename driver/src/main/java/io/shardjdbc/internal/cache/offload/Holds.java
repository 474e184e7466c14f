package io.shardjdbc.internal.cache.offload;

import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Periodic;
import io.shardjdbc.internal.node.Ticker;
import io.shardjdbc.spi.ValueStore;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps garbage collectors, in every process, away from references that no open transaction accounts for: those in a
 * result that is still being read, and those of values stored before their rows. Most holds end before anyone needs to
 * know, and cost no round trip. Thread-safe.
 *
 * <p>A hold can lapse, so no data depends on one. A writer proves that its hold has stood before it commits, by when its
 * open transaction keeps collectors away. A reader that was passed by misses a value that its row no longer has, and
 * fails; a value under a key never changes, so it cannot get a wrong one.
 */
final class Holds implements AutoCloseable {
    /** A collector waits this long for the holds that were taken before to be made known. */
    static final Duration NOTICE = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(Holds.class);
    private static final Duration LIFE = Duration.ofMinutes(1);

    private final ValueStore store;
    private final Ticker ticker;
    private final Set<Hold> holds = ConcurrentHashMap.newKeySet();
    private final Periodic upkeep;

    Holds(ValueStore store, Nodes nodes) {
        this.store = store;
        this.ticker = nodes.ticker();
        this.upkeep = nodes.every(NOTICE.dividedBy(4), this::keepUp);
    }

    Hold take() {
        Hold hold = new Hold();
        holds.add(hold);
        upkeep.start();
        return hold;
    }

    @Override
    public void close() {
        upkeep.stop();
        holds.forEach(Hold::close);
        keepUp();
    }

    private void keepUp() {
        try {
            for (Hold hold : holds) {
                hold.keepUp();
            }
        } catch (IOException e) {
            LOG.debug("Could not renew the holds on offloaded values", e);
        }
    }

    final class Hold implements AutoCloseable {
        private final Deadline notice = ticker.after(NOTICE);
        private @Nullable String name;
        private boolean late;
        private @Nullable Deadline renewal;
        private boolean lapsed;
        private boolean closed;

        /** Makes the hold known now. Returns whether it has stood without a break since it was first made known. */
        synchronized boolean publish() throws IOException {
            String holder = name == null ? UUID.randomUUID().toString() : name;
            if (!store.hold(holder, LIFE, name != null)) {
                lapsed = true;
                store.hold(holder, LIFE, false);
            }
            late |= name == null && notice.hasPassed();
            name = holder;
            renewal = ticker.after(LIFE.dividedBy(4));
            return !lapsed;
        }

        /** Whether a collector may have passed it by. */
        synchronized boolean mayHaveFailed() {
            try {
                return !publish() || late;
            } catch (IOException e) {
                return true;
            }
        }

        @Override
        public synchronized void close() {
            closed = true;
            if (name == null) {
                holds.remove(this);
            }
        }

        private synchronized void keepUp() throws IOException {
            if (closed) {
                holds.remove(this);
                if (name != null) {
                    store.release(List.of(name));
                }
            } else if (renewal == null || renewal.hasPassed()) {
                publish();
            }
        }
    }
}
