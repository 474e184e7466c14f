package io.shardjdbc.internal.session;

/** What a lease is for. */
public enum Access {
    /** A read that goes to a replica if {@code read-from} allows, and the replica has this process's writes. */
    READ,
    /** A read that asked for a replica, and accepts one that is a little behind. */
    REPLICA,
    /** A read on the primary. */
    PRIMARY,
    /** A read that takes row locks. */
    LOCK,
    /** Anything that may write. */
    WRITE;

    boolean locks() {
        return this == LOCK || this == WRITE;
    }
}
