package io.shardjdbc.internal.config;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rules.Limits;
import io.shardjdbc.internal.rules.Range;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line {@code keys=shard} of a range or enum map.
 *
 * @param where its file and line, as an error begins
 */
record MapLine(String where, String keys, int shard) {
    private static final Pattern SHARD = Pattern.compile("\\+?([0-9]{1,9})\\s*(?:#.*|//.*)?");

    /** What editors and web pages leave around a value without showing it. */
    private static final Pattern BLANKS = Pattern.compile("^[\\h\\s\\uFEFF\\u200B]++|(?<![\\h\\s])[\\h\\s]++$");

    /** Reads the file that a setting names, skipping blank lines and comments. */
    static List<MapLine> ofFile(Setting file) throws SQLException {
        String name = file.name();
        ConfigFile source = file.checked(() -> file.source().sibling(name));
        String text;
        try {
            text = source.text();
        } catch (SQLException e) {
            throw file.error(String.valueOf(e.getMessage()));
        }
        List<MapLine> lines = new ArrayList<>();
        int number = 0;
        for (String written : text.lines().toList()) {
            number++;
            String line = trim(written);
            if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith("//")) {
                lines.add(parse(source + ":" + number, line));
            }
        }
        if (lines.isEmpty()) {
            throw file.error(source + " maps nothing; it needs lines that end in =0, =1 and so on");
        }
        return lines;
    }

    /** Reads a map written in the YAML itself. */
    static List<MapLine> ofEntries(Setting map) throws SQLException {
        List<MapLine> lines = new ArrayList<>();
        for (var entry : map.entries().entrySet()) {
            Setting shard = entry.getValue();
            lines.add(new MapLine(shard.where(), entry.getKey(), shard.integer(0, Limits.MOST_SHARDS - 1)));
        }
        if (lines.isEmpty()) {
            throw map.error("it maps nothing");
        }
        return lines;
    }

    private static MapLine parse(String where, String line) throws SQLException {
        int sign = line.indexOf('=');
        Matcher shard = SHARD.matcher(trim(line.substring(sign + 1)));
        if (sign <= 0 || !shard.matches() || Integer.parseInt(shard.group(1)) >= Limits.MOST_SHARDS) {
            String shown = line.length() > 80 ? line.substring(0, 80) + "..." : line;
            throw Errors.configuration("%s: the line '%s' is malformed; expected keys=shard, with a shard from 0 to %d"
                    .formatted(where, Secrets.hide(shown), Limits.MOST_SHARDS - 1));
        }
        return new MapLine(where, trim(line.substring(0, sign)), Integer.parseInt(shard.group(1)));
    }

    private static String trim(String text) {
        return BLANKS.matcher(text).replaceAll("");
    }

    Range range() throws SQLException {
        try {
            return Range.parse(keys.replaceAll("\\h", " "), shard);
        } catch (IllegalArgumentException e) {
            throw error("the line '" + keys + "=" + shard + "' is malformed: " + e.getMessage());
        }
    }

    SQLException error(String problem) {
        return Errors.configuration(where + ": " + problem);
    }
}
