package io.shardjdbc.it.cache;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Processes with and without {@code cache} and {@code counters} run side by side. */
class RollingDeploymentTest {
    private static final String PLAIN = "tables: {t: {" + Rig.BY_ID + "}}";
    private static final String CACHED = "tables: {t: {" + Rig.BY_ID + ", cache: {ttl: 1h}, counters: [v]}}";
    private static final String CREATE = "CREATE TABLE t (id INT PRIMARY KEY, v INT)";
    private static final String READ = "SELECT v FROM t WHERE id = 2";
    private static final String COUNT = "SELECT COUNT(*) FROM t";

    @OnEngines({MYSQL, POSTGRESQL})
    void redisIsUsedOnlyWhileEveryWriterKeepsItRight(Engine engine) throws Exception {
        try (Rig rig = Rig.of(engine, CACHED)) {
            String plainUrl = Fixture.url(rig.db().writeConfig("plain.yaml", PLAIN));
            try (Connection plain = DriverManager.getConnection(plainUrl)) {
                Sql.execute(plain, CREATE, "INSERT INTO t VALUES (2, 0)");
                assertSeesWrite(rig, plain, 1);
            }
            ShardDriver.shutdown(plainUrl);
            assertThat(rig.shard("cache", "--table", "t")).contains("now use Redis");
            assertUsesRedis(rig);

            try (Connection plain = DriverManager.getConnection(plainUrl)) {
                for (String sql : List.of("INSERT INTO t VALUES (9, 0)", "DELETE FROM t", "TRUNCATE TABLE t")) {
                    assertThatThrownBy(() -> Sql.execute(plain, sql))
                            .hasFieldOrPropertyWithValue("SQLState", "F0000")
                            .hasMessageContainingAll("cache and counters [v]", "shard cache --off --table t");
                }
                assertThat(Sql.number(plain, COUNT)).isEqualTo(2);

                rig.shard("cache", "--off", "--table", "t");
                assertSeesWrite(rig, plain, 3);
            }
        }
    }

    @Test
    void aProcessThatReachesOnlyRedisServesNothingStaleOnceTheCacheIsOff() throws Exception {
        try (Rig rig = Rig.of(Fixture.builder(POSTGRESQL).proxied(), CACHED)) {
            Fixture db = rig.db();
            Sql.execute(db.sharded(), CREATE, "INSERT INTO t VALUES (2, 0)");
            assertUsesRedis(rig);
            Path direct = db.writeConfig("direct.yaml", Rig.yaml(rig.redis().url(), CACHED));
            for (int node = 0; node < 2; node++) {
                db.proxy(node).down();
                Files.writeString(
                        direct,
                        Files.readString(direct)
                                .replace(db.nodeUrl(node), db.database(node).url()));
            }
            assertThat(Sql.number(db.sharded(), COUNT)).isEqualTo(1);

            assertThat(Rig.shard(direct, "cache", "--off", "--table", "t").exitCode())
                    .isZero();
            for (String sql : List.of(READ, COUNT)) {
                assertThat(Answer.of(db.sharded(), sql).toString()).startsWith("error 08");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void theMarkOfASchemaChangeStandsForAsLongAsItsProcessLives(Engine engine) throws Exception {
        try (Rig rig = Rig.of(Fixture.builder(engine).proxied(), CACHED)) {
            Fixture db = rig.db();
            Sql.execute(db.sharded(), CREATE, "INSERT INTO t VALUES (2, 0)");
            Trap midway = db.proxy(1).trapRequest("ADD COLUMN");
            Connection connection = db.sharded();
            Future<Answer> change =
                    CompletableFuture.supplyAsync(() -> Answer.of(connection, "ALTER TABLE t ADD COLUMN w INT"));
            midway.await();
            Await.until(
                    "the mark is overdue, and stays",
                    () -> rig.shard("maintain").contains("reads go to the database"));
            midway.pass();
            assertThat(change.get().toString()).doesNotStartWith("error");
            assertUsesRedis(rig);
        }
    }

    private static void assertSeesWrite(Rig rig, Connection writer, int id) throws SQLException {
        Connection reader = rig.db().sharded();
        long value = Sql.number(reader, READ);
        long count = Sql.number(reader, COUNT);
        Sql.execute(writer, "UPDATE t SET v = 100 + " + id + " WHERE id = 2", "INSERT INTO t VALUES (" + id + ", 0)");
        assertThat(Sql.number(reader, READ)).isEqualTo(100 + id).isNotEqualTo(value);
        assertThat(Sql.number(reader, COUNT)).isEqualTo(count + 1);
    }

    private static void assertUsesRedis(Rig rig) {
        Await.until("a result comes from the cache", () -> {
            long count = Sql.number(rig.db().sharded(), COUNT);
            long before = Sql.number(rig.db().sharded(), READ);
            rig.behindItsBack("UPDATE t_0 SET v = v + 1");
            return count > 0 && Sql.number(rig.db().sharded(), READ) == before;
        });
    }
}
