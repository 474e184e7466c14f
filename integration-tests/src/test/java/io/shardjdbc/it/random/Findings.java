package io.shardjdbc.it.random;

import io.shardjdbc.it.differential.Verdict;
import io.shardjdbc.it.differential.Verdict.Kind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a run has seen: a count for each verdict, and shrunk examples for each kind of difference. */
final class Findings {
    private static final int EXAMPLES_OF_ONE_CAUSE = 2;
    private static final int EXAMPLES_OF_UNKNOWN_CAUSE = 20;

    private final Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
    private final Map<String, Integer> countsBySignature = new TreeMap<>();
    private final Map<String, List<String>> examples = new TreeMap<>();

    void count(Verdict verdict) {
        counts.merge(verdict.kind(), 1, Integer::sum);
        countsBySignature.merge(verdict.signature(), 1, Integer::sum);
    }

    boolean wantsExample(Verdict verdict) {
        return !verdict.agrees()
                && examples.getOrDefault(verdict.signature(), List.of()).size()
                        < (verdict.cause().isEmpty() ? EXAMPLES_OF_UNKNOWN_CAUSE : EXAMPLES_OF_ONE_CAUSE);
    }

    void addExample(Verdict verdict, String shrunkCase) {
        examples.computeIfAbsent(verdict.signature(), signature -> new ArrayList<>())
                .add(shrunkCase);
    }

    int of(Kind... kinds) {
        return List.of(kinds).stream()
                .mapToInt(kind -> counts.getOrDefault(kind, 0))
                .sum();
    }

    String summary() {
        return counts.toString();
    }

    String report() {
        StringBuilder text = new StringBuilder();
        countsBySignature.forEach((signature, count) -> {
            text.append("### ").append(count).append(" x ").append(signature).append('\n');
            examples.getOrDefault(signature, List.of())
                    .forEach(example -> text.append(example).append("\n\n"));
        });
        return text.toString();
    }
}
