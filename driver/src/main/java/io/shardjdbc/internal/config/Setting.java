package io.shardjdbc.internal.config;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rules.RuleKeys;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * One value of a YAML file, which knows its file, line and path for errors. It has no type until it
 * is asked for one, so a password {@code 0123} and a country {@code NO} stay as they were written.
 */
final class Setting {
    private static final Pattern DURATION = Pattern.compile("([0-9]{1,9}) ?(ms|s|m|h|d|w)");
    private static final String MERGE = "<<";

    private final ConfigFile source;
    private final String path;
    private final int line;
    private final Node node;

    Setting(ConfigFile source, Node root) {
        this(source, "", root, root);
    }

    private Setting(ConfigFile source, String path, Node at, Node node) {
        this.source = source;
        this.path = path;
        this.line = at.getStartMark().map(Mark::getLine).orElse(0) + 1;
        this.node = node;
    }

    ConfigFile source() {
        return source;
    }

    /** Returns the file, line and path, as an error begins. */
    String where() {
        return source + ":" + line + (path.isEmpty() ? "" : ": " + path);
    }

    SQLException error(String problem) {
        return Errors.configuration(where() + ": " + problem);
    }

    /** Makes something of this setting, and blames the setting for an {@code IllegalArgumentException}. */
    <T> T checked(Supplier<T> making) throws SQLException {
        try {
            return making.get();
        } catch (IllegalArgumentException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }

    /** Whether the key has nothing after it. */
    boolean isAbsent() {
        return node instanceof ScalarNode scalar
                && scalar.isPlain()
                && scalar.getAnchor().isEmpty()
                && scalar.getTag().getValue().startsWith(Tag.PREFIX)
                && List.of("", "~", "null").contains(scalar.getValue());
    }

    boolean isScalar() {
        return node instanceof ScalarNode;
    }

    boolean isMap() {
        return node instanceof MappingNode;
    }

    boolean isQuoted() {
        return node instanceof ScalarNode scalar && !scalar.isPlain();
    }

    /** Returns the text, which may be empty. No error here shows it. */
    String text() throws SQLException {
        if (!(node instanceof ScalarNode scalar)) {
            throw error("expected a single value; one that starts with { or [ needs quotes");
        } else if (scalar.getTag().getValue().startsWith("!")
                || (scalar.isPlain() && scalar.getValue().isEmpty())) {
            throw error("expected a value; one that starts with !, & or # needs quotes");
        }
        return checked(() -> Placeholders.fill(scalar.getValue()));
    }

    /** Returns text that says something, without the spaces around it. */
    String name() throws SQLException {
        String name = text().strip();
        if (name.isEmpty()) {
            throw error("it is empty");
        }
        return name;
    }

    /** Returns the name, which must be one of the choices; {@code what} is what they are, for the error. */
    String oneOf(String what, Collection<String> choices) throws SQLException {
        String name = name();
        if (!choices.contains(name)) {
            throw error("there is no " + what + " '" + name + "'. " + Nearest.hint(name, choices));
        }
        return name;
    }

    long number(long least, long most) throws SQLException {
        String text = name();
        String digits = text.replaceAll("(?<=[0-9])_(?=[0-9])", "");
        Long number = RuleKeys.int64(digits);
        if (number == null || number < least || number > most) {
            String range = most == Long.MAX_VALUE ? "of at least " + least : "from " + least + " to " + most;
            throw error("expected a whole number " + range + ", not '" + text + "'");
        }
        return number;
    }

    int integer(int least, int most) throws SQLException {
        return (int) number(least, most);
    }

    boolean flag() throws SQLException {
        return switch (name().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw error("expected true or false, not '" + name() + "'");
        };
    }

    Duration duration() throws SQLException {
        Matcher parts = DURATION.matcher(name());
        if (!parts.matches() || Long.parseLong(parts.group(1)) == 0) {
            throw error("expected a time above zero such as 500ms, 30s, 10m, 12h, 10d or 2w, not '" + name() + "'");
        }
        long amount = Long.parseLong(parts.group(1));
        return switch (parts.group(2)) {
            case "ms" -> Duration.ofMillis(amount);
            case "s" -> Duration.ofSeconds(amount);
            case "m" -> Duration.ofMinutes(amount);
            case "h" -> Duration.ofHours(amount);
            case "d" -> Duration.ofDays(amount);
            default -> Duration.ofDays(7 * amount);
        };
    }

    /** Returns the items of a list. Anything else is a list of one. */
    List<Setting> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream()
                        .map(item -> new Setting(source, path, item, item))
                        .toList()
                : List.of(this);
    }

    /** Returns the names in a list, none of them twice. */
    List<String> names() throws SQLException {
        Map<String, String> names = new LinkedHashMap<>();
        for (Setting item : items()) {
            if (names.put(item.name(), item.name()) != null) {
                throw item.error("'" + item.name() + "' is listed twice");
            }
        }
        return new ArrayList<>(names.keySet());
    }

    /** Returns a map whose keys are fixed; any other key is an error. */
    Section section(String... keys) throws SQLException {
        return new Section(this, entries(), List.of(keys));
    }

    /** Returns the entries of a map in the order written, and then those that {@code <<} merges in. */
    Map<String, Setting> entries() throws SQLException {
        Map<String, Setting> entries = new LinkedHashMap<>();
        if (isAbsent()) {
            return entries;
        }
        if (!(node instanceof MappingNode map) || map.isRecursive()) {
            throw error("expected keys with values, as in `key: value`, with a space after each colon");
        }
        List<Setting> merged = new ArrayList<>();
        for (NodeTuple entry : map.getValue()) {
            if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                throw error("a key must be a name; a value that starts with { needs quotes");
            }
            String inner = (path.isEmpty() ? "" : path + ".") + key.getValue();
            Setting value = new Setting(source, inner, key, entry.getValueNode());
            if (key.isPlain() && key.getValue().equals(MERGE)) {
                merged.addAll(value.items());
                continue;
            }
            Setting earlier = entries.put(key.getValue(), value);
            if (earlier != null) {
                throw value.error("'" + key.getValue() + "' is given twice, first on line " + earlier.line);
            }
        }
        for (Setting other : merged) {
            new Setting(source, path, other.node, other.node).entries().forEach(entries::putIfAbsent);
        }
        return entries;
    }

    /** Returns what each entry of a map reads as. */
    <T> Map<String, T> map(Section.Reading<T> reading) throws SQLException {
        Map<String, T> values = new LinkedHashMap<>();
        for (Map.Entry<String, Setting> entry : entries().entrySet()) {
            values.put(entry.getKey(), reading.of(entry.getValue()));
        }
        return values;
    }

    /** Returns an error on the line of one of this map's entries, without repeating its key. */
    SQLException errorAt(Setting entry, String problem) {
        return Errors.configuration(source + ":" + entry.line + (path.isEmpty() ? "" : ": " + path) + ": " + problem);
    }
}
