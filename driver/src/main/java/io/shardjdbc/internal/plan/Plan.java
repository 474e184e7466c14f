package io.shardjdbc.internal.plan;

import io.shardjdbc.internal.plan.bind.Source;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways in which one statement can run. */
public sealed interface Plan permits Plan.Read, Insertion, Modification, Plan.Invalid {
    /** The statement as written, with each table's name a slot. */
    Direct direct();

    /** The tables that it writes. */
    default List<Source> targets() {
        return List.of();
    }

    /** A query: direct if its tables resolve to one node, else merged or stitched if it can be, else gathered. */
    record Read(
            Direct direct,
            Locking locking,
            @Nullable Merge merge,
            @Nullable Stitch stitch,
            Gather gather,
            @Nullable Probe probe,
            @Nullable MatchingRows matching)
            implements Plan {}

    /** An insert whose columns and values do not match up. The database is asked for the error. */
    record Invalid(Direct direct) implements Plan {}

    enum Locking {
        NONE,
        SHARED,
        EXCLUSIVE,
        /** With SKIP LOCKED. */
        SKIPPING
    }
}
