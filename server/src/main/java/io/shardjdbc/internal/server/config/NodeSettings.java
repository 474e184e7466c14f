package io.shardjdbc.internal.server.config;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.NodeConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Adapts the nodes' URLs and limits for one of a schema's two clusters: that which counts found rows, or changed ones. */
final class NodeSettings {
    /** With these a node's driver adds no mode, tells each type from the others, and takes no second statement or file from a text. */
    private static final String NODE_OPTIONS =
            "jdbcCompliantTruncation=false&tinyInt1isBit=true&transformedBitIsBoolean=true&yearIsDateType=false"
                    + "&allowMultiQueries=false&allowLocalInfile=false&allowLoadLocalInfile=false&netTimeoutForStreamingResults=0";

    private NodeSettings() {}

    static Configuration adapted(Configuration given, boolean foundRows) {
        UnaryOperator<String> adapted =
                url -> url + (url.contains("?") ? "&" : "?") + NODE_OPTIONS + "&useAffectedRows=" + !foundRows;
        List<NodeConfig> nodes = given.nodes().stream()
                .map(node -> node.adapted(adapted, halved(node.pool()), halved(node.budget(), given)))
                .toList();
        return given.withNodes(nodes);
    }

    /** Each of the two clusters gets half of a limit that the configuration sets. */
    private static Map<String, String> halved(Map<String, String> pool) {
        Map<String, String> half = new HashMap<>(pool);
        half.computeIfPresent(
                "maximumPoolSize",
                (key, size) ->
                        size.matches("[1-9]\\d{0,8}") ? String.valueOf(Math.max(1, Integer.parseInt(size) / 2)) : size);
        return half;
    }

    /** But not so few that one statement could not reach all the nodes that share them. */
    private static NodeConfig.@Nullable Budget halved(NodeConfig.@Nullable Budget budget, Configuration config) {
        if (budget == null) {
            return null;
        }
        int least = 1
                + (int) config.nodes().stream()
                        .filter(node -> budget.equals(node.budget()))
                        .count();
        return new NodeConfig.Budget(
                budget.server(), Math.max(budget.connections() / 2, Math.min(budget.connections(), least)));
    }
}
