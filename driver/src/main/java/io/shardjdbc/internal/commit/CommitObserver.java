package io.shardjdbc.internal.commit;

import java.sql.SQLException;

/** Keeps something outside the nodes in step with one transaction. Called on the thread that ends the transaction. */
public interface CommitObserver {
    /** How a transaction ended. */
    enum Ending {
        /** On every node. */
        COMMITTED,
        ROLLED_BACK,
        /** Some node may yet commit. */
        UNKNOWN
    }

    /** Whether {@link Transactions#awaitCommits} must wait for this commit from before {@link #beforeCommit} on. */
    default boolean needsDecision() {
        return false;
    }

    /** May still run statements in the transaction. An exception rolls it back. */
    default void verify() throws SQLException {}

    /** Nothing has prepared or committed yet, and an exception rolls the transaction back. */
    default void beforeCommit() throws SQLException {}

    /** Some of the transaction's writes were undone, by a savepoint or because a statement failed. */
    default void partlyUndone() {}

    /** Called exactly once, even if {@link #beforeCommit} was not. */
    default void ended(Ending ending) {}
}
