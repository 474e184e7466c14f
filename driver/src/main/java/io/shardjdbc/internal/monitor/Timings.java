package io.shardjdbc.internal.monitor;

import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;

/** Striped counters, so that threads on the hot path share no lock and no cache line. */
final class Timings implements TimingsMXBean {
    private static final double NANOS_PER_MILLI = 1e6;

    private final LongAdder count = new LongAdder();
    private final LongAdder failures = new LongAdder();
    private final LongAdder totalNanos = new LongAdder();
    private final LongAccumulator maxNanos = new LongAccumulator(Math::max, 0);

    void record(long nanos, boolean failed) {
        count.increment();
        totalNanos.add(nanos);
        maxNanos.accumulate(nanos);
        if (failed) {
            failures.increment();
        }
    }

    @Override
    public long getCount() {
        return count.sum();
    }

    @Override
    public long getFailures() {
        return failures.sum();
    }

    @Override
    public double getTotalMillis() {
        return totalNanos.sum() / NANOS_PER_MILLI;
    }

    @Override
    public double getMaxMillis() {
        return maxNanos.get() / NANOS_PER_MILLI;
    }
}
