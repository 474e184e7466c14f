package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.NodeSums;
import io.shardjdbc.internal.node.Node;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The sums that were last seen on each node's primary. Thread-safe. */
final class SumsHistory {
    private record Sighting(NodeSums sums, boolean unchanged) {}

    private final Map<Node, Sighting> last = new ConcurrentHashMap<>();

    /** Returns the sums that were seen before, if any. */
    @Nullable
    NodeSums note(Node node, NodeSums sums, long tables) {
        Sighting before = last.get(node);
        last.put(node, new Sighting(sums, before == null || before.sums.isSameAs(sums, tables)));
        return before == null ? null : before.sums;
    }

    boolean isChanging(Node node) {
        Sighting sighting = last.get(node);
        return sighting != null && !sighting.unchanged;
    }

    /** The last sums, unless they had just changed and so are likely to have again. */
    @Nullable
    NodeSums calm(Node node) {
        Sighting sighting = last.get(node);
        return sighting != null && sighting.unchanged ? sighting.sums : null;
    }
}
