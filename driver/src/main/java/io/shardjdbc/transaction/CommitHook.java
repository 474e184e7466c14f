package io.shardjdbc.transaction;

import java.sql.SQLException;

/** Keeps something outside the nodes in step with one transaction. Called on the thread that ends the transaction. */
public interface CommitHook {
    /** How a transaction ended. */
    enum Outcome {
        /** On every node. */
        COMMITTED,
        ROLLED_BACK,
        /** Some node may yet commit. {@link Transactions#isFinished} tells when that is over. */
        IN_DOUBT
    }

    /**
     * Nothing has committed yet, and an exception rolls the transaction back. From now on {@link
     * Transactions#isFinished} is false for this id, in every process, until every node has finished.
     */
    void beforeCommit(String transactionId) throws SQLException;

    /** Some of the transaction's writes were undone, by a savepoint or because a statement failed. */
    default void partlyUndone() {}

    /** Called exactly once, even if {@link #beforeCommit} was not. */
    void afterCompletion(Outcome outcome);
}
