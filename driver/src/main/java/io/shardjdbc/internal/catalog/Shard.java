package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.node.Node;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One physical table.
 *
 * @param index the shard's number, or {@link #NO_ROWS} for a table that only carries the shape
 * @param name as it is filed
 * @param quotedName has the schema too, unless that is the default one
 * @param schema null for the default one
 */
public record Shard(
        int index,
        Node node,
        String name,
        String quotedName,
        @Nullable String schema) {
    public static final int NO_ROWS = -1;

    /** The quoted name with its schema, which holds whatever the session's search path is. */
    public String qualifiedName() throws SQLException {
        return schema == null ? node.qualify(quotedName) : quotedName;
    }

    public String bareName() {
        return schema == null ? name : name.substring(schema.length() + 1);
    }

    /** Names it for people. */
    public String place() {
        return name + " on " + node;
    }
}
