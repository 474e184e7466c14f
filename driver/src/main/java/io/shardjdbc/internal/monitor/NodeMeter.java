package io.shardjdbc.internal.monitor;

/** Records the statements sent to one node. Thread-safe; allocates nothing unless the statement is logged. */
public record NodeMeter(String node, Timings timings, StatementLog log) {

    public void record(String physicalSql, long nanos, boolean failed) {
        timings.record(nanos, failed);
        log.physical(node, physicalSql, nanos);
    }
}
