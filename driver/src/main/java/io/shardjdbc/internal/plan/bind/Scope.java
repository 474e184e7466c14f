package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.sql.From;
import org.jspecify.annotations.Nullable;

/** The part of a block's FROM clause whose columns an expression can see, and the scope around it. */
record Scope(
        @Nullable Block block,
        @Nullable From visible,
        @Nullable Scope outer) {
    static final Scope TOP = new Scope(null, null, null);

    /** A scope within this one that adds no columns. */
    Scope inner() {
        return new Scope(null, null, this);
    }
}
