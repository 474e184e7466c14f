package io.shardjdbc.internal.monitor;

/** Executions since the cluster was opened: of one plan kind, of one plan kind on one table, or on one node. */
public interface TimingsMXBean {
    long getCount();

    long getFailures();

    double getTotalMillis();

    double getMaxMillis();
}
