package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.CommitSums;
import io.shardjdbc.internal.commit.NodeSums;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The sums that were last seen on each node's primary, and how long they have stayed so. Thread-safe. */
final class SumsHistory {
    /** Readers that hold commits back see the same sums a few times in a row even on a busy table. */
    private static final int CALM = 8;

    /** Fewer kinds of commits are read about as fast as their tally. */
    private static final int MANY_KINDS = 16;

    private record Sighting(NodeSums sums, int timesUnchanged) {}

    private final Map<Node, Sighting> last = new ConcurrentHashMap<>();

    /** All the node's sums, as the connection sees them. Many are read again only if their tally has changed. */
    NodeSums read(CommitSums sums, Connection connection, Node node) throws SQLException {
        Sighting before = last.get(node);
        if (before != null && before.sums.kinds() >= MANY_KINDS) {
            NodeSums now = sums.read(connection, node, List.of(sums.dialect.readTally(sums.table(node))));
            if (now.tally().equals(before.sums.tally())) {
                return before.sums;
            }
        }
        return sums.read(connection, node, TableBits.ALL);
    }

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
