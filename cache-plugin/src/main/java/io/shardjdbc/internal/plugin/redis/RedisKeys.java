package io.shardjdbc.internal.plugin.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;

/** The names of a cluster's keys. They are a stored format, whose version is the 1 in {@code shard1}. */
record RedisKeys(String clusterId) {
    /** The braces put a table's ledger and counts in one slot of a Redis cluster, as a script needs. */
    String ledger(String table) {
        return "shard1:{" + clusterId + ":" + escape(table) + "}:ledger";
    }

    String counts(String table) {
        return "shard1:{" + clusterId + ":" + escape(table) + "}:counts";
    }

    String result(String table, String digest) {
        return "shard1:" + clusterId + ":" + escape(table) + ":result:" + digest;
    }

    String value(String table, String id) {
        return "shard1:" + clusterId + ":" + escape(table) + ":value:" + id;
    }

    String holds() {
        return "shard1:" + clusterId + ":holds";
    }

    String turn(String job) {
        return "shard1:" + clusterId + ":turn-" + job;
    }

    /** Leaves no colon or brace, and nothing that {@code SCAN} takes for a pattern. */
    private static String escape(String table) {
        return URLEncoder.encode(table, UTF_8).replace("*", "%2A");
    }
}
