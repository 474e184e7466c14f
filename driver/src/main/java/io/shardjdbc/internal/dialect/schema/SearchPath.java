package io.shardjdbc.internal.dialect.schema;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where one session's bare names lead, as seen from the schema that holds the logical tables.
 *
 * @param current the schema in which new objects are made
 * @param reachesLogicalSchema whether the logical tables' schema is searched at all
 * @param shadows by name, the schema of each table, view or index that is found earlier
 * @param searched the path's schemas in order, if one of the {@link OtherSchemas} is among them; otherwise empty
 */
public record SearchPath(
        @Nullable String current,
        boolean reachesLogicalSchema,
        Map<String, String> shadows,
        List<SearchedSchema> searched) {
    public record SearchedSchema(String name, Set<String> relations) {}

    SearchPath(@Nullable String current, boolean reachesLogicalSchema, Map<String, String> shadows) {
        this(current, reachesLogicalSchema, shadows, List.of());
    }
}
