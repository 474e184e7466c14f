package io.shardjdbc.it.cache;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static io.shardjdbc.testkit.Sql.execute;
import static io.shardjdbc.testkit.Sql.number;
import static io.shardjdbc.testkit.Sql.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.FixtureBuilder;
import io.shardjdbc.testkit.MemcachedServer;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.TcpProxy;
import io.shardjdbc.testkit.Trap;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class CachedResultsTest {
    private static final String TABLES = """
            tables:
              t: {%1$s, cache: {ttl: 10m}}
              u: {%1$s, cache: {ttl: 10m}}
              b: {broadcast: true, cache: {ttl: 10m}}
            """.formatted(Rig.BY_ID);
    private static final String SUM = "SELECT SUM(v) FROM t";
    private static final String JOIN = "SELECT SUM(t.v * u.n) FROM t JOIN u ON u.t_id = t.id";

    private static Rig filled(FixtureBuilder nodes, String tables) throws SQLException {
        Rig rig = Rig.of(nodes, tables);
        execute(
                rig.db().sharded(),
                "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE u (id INT PRIMARY KEY, t_id INT, n INT)",
                "CREATE TABLE b (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE unlisted (v INT)",
                "INSERT INTO t VALUES (1, 10), (2, 20), (4, 40)",
                "INSERT INTO u VALUES (1, 2, 1)",
                "INSERT INTO b VALUES (1, 1)",
                "INSERT INTO unlisted VALUES (1)");
        return rig;
    }

    private static Rig filled(Engine engine) throws SQLException {
        return filled(Fixture.builder(engine), TABLES);
    }

    /** A busy machine may take longer to clear a table's first mark than a read waits for it. */
    private static void awaitCached(Rig rig, Connection reader, String query) throws SQLException {
        Await.until(query + " is cached", () -> {
            // A text of its own, since a failed try may cache the rows as they are meanwhile.
            String probe = query + " /* " + System.nanoTime() + " */";
            List<String> before = rows(reader, probe);
            rig.behindItsBack("UPDATE t_0 SET v = v + 1000");
            List<String> after = rows(reader, probe);
            rig.behindItsBack("UPDATE t_0 SET v = v - 1000");
            return before.equals(after);
        });
        rows(reader, query);
    }

    static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void everyKindOfWriteInAnotherProcessEndsAResult(Engine engine) throws SQLException {
        try (Rig rig = filled(engine);
                Connection writer = rig.otherProcess()) {
            Connection reader = rig.db().sharded();
            awaitCached(rig, reader, JOIN);
            execute(writer, "UPDATE u SET n = 3 WHERE id = 1");
            assertThat(number(reader, JOIN)).isEqualTo(60);

            String all = "SELECT * FROM t CROSS JOIN b ORDER BY t.id";
            List<String> last = rows(reader, all);
            for (String write : List.of(
                    "INSERT INTO t VALUES (3, 30)",
                    "INSERT INTO t SELECT id + 11, v FROM t",
                    "UPDATE t SET v = v + 1 WHERE v > 15",
                    "UPDATE t SET id = 5 WHERE id = 4",
                    "DELETE FROM t WHERE id = 1",
                    "UPDATE b SET v = 2",
                    "ALTER TABLE t ADD COLUMN w INT",
                    "TRUNCATE TABLE t")) {
                execute(writer, write);
                List<String> now = rows(reader, all);
                assertThat(now).as(write).isNotEqualTo(last).isEqualTo(rows(writer, all + " /* another text */"));
                last = now;
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aWriteToOneKeySparesResultsOfOthers(Engine engine) throws SQLException {
        try (Rig rig = filled(engine)) {
            Connection db = rig.db().sharded();
            String one = "SELECT v FROM t WHERE id = ?";
            awaitCached(rig, db, SUM);
            assertThat(number(db, one, 2)).isEqualTo(20);
            assertThat(number(db, one, 4)).isEqualTo(40);
            assertThat(rows(db, one, 7)).isEmpty();
            rig.behindItsBack("UPDATE t_0 SET v = -1 WHERE id = 2");

            execute(db, "UPDATE t SET v = 41 WHERE id = 4", "INSERT INTO t VALUES (7, 70)");
            assertThat(number(db, one, 4)).isEqualTo(41);
            assertThat(number(db, one, 7)).isEqualTo(70);
            assertThat(number(db, one, 2)).isEqualTo(20);

            assertThat(rows(db, one, 9)).isEmpty();
            execute(db, "UPDATE t SET id = 9 WHERE id = 7");
            assertThat(rows(db, one, 7)).isEmpty();
            assertThat(number(db, one, 9)).isEqualTo(70);

            execute(db, "UPDATE t SET v = 0 WHERE v = 10");
            assertThat(number(db, one, 2)).isEqualTo(-1);
        }
    }

    @Test
    void anUncommittedValueIsNeverCached() throws SQLException {
        try (Rig rig = filled(Engine.POSTGRESQL);
                Connection writer = rig.db().connect()) {
            awaitCached(rig, rig.db().sharded(), SUM);
            writer.setAutoCommit(false);
            execute(writer, "UPDATE t SET v = 0");
            assertThat(number(writer, SUM)).isZero();
            assertThat(number(rig.db().sharded(), SUM)).isEqualTo(70);
            writer.rollback();
            writer.setAutoCommit(true);
            assertThat(number(writer, SUM)).isEqualTo(70);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void readsThatMayChangeByThemselvesAreNotCached(Engine engine) throws SQLException {
        try (Rig rig = filled(engine)) {
            Connection db = rig.db().sharded();
            awaitCached(rig, db, SUM);
            List<String> queries = new ArrayList<>(List.of(
                    "SELECT v FROM t WHERE id = 2 FOR UPDATE",
                    "SELECT v FROM t WHERE id = 2 AND CURRENT_TIMESTAMP IS NOT NULL",
                    "SELECT t.v FROM t, unlisted WHERE id = 2",
                    "SELECT v FROM t WHERE id = 2 AND EXISTS (SELECT 1 FROM information_schema.schemata)"));
            queries.addAll(
                    engine.isMySqlFamily()
                            ? List.of(
                                    "SELECT v FROM t WHERE id = 2 AND RAND() < 2",
                                    "SELECT v FROM t WHERE id = 2 AND @unset IS NULL",
                                    "SELECT SQL_NO_CACHE v FROM t WHERE id = 2")
                            : List.of(
                                    "SELECT v FROM t WHERE id = 2 AND random() < 2",
                                    "SELECT v FROM t WHERE id = 2 AND DATE '2000-01-01' < 'today'"));
            for (String query : queries) {
                long before = number(db, query);
                rig.behindItsBack("UPDATE t_0 SET v = v + 1");
                assertThat(number(db, query)).as(query).isEqualTo(before + 1);
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void settingsAndRowLimitsArePartOfTheKey(Engine engine) throws SQLException {
        try (Rig rig = filled(engine);
                Statement statement = rig.db().sharded().createStatement()) {
            Connection db = rig.db().sharded();
            awaitCached(rig, db, SUM);
            String third = "SELECT v / 3 FROM t WHERE id = 1";
            assertThat(rows(db, third)).containsExactly("3.3333");
            execute(db, "SET div_precision_increment = 1");
            assertThat(rows(db, third)).containsExactly("3.3");

            statement.setMaxRows(1);
            try (ResultSet limited = statement.executeQuery("SELECT id FROM t")) {
                assertThat(List.of(limited.next(), limited.next())).containsExactly(true, false);
            }
            assertThat(rows(db, "SELECT id FROM t")).hasSize(3);
        }
    }

    @Test
    void aResultEndsWithItsTimeToLive() throws SQLException {
        try (Rig rig = filled(Fixture.builder(Engine.H2), TABLES.replace("10m", "1s"))) {
            awaitCached(rig, rig.db().sharded(), SUM);
            rig.behindItsBack("UPDATE t_0 SET v = 0");
            Await.until("the result has expired", () -> number(rig.db().sharded(), SUM) == 10);
        }
    }

    @Test
    void aResultTooLargeToCacheArrivesWhole() throws SQLException {
        try (Rig rig = filled(Engine.POSTGRESQL)) {
            awaitCached(rig, rig.db().sharded(), SUM);
            List<String> large = rows(rig.db().sharded(), "SELECT id, repeat('x', 600000) FROM t ORDER BY id");
            assertThat(large)
                    .extracting(row -> row.charAt(0) + " " + row.length())
                    .containsExactly("1 600002", "2 600002", "4 600002");
        }
    }

    @Test
    void aSlowReaderCannotStoreAnOldValueAfterACommit() throws Exception {
        try (Rig rig = filled(Fixture.builder(Engine.POSTGRESQL).proxied(), TABLES);
                Connection slow = rig.db().connect();
                Connection writer = rig.otherProcess()) {
            awaitCached(rig, slow, SUM);
            String query = "SELECT v + 12345 FROM t WHERE id = 2";
            Trap trap = rig.db().proxy(0).trapReply("12345");
            Future<Long> old = inBackground(() -> number(slow, query));
            trap.await();
            execute(writer, "UPDATE t SET v = 21 WHERE id = 2");
            assertThat(number(rig.db().sharded(), query)).isEqualTo(12345 + 21);
            trap.pass();

            assertThat(old.get()).isEqualTo(12345 + 20);
            assertThat(number(slow, query)).isEqualTo(12345 + 21);
            assertThat(number(writer, query)).isEqualTo(12345 + 21);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void simultaneousMissesMakeOneQuery(Engine engine) throws Exception {
        try (Rig rig = filled(Fixture.builder(engine).proxied(), TABLES);
                Jedis jedis = rig.jedis()) {
            awaitCached(rig, rig.db().sharded(), SUM);
            Trap first = rig.db().proxy(0).trapReply("12345");
            jedis.configResetStat();
            List<Future<Long>> readers = new ArrayList<>();
            for (int i = 0; i < 16; i++) {
                readers.add(inBackground(() -> {
                    try (Connection connection = rig.db().connect()) {
                        return number(connection, "SELECT v + 12345 FROM t WHERE id = 2");
                    }
                }));
            }
            first.await();
            rig.behindItsBack("UPDATE t_0 SET v = 0");
            Await.until("all have missed", () -> jedis.info("commandstats").contains("cmdstat_get:calls=17,"));
            first.pass();
            for (Future<Long> reader : readers) {
                assertThat(reader.get()).isEqualTo(12345 + 20);
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aFlushDuringACommitThatThenLosesRedisLeavesNothingStale(Engine engine) throws Exception {
        try (Rig rig = filled(Fixture.builder(engine).proxied(), TABLES);
                TcpProxy toRedis = TcpProxy.to(rig.redis().port());
                Connection writer = rig.connect(Rig.yaml("redis://127.0.0.1:" + toRedis.port(), TABLES));
                Jedis jedis = rig.jedis()) {
            Connection reader = rig.db().sharded();
            awaitCached(rig, reader, SUM);
            writer.setAutoCommit(false);
            execute(writer, "UPDATE t SET v = 11 WHERE id = 1");
            Trap commit = rig.db().proxy(1).trapRequest("COMMIT");
            Future<Boolean> committed = inBackground(() -> {
                writer.commit();
                return true;
            });
            commit.await();
            jedis.flushAll();
            toRedis.down();
            assertThat(number(reader, SUM)).isEqualTo(70);
            assertThat(number(reader, SUM)).isEqualTo(70);
            commit.pass();
            committed.get();

            assertThat(number(reader, SUM)).isEqualTo(71);
            awaitCached(rig, reader, SUM);
            assertThat(number(reader, SUM)).isEqualTo(71);
        }
    }

    @Test
    void withoutRedisReadsGoToTheDatabaseAndWritesFail() throws SQLException {
        try (Rig rig = filled(Engine.POSTGRESQL)) {
            Connection db = rig.db().sharded();
            awaitCached(rig, db, SUM);
            rig.redis().kill();
            rig.behindItsBack("UPDATE t_0 SET v = 0");
            assertThat(number(db, SUM)).isEqualTo(10);
            for (String write : List.of("DELETE FROM t", "TRUNCATE TABLE t")) {
                assertThat(rig.db().assertFails("58030", write).getMessage()).contains("Redis");
            }
            try (Connection late = rig.otherProcess()) {
                assertThat(number(late, SUM)).isEqualTo(10);
                execute(late, "DELETE FROM unlisted");
            }

            rig.redis().restart();
            awaitCached(rig, db, SUM);
            assertThat(number(db, SUM))
                    .as("not the result that Redis kept on disk")
                    .isEqualTo(10);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void memcachedSharesResultsAndMayVanish(Engine engine) throws SQLException {
        try (MemcachedServer memcached = MemcachedServer.start();
                Rig rig = filled(
                        Fixture.builder(engine), "memcached: {servers: [\"" + memcached.address() + "\"]}\n" + TABLES);
                Connection other = rig.otherProcess();
                Jedis jedis = rig.jedis()) {
            awaitCached(rig, rig.db().sharded(), SUM);
            rig.behindItsBack("UPDATE t_0 SET v = 0");
            assertThat(number(other, SUM)).isEqualTo(70);
            assertThat(jedis.keys("*:result:*")).isEmpty();

            memcached.kill();
            execute(other, "UPDATE t SET v = 11 WHERE id = 1");
            assertThat(number(rig.db().sharded(), SUM)).isEqualTo(11);
        }
    }

    @Test
    void theInProcessStoreIsOnlyForInMemoryNodes() throws SQLException {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, Rig.yaml("memory:demo", TABLES))) {
            assertThatThrownBy(db::sharded).hasFieldOrPropertyWithValue("SQLState", "F0000");
        }
    }
}
