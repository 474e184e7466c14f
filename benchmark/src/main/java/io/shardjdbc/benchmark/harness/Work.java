package io.shardjdbc.benchmark.harness;

/** One operation to be timed. */
public interface Work {
    /** Does the operation that has this number, and returns a digest of its answer. */
    long run(int number) throws Exception;

    /** Runs before each operation, and is not timed. */
    default void prepare(int number) throws Exception {}

    /** Runs after each operation, and is not timed. */
    default void finish(int number) throws Exception {}
}
