package io.shardjdbc.benchmark.harness;

/** One way of doing a row's work. */
public record Contender(String name, Work work) {
    public static final String HAND_ROUTED = "hand-routed";
    public static final String PLAIN = "plain database";
    public static final String DRIVER = "shard-jdbc";
    public static final String SHARDINGSPHERE = "ShardingSphere";
}
