package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.node.Deadline;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.node.Ticker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/**
 * This process's commits that may show on some nodes and not yet on others. A read of one node compares no sums, and
 * could miss a row that another node has just referred it to. So it lets them arrive first. Thread-safe.
 */
public final class LandingCommits {
    /** A commit that takes longer may be stuck on a node that the reader has no need of. */
    private static final Duration PATIENCE = Duration.ofMillis(500);

    private final Ticker ticker;
    private final Set<Landing> landings = ConcurrentHashMap.newKeySet();

    LandingCommits(Ticker ticker) {
        this.ticker = ticker;
    }

    final class Landing implements AutoCloseable {
        private final Map<Node, Long> tables = new HashMap<>();
        private final Deadline lapse = ticker.after(PATIENCE);
        private final CountDownLatch over = new CountDownLatch(1);

        @Override
        public void close() {
            landings.remove(this);
            over.countDown();
        }
    }

    /** To be held from before any node commits until these prepared branches have. */
    Landing begin(Committable transaction, List<Participant> prepared) {
        Landing landing = new Landing();
        prepared.forEach(branch -> landing.tables.put(branch.node(), transaction.writtenOn(branch.node())));
        landings.add(landing);
        return landing;
    }

    public boolean any() {
        return !landings.isEmpty();
    }

    /** Waits for those that are bringing rows of these {@link TableBits} to the node by now. */
    public void await(Node node, long tables) {
        for (Landing landing : List.copyOf(landings)) {
            if ((landing.tables.getOrDefault(node, TableBits.NONE) & tables) != 0) {
                landing.lapse.await(landing.over::await);
            }
        }
    }
}
