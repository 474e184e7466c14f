package io.shardjdbc.config;

import io.shardjdbc.internal.config.ClusterReader;
import io.shardjdbc.internal.config.ConfigFile;
import io.shardjdbc.internal.config.Yaml;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.snakeyaml.engine.v2.common.FlowStyle;

/**
 * Configures a cluster in code, over data sources that the application already has. Settings have the
 * names and the checks that they have in YAML.
 *
 * <pre>{@code
 * ClusterConfig config = new ClusterBuilder()
 *         .node("db0", first)
 *         .node("db1", second)
 *         .sharded("orders", "user_id", Map.of("type", "mod", "count", 8))
 *         .broadcast("country")
 *         .build();
 * }</pre>
 */
public final class ClusterBuilder {
    private final Map<String, List<DataSource>> sources = new LinkedHashMap<>();
    private final Map<String, Object> tables = new LinkedHashMap<>();
    private final Map<String, Object> settings = new LinkedHashMap<>();

    /** Starts with no nodes, no tables and the default settings. */
    public ClusterBuilder() {}

    /** Adds a node. The data sources stay the application's to close. */
    public ClusterBuilder node(String name, DataSource primary, DataSource... replicas) {
        addOnce(
                sources,
                name,
                Stream.concat(Stream.of(primary), Stream.of(replicas)).toList());
        return this;
    }

    /** Adds a table that is split over all nodes. */
    public ClusterBuilder sharded(String table, String key, Map<String, ?> rule) {
        return table(table, Map.of("key", key, "rule", rule));
    }

    /** Adds a table with a full copy on every node. */
    public ClusterBuilder broadcast(String table) {
        return table(table, Map.of("broadcast", true));
    }

    /** Adds a table with any of the settings that YAML gives one. Values are maps, lists and scalars. */
    public ClusterBuilder table(String table, Map<String, ?> tableSettings) {
        addOnce(tables, table, tableSettings);
        return this;
    }

    /** Gives a setting of the top level, such as {@code default-node} or {@code redis}. */
    public ClusterBuilder set(String key, Object value) {
        if (key.equals("nodes") || key.equals("tables")) {
            throw new IllegalArgumentException("Add " + key + " one at a time, with node() and table()");
        }
        settings.put(key, value);
        return this;
    }

    /** Fails with {@code F0000} if the settings are wrong. */
    public ClusterConfig build() throws SQLException {
        Map<String, Object> nodes = new LinkedHashMap<>();
        sources.keySet().forEach(name -> nodes.put(name, Map.of()));
        Map<String, Object> cluster = new LinkedHashMap<>(settings);
        cluster.put("nodes", nodes);
        cluster.put("tables", tables);
        return new ClusterConfig(
                ClusterReader.read(Yaml.parse(Yaml.print(cluster, FlowStyle.AUTO), ConfigFile.TEXT), sources));
    }

    private static <T> void addOnce(Map<String, T> map, String name, T value) {
        if (map.putIfAbsent(name, value) != null) {
            throw new IllegalArgumentException(name + " was already added");
        }
    }
}
