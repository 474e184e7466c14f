package io.shardjdbc.benchmark.harness;

import java.util.List;
import java.util.Map;

/**
 * Where a row's tables go, in terms that both this driver and ShardingSphere can be configured from.
 *
 * @param keys each sharded table's key, of which the remainder is the shard
 * @param joined lists of tables that are joined on their shard keys, each with commas between its names
 * @param numbered the tables whose column {@code id} is generated
 */
public record Sharding(
        int shards, Map<String, String> keys, List<String> joined, List<String> broadcast, List<String> numbered) {
    public Sharding(int shards, Map<String, String> keys, List<String> joined) {
        this(shards, keys, joined, List.of(), List.of());
    }

    /** The driver's configuration after its nodes, with these further entries for each sharded table. */
    public String yaml(String entries) {
        StringBuilder yaml = new StringBuilder("tables:\n");
        keys.forEach((table, key) -> yaml.append("  %s: {key: %s, rule: {type: mod, count: %d}%s}\n"
                .formatted(table, key, shards, entries.isEmpty() ? "" : ", " + entries)));
        broadcast.forEach(table -> yaml.append("  %s: {broadcast: true}\n".formatted(table)));
        return yaml.toString();
    }
}
