package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.node.Node;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * What the REPEATABLE READ transactions that begin with one statement go on to read, while commits that span nodes keep
 * changing it. They do better to take all those snapshots at once. Thread-safe.
 */
final class SpanForecast {
    /** A forecast that so many transactions in a row had no use for is dropped. */
    private static final int LIFE = 100;

    record Outlook(Set<Node> nodes, long tables) {}

    /** What those transactions saw of the sums. */
    final SumsHistory history = new SumsHistory();

    private volatile @Nullable Outlook outlook;
    private final AtomicInteger left = new AtomicInteger();

    /** For a transaction that begins now. */
    @Nullable
    Outlook next() {
        if (outlook != null && left.decrementAndGet() < 0) {
            forget();
        }
        return outlook;
    }

    synchronized void learn(Set<Node> nodes, long tables) {
        Outlook known = outlook;
        Set<Node> all = new TreeSet<>(Comparator.comparingInt(Node::index));
        all.addAll(nodes);
        all.addAll(known == null ? Set.of() : known.nodes);
        left.set(LIFE);
        outlook = new Outlook(all, tables | (known == null ? TableBits.NONE : known.tables));
    }

    synchronized void forget() {
        outlook = null;
    }
}
