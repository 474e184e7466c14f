package io.shardjdbc.internal.config;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map of settings with a fixed set of keys. A key with nothing after it counts as omitted. */
final class Section {
    private final Setting whole;
    private final Map<String, Setting> entries;

    /** Reads a setting as some type. */
    interface Reading<T> {
        T of(Setting setting) throws SQLException;
    }

    Section(Setting whole, Map<String, Setting> entries, List<String> keys) throws SQLException {
        this.whole = whole;
        this.entries = entries;
        String previous = "";
        for (Map.Entry<String, Setting> entry : entries.entrySet()) {
            if (!keys.contains(entry.getKey())) {
                throw whole.errorAt(entry.getValue(), unknown(entry.getKey(), entry.getValue(), previous, keys));
            }
            previous = entry.getKey();
        }
    }

    /** A comma in a password, or a colon without its space, turns the password into a key. It must not be shown. */
    private static String unknown(String key, Setting value, String previous, List<String> keys) {
        if (value.isAbsent() && (previous.equals("password") || previous.equals("url")) && !key.contains(":")) {
            return "a key without a value follows '" + previous + "'; a value with a comma needs quotes";
        }
        String word = key.split("[:= ]", -1)[0];
        return keys.contains(word)
                ? "'" + word + "' needs a colon and a space before its value"
                : "unknown key '" + word + "'. " + Nearest.hint(word, keys);
    }

    boolean has(String key) {
        Setting setting = entries.get(key);
        return setting != null && !setting.isAbsent();
    }

    /** Returns a setting that must be there. */
    Setting get(String key) throws SQLException {
        Setting setting = entries.get(key);
        if (setting == null) {
            throw whole.error("'" + key + "' is missing");
        } else if (setting.isAbsent()) {
            throw setting.error("it has no value");
        }
        return setting;
    }

    <T> @Nullable T optional(String key, Reading<T> reading) throws SQLException {
        return has(key) ? reading.of(get(key)) : null;
    }

    <T> T orElse(String key, Reading<T> reading, T fallback) throws SQLException {
        return has(key) ? reading.of(get(key)) : fallback;
    }

    /** Returns the entries of a map that may be omitted. */
    Map<String, Setting> entries(String key) throws SQLException {
        return orElse(key, Setting::entries, Map.of());
    }

    boolean flag(String key) throws SQLException {
        return has(key) && get(key).flag();
    }

    /** Returns whether a setting with two choices has the second. */
    boolean is(String key, String usual, String other) throws SQLException {
        return has(key) && get(key).oneOf("choice", List.of(usual, other)).equals(other);
    }

    /** Returns the one of these keys that is given. */
    String exactlyOne(String... keys) throws SQLException {
        List<String> given = List.of(keys).stream().filter(this::has).toList();
        if (given.isEmpty()) {
            throw whole.error("it needs one of '" + String.join("', '", keys) + "'");
        }
        forbid(given.subList(1, given.size()), "it cannot be given together with '" + given.get(0) + "'");
        return given.get(0);
    }

    /** Fails for the first of these keys that is given. */
    void forbid(List<String> keys, String reason) throws SQLException {
        for (String key : keys) {
            if (has(key)) {
                throw get(key).error(reason);
            }
        }
    }
}
