package io.shardjdbc.internal.node;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The session variables that differ from those of a new connection. They are values, not the statements that set them,
 * so that two sessions in the same state are equal and can pass connections between them at no cost.
 *
 * @param schema that of the node on which the values were read
 */
public record Settings(Map<String, String> values, @Nullable String schema) {
    public static final Settings NONE = new Settings(Map.of(), null);

    public Settings {
        // Sorted, so that equal settings have the same text in every process.
        values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    /** These settings with one variable changed, or back at its default if the value is null. */
    public Settings with(String variable, @Nullable String value, @Nullable String readIn) {
        Map<String, String> changed = new HashMap<>(values);
        if (value == null) {
            changed.remove(variable);
        } else {
            changed.put(variable, value);
        }
        return changed.isEmpty() ? NONE : new Settings(changed, readIn);
    }
}
