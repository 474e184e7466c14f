package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.node.Node;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What the REPEATABLE READ transactions that begin with one statement go on to read, while commits that span nodes keep
 * changing it. They do better to take all those snapshots at once. Thread-safe.
 */
final class SpanForecast {
    /** A forecast that so many transactions in a row had no use for is dropped. */
    private static final int LIFE = 100;

    /** The same until one has been overtaken. Its own locks may rule that out, and most may never need another node. */
    private static final int UNPROVEN_LIFE = 4;

    record Outlook(Set<Node> nodes, long tables) {}

    /** What those transactions saw of the sums. */
    final SumsHistory history = new SumsHistory();

    /** All that they have read, calm or not, so that the first forecast already has every table. */
    private final AtomicLong tables = new AtomicLong(TableBits.NONE);

    private volatile @Nullable Set<Node> nodes;
    private final AtomicInteger left = new AtomicInteger();
    private boolean isProven;

    /** For a transaction that begins now. */
    @Nullable
    Outlook next() {
        if (nodes != null && left.decrementAndGet() < 0) {
            forget();
        }
        Set<Node> known = nodes;
        return known == null ? null : new Outlook(known, tables.get());
    }

    void noteRead(long more) {
        if ((more & ~tables.get()) != 0) {
            tables.accumulateAndGet(more, (some, others) -> some | others);
        }
    }

    synchronized void learn(Set<Node> more, boolean overtaken) {
        isProven |= overtaken;
        Set<Node> known = nodes;
        Set<Node> all = new TreeSet<>(Comparator.comparingInt(Node::index));
        all.addAll(more);
        all.addAll(known == null ? Set.of() : known);
        left.set(isProven ? LIFE : UNPROVEN_LIFE);
        nodes = all;
    }

    synchronized void forget() {
        nodes = null;
    }
}
