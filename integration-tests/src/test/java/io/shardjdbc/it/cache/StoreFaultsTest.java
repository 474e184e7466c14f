package io.shardjdbc.it.cache;

import static io.shardjdbc.it.cache.StoresTest.open;
import static io.shardjdbc.it.cache.StoresTest.started;
import static io.shardjdbc.it.cache.StoresTest.version;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.internal.plugin.StandardCachePlugin;
import io.shardjdbc.internal.plugin.memcached.MemcachedResults;
import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger;
import io.shardjdbc.spi.RedisAddress;
import io.shardjdbc.spi.Stores;
import io.shardjdbc.spi.ValueKey;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.MemcachedServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;

/** The stores when their servers restart, fail over, fill up or are set up unsafely. */
class StoreFaultsTest {
    private static final Counter TOTAL = new Counter("*", "");
    private static final ValueKey KEY = new ValueKey("t", "id");
    private static final byte[] VALUE = {1, 2, 3};

    @Test
    void aRestartKeepsValuesButNoVersionOrCount() throws IOException {
        try (Redises redis = Redises.standalone();
                Stores stores = open(redis)) {
            Ledger ledger = started(stores);
            String before = version(ledger, "a");
            ledger.setCount("t", "a", before, TOTAL, 3L);
            stores.values().put(Map.of(KEY, VALUE), true);
            redis.servers().get(0).restart();

            assertThat(version(started(stores), "a")).isNotNull().isNotEqualTo(before);
            assertThat(ledger.counts("t", null).counts()).isEmpty();
            assertThat(stores.values().get(List.of(KEY))).containsExactly(VALUE);
        }
    }

    @Test
    void aFailoverKeepsValuesButNoVersion() throws IOException {
        try (Redises redis = Redises.sentinel();
                Stores stores = open(redis);
                Jedis sentinel = Redises.client(
                        "redis://:watcher@127.0.0.1:" + redis.servers().get(2).port())) {
            Ledger ledger = started(stores);
            String before = version(ledger, "a");
            stores.values().put(Map.of(KEY, VALUE), true);
            Await.until("the sentinel begins a failover", () -> "OK".equals(sentinel.sentinelFailover("main")));
            redis.servers().get(0).kill();

            Await.until(
                    "the replica has taken over",
                    () -> !ledger.read("t", List.of(), null).overdue().isEmpty());
            assertThat(version(started(stores), "a")).isNotNull().isNotEqualTo(before);
            assertThat(stores.values().get(List.of(KEY))).containsExactly(VALUE);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "maxmemory-policy allkeys-lru, noeviction, false",
        "appendonly no, appendonly yes, true",
        "appendfsync everysec, appendfsync always, true",
        "no-appendfsync-on-rewrite yes, no-appendfsync-on-rewrite no, true",
        "rename-command CONFIG \"\", CONFIG GET, true"
    })
    void anUnsafeSettingIsNamedWithItsRemedy(String setting, String remedy, boolean mayBeAccepted) throws IOException {
        try (Redises redis = Redises.standalone(setting);
                Stores stores = open(redis)) {
            assertThat(stores.values().risk(false)).contains(remedy);
            assertThat(stores.values().risk(true) == null).isEqualTo(mayBeAccepted);
        }
    }

    @Test
    void aFullServerFailsThePut() {
        try (Redises redis = Redises.standalone("maxmemory 1");
                Stores stores = open(redis)) {
            assertThatThrownBy(() -> stores.values().put(Map.of(KEY, VALUE), true))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("OOM");
        }
    }

    @Test
    void noMessageShowsThePassword() {
        RedisAddress.RedisLogin none = new RedisAddress.RedisLogin(null, null, 0, false);
        assertThatThrownBy(() -> new StandardCachePlugin()
                        .open("c", new RedisAddress.Standalone("redis://:top secret@127.0.0.1:1", none), List.of()))
                .hasMessageContaining("percent-encoded")
                .hasMessageNotContaining("secret")
                .hasNoCause();
        try (Redises redis = Redises.standalone()) {
            String url = "redis://:mistyped@127.0.0.1:" + redis.servers().get(0).port();
            try (Stores stores =
                    new StandardCachePlugin().open("c", new RedisAddress.Standalone(url, none), List.of())) {
                assertThatThrownBy(() -> version(stores.ledger(), "a"))
                        .hasMessageContaining("WRONGPASS")
                        .hasMessageNotContaining("mistyped");
            }
        }
    }

    @Test
    void memcachedHoldsPlainBytesAndIsFoundAgainAfterARestart() throws IOException {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (MemcachedServer server = MemcachedServer.start();
                MemcachedResults results = new MemcachedResults("c", List.of(server.address()))) {
            byte[] large = new byte[1_000_100];
            results.put("t", "key", large, Duration.ofDays(400));
            assertThat(results.find("t", "key", entry -> true)).isEqualTo(large);
            assertThat(results.find("t", "key", entry -> false)).isNull();
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !before.contains(thread))
                    .isNotEmpty()
                    .allMatch(Thread::isDaemon);

            server.restart();
            Await.until("the client has reconnected", () -> results.find("t", "key", entry -> true) == null);
        }
    }
}
