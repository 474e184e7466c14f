package io.shardjdbc.internal.monitor;

/** What an operator can change about a cluster's log while it runs. */
public interface StatementLogMXBean {
    /** Statements that take at least this long are logged as warnings. */
    long getSlowMillis();

    void setSlowMillis(long millis);
}
