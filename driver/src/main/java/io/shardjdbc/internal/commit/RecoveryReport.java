package io.shardjdbc.internal.commit;

import java.util.List;

/**
 * What one pass of recovery did.
 *
 * @param committed the number of branches that it committed, and likewise {@code rolledBack}
 * @param inDoubt the branches that are still prepared, for a live process, a transaction manager or a node that is down
 * @param problems what it could not do, one sentence each
 */
public record RecoveryReport(int committed, int rolledBack, List<InDoubt> inDoubt, List<String> problems) {
    /** A prepared branch. */
    public record InDoubt(String transaction, String node) {}

    public RecoveryReport {
        inDoubt = List.copyOf(inDoubt);
        problems = List.copyOf(problems);
    }
}
