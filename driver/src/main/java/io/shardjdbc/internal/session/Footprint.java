package io.shardjdbc.internal.session;

import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.node.Node;
import java.util.List;
import java.util.Map;

/**
 * The tables that one planned statement reads and may write, as {@link TableBits}, and what its executions have learnt of
 * the commits beside them. Thread-safe.
 */
public final class Footprint {
    public final long reads;
    public final long writes;

    /** For each node that may have rows of its tables, one physical table of each. A full name takes an answer from the node. */
    final Map<Node, List<Shard>> tablesByNode;

    /** What its executions saw of the sums. */
    final SumsHistory history = new SumsHistory();

    public final ReadHabits habits = new ReadHabits();

    final SpanForecast forecast = new SpanForecast();

    public Footprint(long reads, long writes, Map<Node, List<Shard>> tablesByNode) {
        this.reads = reads;
        this.writes = writes;
        this.tablesByNode = tablesByNode;
    }
}
