package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.schema.SearchPath;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells, for one session, whether a name is in the logical database.
 *
 * @param path null while the session finds names as a new connection does
 */
public record Namespace(Layout layout, @Nullable SearchPath path) {
    /** Whether some bare name leads elsewhere than to the logical tables' schema. */
    public boolean isDiverted() {
        return path != null && !(path.reachesLogicalSchema() && path.shadows().isEmpty());
    }

    /** For the name of something that exists. */
    public boolean isLogical(List<String> qualifier, String name) throws SQLException {
        return (path == null || !qualifier.isEmpty())
                ? layout.isLogicalSchema(qualifier)
                : path.reachesLogicalSchema() && !path.shadows().containsKey(name);
    }

    /** For the name of something that is being made. */
    public boolean createsInLogicalSchema(List<String> qualifier) throws SQLException {
        String current = path == null ? null : path.current();
        return layout.isLogicalSchema(current != null && qualifier.isEmpty() ? List.of(current) : qualifier);
    }

    /** The other schema in which a bare name is found, if any. */
    public @Nullable String shadowing(String name) {
        return path == null ? null : path.shadows().get(name);
    }

    /** The schema to write before a managed table's bare name so that it means the same, or is missed the same. */
    public @Nullable String schemaOf(String name) throws SQLException {
        if (path == null || isLogical(List.of(), name)) {
            return layout.defaultNode().schema();
        }
        return path.shadows().getOrDefault(name, path.current());
    }
}
