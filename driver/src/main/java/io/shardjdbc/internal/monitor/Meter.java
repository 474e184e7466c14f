package io.shardjdbc.internal.monitor;

import java.util.List;

/** Records the executions of one plan. Thread-safe; allocates nothing unless the statement is logged. */
@SuppressWarnings("ArrayRecordComponent") // never compared, and a list would allocate an iterator
public record Meter(String planKind, List<String> tables, Timings[] timings, StatementLog log) {

    public void count(long nanos, boolean failed) {
        for (Timings each : timings) {
            each.record(nanos, failed);
        }
    }

    public boolean isSlow(long nanos) {
        return log.isSlow(nanos);
    }

    public void log(String sql, long nanos, boolean failed, NodeTraffic traffic) {
        log.logical(planKind, tables, sql, nanos, failed, traffic);
    }
}
