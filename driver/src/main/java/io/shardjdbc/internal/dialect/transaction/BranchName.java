package io.shardjdbc.internal.dialect.transaction;

import java.util.List;

/** What a server calls one node's part of a transaction. Both halves are ASCII letters, digits and dots. */
public record BranchName(String transaction, String qualifier) {
    /** For databases that take a single name. */
    public String joined() {
        return transaction + "-" + qualifier;
    }

    /** Those of the names that {@link #joined} could have made. */
    static List<BranchName> split(List<String> names) {
        return names.stream()
                .map(name -> name.split("-", 2))
                .filter(halves -> halves.length == 2)
                .map(halves -> new BranchName(halves[0], halves[1]))
                .toList();
    }
}
