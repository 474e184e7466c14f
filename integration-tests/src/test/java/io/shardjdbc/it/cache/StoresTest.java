package io.shardjdbc.it.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.internal.plugin.StandardCachePlugin;
import io.shardjdbc.internal.plugin.redis.RedisStores;
import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger;
import io.shardjdbc.spi.Stores;
import io.shardjdbc.spi.ValueKey;
import io.shardjdbc.spi.ValueStore;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Ports;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.MigrateParams;

/** What the plug-in's interface promises, on every kind of store. */
class StoresTest {
    private static final Duration LONG = Duration.ofHours(1);
    private static final Counter BOB = new Counter("name=bob", "Bob Jr");
    private static final Redises CLUSTER = Redises.cluster();
    private static final List<Redises> ALL =
            List.of(Redises.inProcess(), Redises.standalone(), Redises.sentinel(), CLUSTER);

    @AfterAll
    static void stop() {
        ALL.forEach(Redises::close);
    }

    static Stores open(Redises redis) {
        return new StandardCachePlugin().open(UUID.randomUUID().toString(), redis.address(), List.of());
    }

    /** The ledger, with the mark that it starts with cleared. */
    static Ledger started(Stores stores) throws IOException {
        Ledger ledger = stores.ledger();
        Ledger.Standing first = ledger.read("t", List.of("a"), null);
        assertThat(first.version()).isNull();
        assertThat(ledger.clear("t", first.overdue())).isEqualTo(1);
        return ledger;
    }

    static String version(Ledger ledger, String topic) throws IOException {
        return ledger.read("t", List.of(topic), null).version();
    }

    private static Long count(Ledger ledger, Counter counter) throws IOException {
        return ledger.read("t", List.of("a"), counter).count();
    }

    @ParameterizedTest(autoCloseArguments = false)
    @FieldSource("ALL")
    void aTopicHasNoVersionUntilItsLastWriterFinishes(Redises redis) throws IOException {
        try (Stores stores = open(redis)) {
            Ledger ledger = started(stores);
            String a = version(ledger, "a");
            String b = version(ledger, "b");
            ledger.mark("t", "one", Set.of("a"), LONG);
            ledger.mark("t", "two", Set.of("a"), LONG);
            ledger.finish("t", "one", Map.of());
            assertThat(version(ledger, "a")).isNull();
            ledger.finish("t", "two", Map.of());
            assertThat(version(ledger, "a")).isNotNull().isNotEqualTo(a);
            assertThat(version(ledger, "b")).isNotNull().isEqualTo(b);

            ledger.mark("t", "three", Set.of(Ledger.EVERYTHING), LONG);
            assertThat(version(ledger, "b")).isNull();
            ledger.finish("t", "three", Map.of());
            assertThat(version(ledger, "b")).isNotNull().isNotEqualTo(b);
        }
    }

    @ParameterizedTest(autoCloseArguments = false)
    @FieldSource("ALL")
    void deltasApplyOnceAndOnlyToTheValueThatWasCounted(Redises redis) throws IOException {
        try (Stores stores = open(redis)) {
            Ledger ledger = started(stores);
            String first = version(ledger, "a");
            assertThat(ledger.setCount("t", "a", first, BOB, 5_000_000_000L)).isTrue();
            ledger.mark("t", "w", Set.of("a"), LONG);
            assertThat(count(ledger, BOB)).isNull();
            ledger.finish("t", "w", Map.of(BOB, -2L, new Counter("name=al", "Al"), 1L));
            assertThat(ledger.counts("t", null).counts()).isEqualTo(Map.of(BOB, 4_999_999_998L));
            assertThat(ledger.setCount("t", "a", first, BOB, 1L)).isFalse();

            Counter otherSpelling = new Counter(BOB.slot(), "BOB JR");
            assertThat(count(ledger, otherSpelling)).isNull();
            ledger.mark("t", "w", Set.of("a"), LONG);
            ledger.finish("t", "w", Map.of(otherSpelling, 1L));
            assertThat(count(ledger, BOB)).isNull();

            assertThat(ledger.setCount("t", "a", version(ledger, "a"), BOB, 7L)).isTrue();
            ledger.finish("t", "w", Map.of(BOB, 1L));
            assertThat(count(ledger, BOB)).as("after a finish with no mark").isNull();
        }
    }

    @ParameterizedTest(autoCloseArguments = false)
    @FieldSource("ALL")
    void aRecountGetsTheDeltasThatFollowItsStart(Redises redis) throws IOException {
        try (Stores stores = open(redis)) {
            Ledger ledger = started(stores);
            String first = version(ledger, "a");
            String ticket = ledger.beginCount("t", "a", first, BOB);
            String spoiled = ledger.beginCount("t", "a", first, new Counter(BOB.slot(), "BOB JR"));
            ledger.mark("t", "w", Set.of("a"), LONG);
            ledger.finish("t", "w", Map.of(BOB, 2L));
            assertThat(ledger.beginCount("t", "a", first, BOB)).isNull();
            assertThat(ledger.endCount("t", spoiled, 1)).isFalse();
            assertThat(ledger.endCount("t", ticket, 40)).isTrue();
            assertThat(count(ledger, BOB)).isEqualTo(42);
            ledger.forget("t", List.of(BOB));
            assertThat(count(ledger, BOB)).isNull();

            ticket = ledger.beginCount("t", "a", version(ledger, "a"), BOB);
            ledger.finish("t", "unmarked", Map.of());
            assertThat(ledger.endCount("t", ticket, 40)).isFalse();
        }
    }

