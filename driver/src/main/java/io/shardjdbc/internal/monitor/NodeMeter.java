package io.shardjdbc.internal.monitor;

/** Records the statements sent to one node. Thread-safe; allocates nothing unless the statement is logged. */
public final class NodeMeter {
    private final String node;
    private final Timings timings;
    private final StatementLog log;

    NodeMeter(String node, Timings timings, StatementLog log) {
        this.node = node;
        this.timings = timings;
        this.log = log;
    }

    public void record(String physicalSql, long nanos, boolean failed) {
        timings.record(nanos, failed);
        log.physical(node, physicalSql, nanos);
    }
}
