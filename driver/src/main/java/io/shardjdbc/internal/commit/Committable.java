package io.shardjdbc.internal.commit;

import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A logical transaction, as a commit sees it. */
public interface Committable {
    /** Null until some branch needs a name. */
    @Nullable
    TransactionId id();

    /** Frees the connections for a commit, and throws if there cannot be one. */
    void requireCommittable() throws SQLException;

    List<Participant> writers();

    /** The {@link TableBits} of the tables whose rows it may have written on the node. */
    long writtenOn(Node node);

    /** Those of the tables that it took a row out of, on the node, to put it in another shard. */
    long movedFrom(Node node);

    /** The branch on a node's primary, begun now if there is none. */
    Participant branchOn(Node node) throws SQLException;

    /** Whether an observer {@linkplain CommitObserver#needsDecision needs a decision}. */
    boolean isAwaited();

    void tellObservers() throws SQLException;

    /** The last call. Ends the branches that a commit has left open: those that only read, or all if it failed. */
    void complete(CommitObserver.Ending ending);
}
