package io.shardjdbc.internal.config;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a user says about a cluster. Equal configurations are {@code equals}.
 *
 * @param stagedRows the most rows that one statement may move between nodes
 * @param onceKept how long the token of a once-only write is remembered
 * @param slowStatement how long a statement may take before it is logged as slow
 * @param tables by name as configured, in the order given
 * @param memcached the servers, as {@code host:port}, that hold cached results in place of Redis
 * @param sequences by name in capitals; what {@code NEXT VALUE FOR MYCATSEQ_name} and {@code auto-id} draw from
 */
public record Configuration(
        List<NodeConfig> nodes,
        String defaultNode,
        boolean readFromReplicas,
        boolean atomicCommit,
        boolean atomicSnapshot,
        long stagedRows,
        Duration onceKept,
        Duration slowStatement,
        Map<String, TableConfig> tables,
        @Nullable RedisConfig redis,
        List<String> memcached,
        Naming naming,
        Users users,
        Map<String, IdSource> sequences) {

    /** The name of the sequence that stands for all that are not listed. */
    public static final String ANY_SEQUENCE = "*";

    public Configuration {
        nodes = List.copyOf(nodes);
        tables = Collections.unmodifiableMap(new LinkedHashMap<>(tables));
        sequences = Map.copyOf(sequences);
    }

    /** Returns the source of a sequence, whose name may be in any letter case. */
    public IdSource sequence(String name) {
        IdSource none = new IdSource.Unavailable("the configuration has no sequence " + name);
        return sequences.getOrDefault(name.toUpperCase(Locale.ROOT), sequences.getOrDefault(ANY_SEQUENCE, none));
    }

    /** Returns this configuration for an operator, who can read the nodes' passwords in it and needs no login. */
    public Configuration withoutUsers() {
        return with(nodes, Users.NONE);
    }

    /** Returns this configuration over other nodes, which must include those that it names. */
    public Configuration withNodes(List<NodeConfig> others) {
        return with(others, users);
    }

    private Configuration with(List<NodeConfig> otherNodes, Users otherUsers) {
        return new Configuration(
                otherNodes,
                defaultNode,
                readFromReplicas,
                atomicCommit,
                atomicSnapshot,
                stagedRows,
                onceKept,
                slowStatement,
                tables,
                redis,
                memcached,
                naming,
                otherUsers,
                sequences);
    }

    /** Returns the node of that name, which must exist. */
    public NodeConfig node(String name) {
        return nodes.stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no node " + name));
    }
}
