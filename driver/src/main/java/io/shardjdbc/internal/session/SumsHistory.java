package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.NodeSums;
import io.shardjdbc.internal.node.Node;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The sums that were last seen on each node's primary, and how long they have stayed so. Thread-safe. */
final class SumsHistory {
    /** Readers that hold commits back see the same sums a few times in a row even on a busy table. */
    private static final int CALM = 8;

    private record Sighting(NodeSums sums, int timesUnchanged) {}

    private final Map<Node, Sighting> last = new ConcurrentHashMap<>();

    /** Returns the sums that were seen before, if any. */
    @Nullable
    NodeSums note(Node node, NodeSums sums, long tables) {
        Sighting before = last.getOrDefault(node, new Sighting(sums, CALM));
        int unchanged = before.sums.isSameAs(sums, tables) ? Math.min(before.timesUnchanged + 1, CALM) : 0;
        Sighting replaced = last.put(node, new Sighting(sums, unchanged));
        return replaced == null ? null : replaced.sums;
    }

    boolean hasJustChanged(Node node) {
        Sighting sighting = last.get(node);
        return sighting != null && sighting.timesUnchanged == 0;
    }

    boolean isChanging(Node node) {
        return last.containsKey(node) && calm(node) == null;
    }

    /** The last sums, unless they have changed lately and so are likely to have again. */
    @Nullable
    NodeSums calm(Node node) {
        Sighting sighting = last.get(node);
        return sighting != null && sighting.timesUnchanged == CALM ? sighting.sums : null;
    }
}
