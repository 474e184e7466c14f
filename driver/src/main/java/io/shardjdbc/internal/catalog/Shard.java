package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;

/**
 * One physical table.
 *
 * @param index the shard's number, or {@link #NO_ROWS} for a table that only carries the shape
 */
public record Shard(int index, Node node, String name, String quotedName) {
    public static final int NO_ROWS = -1;

    /** The quoted name with its schema, which holds whatever the session's search path is. */
    public String qualifiedName() throws SQLException {
        return node.qualify(quotedName);
    }

    /** Names it for people. */
    public String place() {
        return name + " on " + node;
    }
}
