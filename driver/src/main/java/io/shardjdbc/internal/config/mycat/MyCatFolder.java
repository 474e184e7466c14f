package io.shardjdbc.internal.config.mycat;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.config.ConfigFile;
import io.shardjdbc.internal.config.Nearest;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rules.mycat.Release;
import java.io.IOException;
import java.io.StringReader;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * MyCat's {@code conf} folder, with what its files do not record and the URL must say.
 *
 * @param schema null if the URL names none
 */
public record MyCatFolder(ConfigFile folder, @Nullable String schema, Release release, ZoneId zone) {
    private static final List<String> OPTIONS = List.of("schema", "mycatVersion", "zone");
    private static final Pattern VERSION_LINE = Pattern.compile("(?m)^\\s*MavenVersion\\s+(\\S+)");

    /** Takes the options from the query of a URL, without its question mark. */
    public static MyCatFolder of(ConfigFile folder, String query) throws SQLException {
        try {
            Map<String, String> options = options(query);
            String version =
                    options.containsKey("mycatVersion") ? options.get("mycatVersion") : recordedVersion(folder);
            String zone = options.get("zone");
            return new MyCatFolder(
                    folder,
                    options.get("schema"),
                    Release.of(version),
                    zone == null ? ZoneId.systemDefault() : ZoneId.of(zone));
        } catch (IllegalArgumentException | DateTimeException e) {
            throw Errors.configuration(folder + ": " + e.getMessage());
        }
    }

    private static Map<String, String> options(String query) {
        Map<String, String> options = new HashMap<>();
        for (String option : query.split("&", -1)) {
            String[] parts = option.split("=", 2);
            if (parts.length == 2 && OPTIONS.contains(parts[0])) {
                // The plus of zone=+08:00 is no space.
                options.put(parts[0], URLDecoder.decode(parts[1].replace("+", "%2B"), UTF_8));
            } else if (!option.isEmpty()) {
                throw new IllegalArgumentException(
                        "the URL takes no option '" + parts[0] + "'. " + Nearest.hint(parts[0], OPTIONS));
            }
        }
        return options;
    }

    private static String recordedVersion(ConfigFile folder) throws SQLException {
        ConfigFile file = new ConfigFile(folder.name() + "/../version.txt");
        Matcher line = VERSION_LINE.matcher(file.exists() ? text(file) : "");
        return line.find() ? line.group(1) : Release.LATEST.version();
    }

    ConfigFile file(String name) {
        return new ConfigFile(folder.name() + (folder.name().endsWith("/") ? "" : "/") + name);
    }

    /** Returns the entries of a properties file, sorted; none if it does not exist. */
    Map<String, String> properties(String name) throws SQLException {
        ConfigFile file = file(name);
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(file.exists() ? text(file) : ""));
        } catch (IOException | IllegalArgumentException e) {
            throw Errors.configuration(file + ": the file cannot be read: " + e.getMessage(), e);
        }
        Map<String, String> entries = new TreeMap<>();
        properties.forEach(
                (key, value) -> entries.put(key.toString(), value.toString().trim()));
        return entries;
    }

    /** Returns the lines of a map file that MyCat does not skip. */
    List<String> mapLines(String name) throws SQLException {
        List<String> lines = text(file(name))
                .lines()
                .map(String::trim)
                .filter(line -> line.contains("=") && !line.startsWith("#") && !line.startsWith("//"))
                .toList();
        if (lines.stream().anyMatch(line -> line.contains("\uFFFD"))) {
            throw Errors.configuration(file(name) + ": the file is not UTF-8 text; save it in that encoding");
        }
        return lines;
    }

    /** Bytes that are not UTF-8 are let through, since comments in these files are often in another encoding. */
    private static String text(ConfigFile file) throws SQLException {
        return new String(file.bytes(), UTF_8).replace("\uFEFF", "");
    }
}
