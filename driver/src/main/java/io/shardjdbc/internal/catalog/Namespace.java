package io.shardjdbc.internal.catalog;

import io.shardjdbc.internal.dialect.schema.OtherSchemas;
import io.shardjdbc.internal.dialect.schema.SearchPath;
import io.shardjdbc.internal.dialect.schema.SearchPath.SearchedSchema;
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
                : path.reachesLogicalSchema()
                        && !path.shadows().containsKey(name)
                        && filedElsewhere(qualifier, name) == null;
    }

    /** How the name of something that exists is filed, if it leads to one of the {@link OtherSchemas}. */
    public @Nullable String filedElsewhere(List<String> qualifier, String name) throws SQLException {
        return qualifier.isEmpty() ? filedIn(holderOf(name), name) : madeElsewhere(qualifier, name);
    }

    /** The same, for the name of something that is being made. */
    public @Nullable String madeElsewhere(List<String> qualifier, String name) throws SQLException {
        if (layout.otherSchemas().isEmpty()) {
            return null;
        }
        return switch (qualifier.size()) {
            case 0 -> filedIn(path == null ? null : path.current(), name);
            case 1 -> filedIn(qualifier.get(0), name);
            case 2 -> qualifier.get(0).equals(layout.defaultNode().database()) ? filedIn(qualifier.get(1), name) : null;
            default -> null;
        };
    }

    /** The listed table of another schema that the name leads to. */
    public @Nullable TableLayout listedElsewhere(List<String> qualifier, String name) throws SQLException {
        String filed = filedElsewhere(qualifier, name);
        return filed == null ? null : layout.configured(filed);
    }

    private @Nullable String filedIn(@Nullable String schema, String name) {
        return layout.otherSchemas().contains(schema) ? layout.otherSchemas().filed(schema, name) : null;
    }

    /** The path's first schema to have the name; or else the first to list it, as it may just have been made. */
    private @Nullable String holderOf(String name) throws SQLException {
        String lister = null;
        for (SearchedSchema schema : path == null ? List.<SearchedSchema>of() : path.searched()) {
            String filed = layout.isLogicalSchema(List.of(schema.name())) ? name : filedIn(schema.name(), name);
            TableLayout table = filed == null ? null : layout.configured(filed);
            if (schema.relations().contains(table == null ? name : table.model().bareName())) {
                return schema.name();
            }
            lister = lister == null && table != null ? schema.name() : lister;
        }
        return lister;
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
