package io.shardjdbc.config;

import io.shardjdbc.error.Errors;
import io.shardjdbc.rules.Rule;
import java.sql.SQLException;
import java.util.Map;

/** Reads configurations. Whatever is wrong with one is an {@code F0000} that names its file and line. */
public final class ConfigLoader {
    private ConfigLoader() {}

    /** Reads what follows {@code jdbc:shard:} in a URL: a path, or {@code classpath:} and a resource. */
    public static ClusterConfig load(String location) throws SQLException {
        if (location.isBlank()) {
            throw Errors.configuration("The URL names no configuration. Write jdbc:shard:conf/shard.yaml,"
                    + " or jdbc:shard:classpath:shard.yaml");
        }
        Source source = new Source(location);
        try {
            return ClusterReader.read(Yaml.parse(source.text(), source), Map.of());
        } catch (IllegalArgumentException e) {
            throw Errors.configuration(source + ": this is not a path");
        }
    }

    /** Reads the YAML itself. Its map files are relative to the working directory, unless on {@code classpath:}. */
    public static ClusterConfig fromYaml(String text) throws SQLException {
        return ClusterReader.read(Yaml.parse(text, Source.TEXT), Map.of());
    }

    /** Returns the rule that a {@link Placement.Sharded#ruleDescription} describes. */
    public static Rule rule(String description) throws SQLException {
        return RuleReader.read(Yaml.parse(description, new Source("the recorded rule"))).rule();
    }
}
