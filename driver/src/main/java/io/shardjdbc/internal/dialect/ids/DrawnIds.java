package io.shardjdbc.internal.dialect.ids;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a connection remembers of the ids it drew.
 *
 * @param last the answer of {@code LAST_INSERT_ID()} or {@code lastval()}
 * @param current the current value by sequence, for those that have one
 */
public record DrawnIds(@Nullable Long last, Map<String, Long> current) {
    public static final DrawnIds NOTHING = new DrawnIds(null, Map.of());
}
