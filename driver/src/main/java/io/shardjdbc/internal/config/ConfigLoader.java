package io.shardjdbc.internal.config;

import io.shardjdbc.internal.config.mycat.MyCatConverter;
import io.shardjdbc.internal.config.mycat.MyCatFolder;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads configurations. Whatever is wrong with one is an {@code F0000} that names its file and line. */
public final class ConfigLoader {
    private ConfigLoader() {}

    /**
     * Reads what follows {@code jdbc:shard:} in a URL: a YAML file or a MyCat folder, by its path or
     * after {@code classpath:}.
     */
    public static Configuration load(String location) throws SQLException {
        return load(location, null);
    }

    /** As {@link #load(String)}. Of several MyCat schemas, it takes the user's default if the location names none. */
    public static Configuration load(String location, @Nullable String user) throws SQLException {
        ConfigFile source = source(location);
        if (source.isFolder()) {
            return read(convert(location, user), new ConfigFile(source.name() + " as `shard convert` prints it"));
        } else if (location.contains("?") && source.exists()) {
            throw Errors.configuration(source + ": the URL of a YAML file takes no options."
                    + " Those of the database driver go on the nodes' URLs");
        }
        return read(source.text(), source);
    }

    /** Reads the YAML itself. Its map files are relative to the working directory, unless on {@code classpath:}. */
    public static Configuration fromYaml(String text) throws SQLException {
        return read(text, ConfigFile.TEXT);
    }

    /** Returns a YAML file as it was written, with nothing filled in; null for a MyCat folder. */
    public static @Nullable String text(String location) throws SQLException {
        ConfigFile source = source(location);
        return source.isFolder() ? null : source.text();
    }

    /** Returns the YAML that means the same as a MyCat folder, passwords included. */
    public static String convert(String location, @Nullable String user) throws SQLException {
        ConfigFile source = source(location);
        if (!source.isFolder() || !new ConfigFile(source.name() + "/schema.xml").exists()) {
            throw Errors.configuration(source + ": expected a YAML file, or a MyCat folder that holds schema.xml");
        }
        int mark = location.indexOf('?');
        return MyCatConverter.toYaml(MyCatFolder.of(source, mark < 0 ? "" : location.substring(mark + 1)), user);
    }

    /** Returns the rule that a {@link TablePlacement.Sharded#ruleDescription} describes. */
    public static Rule rule(String description) throws SQLException {
        return RuleReader.read(Yaml.parse(description, new ConfigFile("the recorded rule")))
                .rule();
    }

    /** Returns the placement whose rule and names have these descriptions. */
    public static TablePlacement sharded(String key, String rule, String names, List<String> nodes)
            throws SQLException {
        Rule read = rule(rule);
        ShardNames named = names.startsWith("[")
                ? new NameList(
                        Yaml.parse(names, new ConfigFile("the recorded names")).names())
                : new NamePattern(names, read);
        return new TablePlacement.Sharded(key, read, rule, nodes, named);
    }

    private static Configuration read(String yaml, ConfigFile source) throws SQLException {
        return ClusterReader.read(Yaml.parse(yaml, source), Map.of());
    }

    private static ConfigFile source(String location) throws SQLException {
        String name = location.split("\\?", -1)[0];
        if (name.isBlank()) {
            throw Errors.configuration("The URL names no configuration. Write jdbc:shard:conf/shard.yaml,"
                    + " or jdbc:shard:classpath:shard.yaml");
        }
        try {
            return ConfigFile.named(name);
        } catch (IllegalArgumentException e) {
            throw Errors.configuration(new ConfigFile(name) + ": this is not a path");
        }
    }
}
