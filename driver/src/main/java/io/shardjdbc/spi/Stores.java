package io.shardjdbc.spi;

import java.io.IOException;
import java.time.Duration;

/** The stores of one cluster. */
public interface Stores extends AutoCloseable {
    /** Versions and counts. */
    Ledger ledger();

    /** Cached results. */
    ResultStore results();

    /** Offloaded values. */
    ValueStore values();

    /** Answers true to one caller in each period, among all processes, so that only one does a background job. */
    boolean takeTurn(String job, Duration period) throws IOException;

    @Override
    void close();
}