    @ParameterizedTest(autoCloseArguments = false)
    @FieldSource("ALL")
    void anOverdueMarkStandsUntilItIsCleared(Redises redis) throws IOException {
        try (Stores stores = open(redis)) {
            Ledger ledger = started(stores);
            ledger.setCount("t", "a", version(ledger, "a"), BOB, 1L);
            ledger.mark("t", "dead", Set.of("a"), Duration.ZERO);
            ledger.mark("t", "alive", Set.of("b"), LONG);
            assertThat(ledger.read("t", List.of("a"), BOB)).isEqualTo(new Ledger.Standing(null, null, List.of("dead")));
            assertThat(ledger.clear("t", List.of("dead", "unknown"))).isEqualTo(1);
            assertThat(version(ledger, "a")).isNotNull();
            assertThat(version(ledger, "b")).isNull();
            assertThat(count(ledger, BOB)).isNull();
        }
    }

    @ParameterizedTest(autoCloseArguments = false)
    @FieldSource("ALL")
    void valuesAreStoredListedAndDeletedByTable(Redises redis) throws IOException {
        try (Stores stores = open(redis)) {
            ValueStore store = stores.values();
            assertThat(store.risk(false)).isNull();
            Map<ValueKey, byte[]> values = new HashMap<>();
            for (int i = 0; i < 50; i++) {
                values.put(new ValueKey("t*", "id" + i), new byte[] {0, (byte) i, '\r', '\n', -1});
                values.put(new ValueKey("t*:value", "other" + i), "x".getBytes(UTF_8));
            }
            store.put(values, true);
            List<ValueKey> keys = new ArrayList<>(values.keySet());
            keys.add(7, new ValueKey("t*", "missing"));
            assertThat(store.get(keys))
                    .containsExactlyElementsOf(keys.stream().map(values::get).toList());

            List<ValueKey> garbage = List.of(new ValueKey("t*", "id1"), new ValueKey("t*", "id2"));
            store.delete(garbage);
            assertThat(store.get(garbage)).containsOnlyNulls();
            Set<String> ids = new HashSet<>();
            store.forEachId("t*", ids::add);
            assertThat(ids).hasSize(48).allMatch(id -> id.startsWith("id"));
        }
    }

    @ParameterizedTest(autoCloseArguments = false)
    @FieldSource("ALL")
    void aLapsedHoldCannotBeRenewed(Redises redis) throws IOException {
        try (Stores stores = open(redis)) {
            ValueStore store = stores.values();
            store.hold("brief", Duration.ofMillis(1), false);
            store.hold("long", LONG, false);
            Await.until("the brief hold lapses", () -> store.holders().equals(Set.of("long")));
            assertThat(store.hold("brief", LONG, true)).isFalse();
            assertThat(store.hold("long", LONG, true)).isTrue();
            store.release(List.of("long"));
            assertThat(store.holders()).isEmpty();
        }
    }

    @ParameterizedTest(autoCloseArguments = false)
    @FieldSource("ALL")
    void oneCallerGetsEachTurn(Redises redis) throws IOException {
        try (Stores stores = open(redis)) {
            assertThat(stores.takeTurn("job", LONG)).isTrue();
            assertThat(stores.takeTurn("job", LONG)).isFalse();
            assertThat(stores.takeTurn("other", LONG)).isTrue();
        }
    }

    @Test
    void valuesAreFoundWhileAndAfterTheirSlotMoves() throws IOException {
        try (Stores stores = new RedisStores("moving", CLUSTER.address());
                Jedis one = CLUSTER.login(0);
                Jedis two = CLUSTER.login(1)) {
            Map<ValueKey, byte[]> values = new HashMap<>();
            for (int i = 0; i < 20; i++) {
                values.put(new ValueKey("t", "id" + i), new byte[] {(byte) i});
            }
            List<ValueKey> keys = List.copyOf(values.keySet());
            List<byte[]> expected = keys.stream().map(values::get).toList();
            stores.values().put(values, true);

            int slot = (int) one.clusterKeySlot(one.keys("*moving*").iterator().next());
            two.clusterSetSlotImporting(slot, one.clusterMyId());
            one.clusterSetSlotMigrating(slot, two.clusterMyId());
            one.migrate(
                    Ports.HOST,
                    CLUSTER.servers().get(1).port(),
                    0,
                    30_000,
                    new MigrateParams().auth(Redises.PASSWORD),
                    one.clusterGetKeysInSlot(slot, 100).toArray(String[]::new));
            assertThat(stores.values().get(keys)).containsExactlyElementsOf(expected);

            two.clusterSetSlotNode(slot, two.clusterMyId());
            one.clusterSetSlotNode(slot, two.clusterMyId());
            assertThat(stores.values().get(keys)).containsExactlyElementsOf(expected);
        }
    }
}
