package io.shardjdbc.internal.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in <code>${NAME}</code> and <code>${NAME:-default}</code>. What is filled in is never read again. */
final class Placeholders {
    private static final Pattern USE = Pattern.compile("\\$\\$\\{|\\$\\{(?:([\\w.-]+)(?::-([^}]*))?})?");

    private Placeholders() {}

    /** A system property wins over the environment. As in a shell, an empty value yields to a default. */
    static String fill(String text) {
        return USE.matcher(text).replaceAll(use -> {
            String name = use.group(1);
            if (use.group().startsWith("$$")) {
                return Matcher.quoteReplacement("${");
            } else if (name == null) {
                throw new IllegalArgumentException(
                        "a variable is written ${NAME} or ${NAME:-default}; write $${ for the characters ${");
            }
            String value = System.getProperty(name, System.getenv(name));
            if (use.group(2) != null && (value == null || value.isEmpty())) {
                value = use.group(2);
            }
            if (value == null) {
                throw new IllegalArgumentException(
                        name + " is set neither in the environment nor as a system property");
            }
            return Matcher.quoteReplacement(value);
        });
    }

    /** Returns text that {@link #fill} turns back into this. */
    static String escape(String text) {
        return text.replace("${", "$${");
    }
}
