package io.shardjdbc.internal.tool;

/** Counts the rows that a command has done, and its other work, until it is closed. Thread-safe; advance it by batches, not by rows. */
public interface Progress extends AutoCloseable {
    long UNKNOWN_TOTAL = -1;

    void advance(long rows);

    long done();

    /** Names what is being done from now on. */
    void stage(String what);

    /** Estimates the work that is left, in rows or as many as would take that long. */
    void expect(long work);

    /** Counts work other than rows, in the measure of {@link #expect}. */
    void worked(long work);

    @Override
    void close();
}
