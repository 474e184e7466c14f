package io.shardjdbc.internal.plan.bind;

import io.shardjdbc.internal.dialect.Syntax;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A result's columns by name, so that resolving a long list of names does not take a pass over the list for each. */
final class OutputsByName {
    private final Map<String, List<Output>> byName;
    private boolean hasUnnamed;

    OutputsByName(List<Output> outputs, Syntax syntax) {
        byName = new TreeMap<>(order(syntax));
        for (Output output : outputs) {
            if (output.name() == null) {
                hasUnnamed = true;
            } else {
                byName.computeIfAbsent(output.name(), name -> new ArrayList<>()).add(output);
            }
        }
    }

    static Comparator<String> order(Syntax syntax) {
        return syntax.columnsIgnoreCase() ? String.CASE_INSENSITIVE_ORDER : Comparator.naturalOrder();
    }

    List<Output> named(String name) {
        return byName.getOrDefault(name, List.of());
    }

    /** Whether the database makes up some column's name. */
    boolean hasUnnamed() {
        return hasUnnamed;
    }
}
