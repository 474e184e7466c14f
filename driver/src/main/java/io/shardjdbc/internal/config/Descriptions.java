package io.shardjdbc.internal.config;

import java.util.Collection;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Writes a rule's settings as one line of YAML in ASCII. The nodes store this text and it is compared
 * letter by letter, so it is not left to a library whose next version may quote differently.
 */
final class Descriptions {
    private static final Pattern PLAIN = Pattern.compile("(?!null$)-?[A-Za-z0-9_][A-Za-z0-9_./-]*");

    private Descriptions() {}

    static String of(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> quoted(entry.getKey().toString()) + ": " + of(entry.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        } else if (value instanceof Collection<?> items) {
            return items.stream().map(Descriptions::of).collect(Collectors.joining(", ", "[", "]"));
        }
        return quoted(Placeholders.escape(value.toString()));
    }

    private static String quoted(String text) {
        if (PLAIN.matcher(text).matches()) {
            return text;
        }
        return text.codePoints()
                .mapToObj(c -> c >= ' ' && c <= '~' && c != '"' && c != '\\'
                        ? Character.toString(c)
                        : (c > 0xFFFF ? "\\U%08X" : "\\u%04X").formatted(c))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
