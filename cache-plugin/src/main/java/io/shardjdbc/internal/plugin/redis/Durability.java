package io.shardjdbc.internal.plugin.redis;

import java.util.Map;
import java.util.Optional;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

/** Finds out whether a server keeps what it is given. */
final class Durability {
    private static final String OR_RELAX = ", or accept the risk with `durability: relaxed` under `redis`";
    private static final int REPLICA_MILLIS = 2_000;

    private Durability() {}

    static Optional<String> risk(Jedis server, boolean acceptUnsynced) {
        // The volatile-* policies take only keys that expire, which offloaded values never do.
        if (server.info("memory").contains("maxmemory_policy:allkeys")) {
            return Optional.of("it evicts keys when memory is full. Set maxmemory-policy to noeviction");
        } else if (acceptUnsynced) {
            return Optional.empty();
        } else if (!server.info("persistence").contains("aof_enabled:1")) {
            return Optional.of(
                    "it loses recent writes in a crash. Set appendonly yes and appendfsync always" + OR_RELAX);
        }
        try {
            Map<String, String> settings = server.configGet("*appendfsync*");
            return "always".equals(settings.get("appendfsync"))
                            && !"yes".equals(settings.get("no-appendfsync-on-rewrite"))
                    ? Optional.empty()
                    : Optional.of("it answers before a write is on disk. Set appendfsync always and"
                            + " no-appendfsync-on-rewrite no" + OR_RELAX);
        } catch (JedisDataException forbidden) {
            return Optional.of("it does not tell whether it syncs writes. Allow CONFIG GET" + OR_RELAX);
        }
    }

    /**
     * Waits until every replica that the server's {@code INFO replication} lists as online has this connection's writes.
     * A failover goes by the replicas' priority before it looks at which is furthest ahead.
     */
    static void awaitReplicas(Jedis server, String replicationInfo) {
        int online = (int) replicationInfo
                .lines()
                .filter(line -> line.contains("state=online"))
                .count();
        long confirmed = online == 0 ? 0 : server.waitReplicas(online, REPLICA_MILLIS);
        if (confirmed < online) {
            throw new JedisDataException("only %d of %d replicas confirmed the write within %d ms"
                    .formatted(confirmed, online, REPLICA_MILLIS));
        }
    }
}
