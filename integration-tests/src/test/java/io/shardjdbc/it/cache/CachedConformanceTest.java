package io.shardjdbc.it.cache;

import io.shardjdbc.it.differential.ConformanceSuite;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.RedisServer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.TestFactory;

/** The conformance suite with {@code orders.note} offloaded, orders counted, and every table cached. */
class CachedConformanceTest {
    private static String configure(String tables) {
        String cached = tables.replaceAll("(?m)^( +\\w+: +\\{)", "$1cache: {ttl: 10m}, ")
                .replaceFirst("(?m)^( +orders: +\\{)", "$1offload: [note], counters: [user_id, status], ");
        if (!cached.contains("[user_id, status], cache:")) {
            throw new IllegalStateException("The options were not added to:\n" + tables);
        }
        return Rig.yaml(RedisServer.sharedUrl(), cached);
    }

    @TestFactory
    Stream<DynamicContainer> answersAsOneDatabaseDoes() {
        return ConformanceSuite.tests(
                CachedConformanceTest::configure, Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL);
    }
}
