package io.shardjdbc.internal.tool;

/** Counts the rows that a long step has done, until it is closed. Thread-safe; advance it by batches, not by rows. */
public interface Progress extends AutoCloseable {
    long UNKNOWN_TOTAL = -1;

    void advance(long rows);

    long done();

    @Override
    void close();
}
