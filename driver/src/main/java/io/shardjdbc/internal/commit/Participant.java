package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.dialect.transaction.Pipeline;
import io.shardjdbc.internal.node.Node;
import java.sql.Connection;
import java.sql.SQLException;

/** One node's part of a transaction, as a commit sees it. */
public interface Participant {
    Node node();

    Connection connection();

    /** Whether the connection that it began on is still its own. */
    boolean isConnected();

    boolean canPrepare();

    /** Whether, being on the default node, it may have done what a transaction cannot be prepared with. */
    boolean mustDecide();

    /** Readies the connection for inserting a decision. */
    void beforeDecision() throws SQLException;

    /** Sends its {@code last} writes, and prepares. */
    void prepare(TransactionId id, Pipeline last) throws SQLException;

    /** Commits without preparing. If that fails, it is rolled back or its connection is gone. */
    void commit() throws SQLException;

    /** Returns false if it was prepared and may still be. */
    boolean end(boolean commit);

    /** Ends it after a failure on its connection, and returns what to report. */
    SQLException broken(SQLException e);
}
