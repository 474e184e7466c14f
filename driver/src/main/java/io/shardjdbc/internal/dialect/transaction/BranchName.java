package io.shardjdbc.internal.dialect.transaction;

import org.jspecify.annotations.Nullable;

/** What a server calls one node's part of a transaction. Both halves are ASCII letters, digits and dots. */
public record BranchName(String transaction, String qualifier) {
    /** For databases that take a single name. */
    String joined() {
        return transaction + "-" + qualifier;
    }

    static @Nullable BranchName split(String joined) {
        int dash = joined.indexOf('-');
        return dash < 0 ? null : new BranchName(joined.substring(0, dash), joined.substring(dash + 1));
    }
}
