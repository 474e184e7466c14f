package io.shardjdbc.internal.deadlock;

import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session with several connections, as the detector sees it from its own thread. */
public interface WatchedSession {
    /**
     * One of the connections. Two readings are equal only if it has served the same transaction and statement throughout.
     *
     * @param preparedAs the name of its transaction once that is prepared
     * @param running its {@link ConnectionActivity#running}
     * @param began by {@link System#nanoTime}, when it joined the transaction, or else began its last statement
     * @param needsBound whether its statement is one that would have had a short lock timeout, were there no detector
     */
    record HeldConnection(
            Node node,
            long serverId,
            @Nullable String preparedAs,
            ConnectionActivity activity,
            @Nullable Long running,
            long began,
            boolean needsBound) {}

    /** Those to primaries. */
    List<HeldConnection> connections();

    /** Cancels the current statement through the nodes' drivers, without waiting for that. */
    void abandon(SQLException cause);
}
