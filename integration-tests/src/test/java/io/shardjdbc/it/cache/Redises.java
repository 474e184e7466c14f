package io.shardjdbc.it.cache;

import io.shardjdbc.spi.RedisAddress;
import io.shardjdbc.spi.RedisAddress.RedisLogin;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Ports;
import io.shardjdbc.testkit.RedisServer;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** Redis in each of its arrangements, with a password, and a way to look inside. */
record Redises(RedisAddress address, List<RedisServer> servers) implements AutoCloseable {
    static final String PASSWORD = "s3cret";
    static final int LAST_SLOT = 16383;

    private static final RedisLogin ACCESS = new RedisLogin(null, PASSWORD, 0, false);
    private static final String REQUIRE_PASSWORD = "requirepass " + PASSWORD;

    static Jedis client(String url) {
        return new Jedis(URI.create(url));
    }

    static Redises inProcess() {
        return new Redises(new RedisAddress.InProcess(), List.of());
    }

    static Redises standalone(String... configuration) {
        List<String> lines = new ArrayList<>(List.of(configuration));
        lines.add(REQUIRE_PASSWORD);
        RedisServer server = RedisServer.start(lines.toArray(String[]::new));
        String url = "redis://:" + PASSWORD + "@" + address(server) + "/3";
        return new Redises(new RedisAddress.Standalone(url, new RedisLogin(null, null, 0, false)), List.of(server));
    }

    /** The primary, its replica and one sentinel. */
    static Redises sentinel() {
        String primaryPassword = "masterauth " + PASSWORD;
        RedisServer primary = RedisServer.start(REQUIRE_PASSWORD, primaryPassword, "repl-diskless-sync no");
        RedisServer replica =
                RedisServer.start(REQUIRE_PASSWORD, primaryPassword, "replicaof " + Ports.HOST + " " + primary.port());
        try (Jedis jedis = login(primary)) {
            Await.until("the replica is online", () -> jedis.info("replication").contains("state=online"));
        }
        RedisServer sentinel = RedisServer.startSentinel(
                "sentinel monitor main " + Ports.HOST + " " + primary.port() + " 1",
                "sentinel auth-pass main " + PASSWORD,
                "requirepass watcher");
        return new Redises(
                new RedisAddress.Sentinel(
                        "main", List.of(address(sentinel)), new RedisLogin(null, "watcher", 0, false), ACCESS),
                List.of(primary, replica, sentinel));
    }

    /** Two primaries with half of the slots each. */
    static Redises cluster() {
        int firstBus = Ports.free();
        RedisServer first = RedisServer.start(REQUIRE_PASSWORD, "cluster-enabled yes", "cluster-port " + firstBus);
        RedisServer second = RedisServer.start(REQUIRE_PASSWORD, "cluster-enabled yes", "cluster-port " + Ports.free());
        try (Jedis one = login(first);
                Jedis two = login(second)) {
            one.clusterAddSlotsRange(0, LAST_SLOT / 2);
            two.clusterAddSlotsRange(LAST_SLOT / 2 + 1, LAST_SLOT);
            two.sendCommand(
                    Protocol.Command.CLUSTER,
                    "MEET",
                    Ports.HOST,
                    String.valueOf(first.port()),
                    String.valueOf(firstBus));
            for (Jedis jedis : List.of(one, two)) {
                Await.until("the cluster is up", () -> jedis.clusterInfo().contains("cluster_state:ok"));
            }
        }
        return new Redises(new RedisAddress.RedisCluster(List.of(address(first)), ACCESS), List.of(first, second));
    }

    Jedis login(int server) {
        return login(servers.get(server));
    }

    @Override
    public void close() {
        servers.forEach(RedisServer::close);
    }

    @Override
    public String toString() {
        return address.getClass().getSimpleName();
    }

    private static Jedis login(RedisServer server) {
        return client("redis://:" + PASSWORD + "@" + address(server));
    }

    private static String address(RedisServer server) {
        return Ports.HOST + ":" + server.port();
    }
}
