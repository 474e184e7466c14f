package io.shardjdbc.it.history;

import java.util.List;

/**
 * An operation and what its client was told. {@code began} and {@code ended} come from one counter in the parent, so
 * their order rests on no clock.
 */
record Observation(
        long began,
        long ended,
        OperationKind kind,
        long key,
        long other,
        Reply reply,
        List<List<Long>> rows,
        String error) {
    enum Reply {
        DONE,
        DUPLICATE,
        FAILED,
        UNKNOWN
    }

    long id() {
        return began;
    }

    boolean isDone() {
        return reply == Reply.DONE;
    }

    boolean mayBeDone() {
        return reply == Reply.DONE || reply == Reply.UNKNOWN;
    }
}
