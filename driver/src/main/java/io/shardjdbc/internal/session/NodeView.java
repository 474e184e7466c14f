package io.shardjdbc.internal.session;

import io.shardjdbc.internal.commit.NodeSums;
import io.shardjdbc.internal.commit.TableBits;
import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What a statement or a transaction sees of one node. */
abstract class NodeView {
    final Node node;

    /** The tables that are read through it. */
    long tables = TableBits.NONE;

    /** Null until they are needed. */
    @Nullable
    NodeSums sums;

    /** Whether rows have been read through it, so that it must stay as it is. */
    boolean used;

    NodeView(Node node) {
        this.node = node;
    }

    /** Whether it can still be moved on to a later state. */
    boolean canMove() {
        return !used;
    }

    /** Reads {@link #sums}. Views of different nodes do this, and {@link #move}, on different threads. */
    abstract void look() throws SQLException;

    /** Moves on to the node's present state, and looks. */
    abstract void move() throws SQLException;

    /** Changes to the node's primary if it is on a replica. A move follows. */
    abstract void leaveReplica() throws SQLException;
}
