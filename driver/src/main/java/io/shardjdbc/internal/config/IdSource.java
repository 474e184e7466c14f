package io.shardjdbc.internal.config;

/** Where the ids of a named sequence come from. Each kind goes on from where one of MyCat's left off. */
public sealed interface IdSource {
    /** Blocks reserved by {@code mycat_seq_nextval} on that node, which a running MyCat may share. */
    record Stored(String node) implements IdSource {}

    /** A counter that starts above the last id that was issued. */
    record After(long issued) implements IdSource {}

    /** A counter that is never behind the ids that MyCat would make of the clock. */
    record Clock() implements IdSource {
        private static final long EPOCH_MILLIS = 1_288_834_974_657L;
        private static final int LOW_BITS = 22;

        /** Returns a number above every id that MyCat made up to that moment. */
        public long floor(long epochMillis) {
            return (epochMillis + 1 - EPOCH_MILLIS) << LOW_BITS;
        }
    }

    /** No id can be drawn, for this reason. Statements that need none still run. */
    record Unavailable(String reason) implements IdSource {}
}
