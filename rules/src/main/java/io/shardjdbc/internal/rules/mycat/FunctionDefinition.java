package io.shardjdbc.internal.rules.mycat;

import io.shardjdbc.internal.rules.Limits;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Everything that decides where a MyCat function puts a key.
 *
 * @param map the lines {@code left=right} of its map file, weights or saved slots
 * @param count how many data nodes or sub-tables the table lists
 * @param zone the zone that MyCat ran in
 */
public record FunctionDefinition(
        MyCatFunction function,
        Map<String, String> properties,
        List<String> map,
        int count,
        ZoneId zone,
        Release release) {

    public FunctionDefinition {
        properties = Map.copyOf(properties);
        map = List.copyOf(map);
        Limits.count("count", count);
    }

    /** A line of the map, split at its first sign. */
    record Line(String left, String right) {
        int index() {
            try {
                return Integer.parseInt(right);
            } catch (NumberFormatException e) {
                throw malformed("expected a whole number after the =");
            }
        }

        IllegalArgumentException malformed(String problem) {
            return new IllegalArgumentException("the line '" + left + "=" + right + "' is malformed: " + problem);
        }
    }

    List<Line> lines() {
        List<Line> lines = new ArrayList<>();
        for (String line : map) {
            int sign = line.indexOf('=');
            if (sign < 0) {
                throw new IllegalArgumentException("the line '" + line + "' has no =");
            }
            lines.add(new Line(
                    line.substring(0, sign).trim(), line.substring(sign + 1).trim()));
        }
        return lines;
    }

    boolean has(String name) {
        return !properties.getOrDefault(name, "").isEmpty();
    }

    String text(String name) {
        if (!has(name)) {
            throw new IllegalArgumentException("the property " + name + " is missing");
        }
        return text(name, "");
    }

    String text(String name, String fallback) {
        return has(name) ? properties.getOrDefault(name, fallback) : fallback;
    }

    int integer(String name, int fallback) {
        return has(name) ? parse(name, text(name)) : fallback;
    }

    int positive(String name) {
        return Limits.within(name, parse(name, text(name)), 1, Integer.MAX_VALUE);
    }

    int positive(String name, int fallback) {
        return has(name) ? positive(name) : fallback;
    }

    static int parse(String name, String number) {
        try {
            return Integer.parseInt(number.trim());
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(name + " must be a whole number, not '" + number + "'", e);
        }
    }
}
