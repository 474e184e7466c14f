package io.shardjdbc.internal.monitor;

import java.util.List;

/** Records the executions of one plan. Thread-safe; allocates nothing unless the statement is logged. */
public final class Meter {
    private final String planKind;
    private final List<String> tables;
    private final Timings[] timings;
    private final StatementLog log;

    Meter(String planKind, List<String> tables, Timings[] timings, StatementLog log) {
        this.planKind = planKind;
        this.tables = tables;
        this.timings = timings;
        this.log = log;
    }

    public void record(String sql, long nanos, boolean failed) {
        for (Timings each : timings) {
            each.record(nanos, failed);
        }
        log.logical(planKind, tables, sql, nanos, failed);
    }
}
