package io.shardjdbc.internal.monitor;

import java.util.Locale;

/** An execution's route, as statistics and EXPLAIN ROUTE name it. */
public enum RouteKind {
    UNTOUCHED,
    DIRECT,
    MERGE,
    STITCH,
    FINISH,
    GATHER,
    /** A write as the user wrote it, on several shards. */
    SCATTER,
    /** A write that was worked out on a scratch copy of its rows. */
    SCRATCH;

    public final String label = name().toLowerCase(Locale.ROOT);
}
