package io.shardjdbc.config;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a user says about a cluster. Equal configurations are {@code equals}.
 *
 * @param stagedRows the most rows that one statement may move between nodes
 * @param onceKept how long the token of a once-only write is remembered
 * @param slowStatement how long a statement may take before it is logged as slow
 * @param tables by name as configured, in the order given
 */
public record ClusterConfig(
        List<NodeConfig> nodes,
        String defaultNode,
        boolean readFromReplicas,
        boolean atomicCommit,
        long stagedRows,
        Duration onceKept,
        Duration slowStatement,
        Map<String, TableConfig> tables,
        @Nullable RedisConfig redis,
        @Nullable MemcachedConfig memcached) {

    public ClusterConfig {
        nodes = List.copyOf(nodes);
        tables = Collections.unmodifiableMap(new LinkedHashMap<>(tables));
    }

    /** Returns the node of that name, which must exist. */
    public NodeConfig node(String name) {
        return nodes.stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no node " + name));
    }
}
