package io.shardjdbc.internal.advise.survey;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Each row of one table belongs to a row of another: a foreign key, declared or not.
 *
 * @param pairs the parent's column for each of the child's
 * @param shared other columns in which a row and its parent were found to agree, as those of one tenant do
 * @param cascades whether the rows are deleted with their parent
 */
public record TableLink(
        SourceTable child,
        SourceTable parent,
        Map<String, String> pairs,
        Map<String, String> shared,
        boolean cascades) {
    /** Whether a row lies beside its parent when the two tables are sharded by these columns. */
    public boolean isLocal(@Nullable String childKey, @Nullable String parentKey) {
        return childKey != null
                && parentKey != null
                && parentKey.equals(pairs.getOrDefault(childKey, shared.get(childKey)));
    }

    /** Whether the rows are parts of their parent, as the lines of an order are. */
    public boolean isIdentifying() {
        List<String> key = child.primaryKey();
        return key.containsAll(pairs.keySet()) && pairs.containsKey(key.get(0));
    }

    /** Both kinds of pairs. */
    public Map<String, String> allPairs() {
        Map<String, String> all = new LinkedHashMap<>(pairs);
        all.putAll(shared);
        return all;
    }
}
