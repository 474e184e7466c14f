package io.shardjdbc.it.cache;

import static io.shardjdbc.it.cache.CachedResultsTest.inBackground;
import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static io.shardjdbc.testkit.Sql.execute;
import static io.shardjdbc.testkit.Sql.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.FixtureBuilder;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.TcpProxy;
import io.shardjdbc.testkit.Trap;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class CountersTest {
    private static final String TABLES = """
            tables:
              post: {%1$s, counters: [owner, tag]}
              reply: {%1$s, counters: [post_id]}
            """.formatted(Rig.BY_ID);
    private static final String ALL = "SELECT COUNT(*) FROM post";
    private static final String BY_OWNER = "SELECT count(*) AS n FROM post p WHERE p.owner = ?";

    private static Rig filled(Engine engine) throws SQLException {
        return filled(Fixture.builder(engine));
    }

    private static Rig filled(FixtureBuilder nodes) throws SQLException {
        Rig rig = Rig.of(nodes, TABLES);
        rig.db()
                .both(
                        "CREATE TABLE post (id INT PRIMARY KEY, owner INT DEFAULT 3, tag VARCHAR(8), v INT)",
                        "CREATE TABLE reply (id INT PRIMARY KEY, post_id INT, FOREIGN KEY (post_id) REFERENCES post (id) ON DELETE CASCADE)",
                        "INSERT INTO post VALUES (1, 1, 'new', 0), (2, 1, 'old', 0), (3, 2, NULL, 0)",
                        "INSERT INTO reply VALUES (1, 2), (2, 2), (3, 1)");
        awaitCounted(rig, rig.db().sharded());
        return rig;
    }

    private static void awaitCounted(Rig rig, Connection reader) {
        try (Jedis jedis = rig.jedis()) {
            Await.until(
                    "the total is in Redis",
                    () -> number(reader, ALL) > 0 && !jedis.keys("*:counts").isEmpty());
        }
    }

    private static void assertCountsSame(Fixture db) throws SQLException {
        db.assertSame(ALL);
        db.assertSame("SELECT COUNT(*) FROM reply");
        db.assertSame("SELECT COUNT(*) FROM reply WHERE post_id = 2");
        for (int owner = 1; owner <= 3; owner++) {
            db.assertSame(BY_OWNER, owner);
        }
        for (String tag : List.of("new", "NEW", "old", "née", "nee")) {
            db.assertSame("SELECT COUNT(*) FROM post WHERE tag = '" + tag + "'");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void countsFollowEveryWayOfWriting(Engine engine) throws SQLException {
        List<String> writes = new ArrayList<>(List.of(
                "INSERT INTO post VALUES (4, 2, 'NEW', 0), (5, '1', 'née', 0)",
                "INSERT INTO post (id) VALUES (6)",
                "INSERT INTO post VALUES (7, 1.6, LOWER('NEW'), 0)",
                "INSERT INTO post SELECT id + 11, owner, tag, v FROM post",
                "UPDATE post SET owner = owner + 1 WHERE id < 5",
                "UPDATE post SET tag = 'nee', owner = NULL WHERE id = 1",
                "UPDATE post SET id = 40, owner = 1 WHERE id = 5",
                "DELETE FROM post WHERE id = 2",
                "DELETE FROM post WHERE tag = 'new'"));
        writes.addAll(
                switch (engine) {
                    case POSTGRESQL ->
                        List.of(
                                "INSERT INTO post VALUES (6, 1, 'old', 0), (51, 1, 'old', 0)"
                                        + " ON CONFLICT (id) DO UPDATE SET owner = excluded.owner",
                                "INSERT INTO post VALUES (6, 2, 'new', 0), (52, 2, 'new', 0) ON CONFLICT DO NOTHING");
                    case H2 -> List.of();
                    default ->
                        List.of(
                                "INSERT INTO post VALUES (6, 1, 'old', 0), (51, 1, 'old', 0)"
                                        + " ON DUPLICATE KEY UPDATE owner = VALUES(owner)",
                                "INSERT IGNORE INTO post VALUES (6, 2, 'new', 0), (52, 2, 'new', 0)",
                                "REPLACE INTO post VALUES (6, 2, 'new', 0), (53, 2, 'new', 0)",
                                "DELETE FROM post WHERE owner = 2 ORDER BY id LIMIT 1");
                });
        writes.add("TRUNCATE TABLE reply");
        writes.add("DELETE FROM post");
        try (Rig rig = filled(engine)) {
            assertCountsSame(rig.db());
            for (String write : writes) {
                rig.db().assertSame(write);
                assertCountsSame(rig.db());
            }
        }
    }

    @OnEngines({MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void ordinaryWritesAdjustCountsWithoutARecount(Engine engine) throws SQLException {
        try (Rig rig = filled(engine);
                Connection writer = rig.otherProcess();
                PreparedStatement insert = writer.prepareStatement("INSERT INTO post VALUES (?, ?, 'new', 0)")) {
            Connection reader = rig.db().sharded();
            assertThat(number(reader, BY_OWNER, 1)).isEqualTo(2);
            rig.behindItsBack("INSERT INTO post_0 VALUES (1000, 1, 'hidden', 0)");

            for (int id = 10; id < 15; id++) {
                insert.setInt(1, id);
                insert.setLong(2, 1);
                insert.addBatch();
            }
            insert.executeBatch();
            execute(
                    writer,
                    "INSERT INTO post (id, owner, tag) VALUES (20, 2, 'new')",
                    "UPDATE post SET v = 1",
                    "UPDATE post SET owner = 2 WHERE id = 10",
                    "UPDATE post SET id = 31 WHERE id = 12",
                    "DELETE FROM post WHERE id IN (13, 14)");
            assertThat(number(reader, ALL)).isEqualTo(7);
            assertThat(number(reader, BY_OWNER, 1)).isEqualTo(4);
            assertThat(number(writer, BY_OWNER, 1)).isEqualTo(4);

            assertThat(rig.shard("maintain", "--dry-run")).contains("Redis had 7, the table has 8");
            assertThat(number(reader, ALL)).isEqualTo(7);
            assertThat(rig.shard("maintain").toLowerCase(Locale.ROOT))
                    .contains("where owner = 1: redis had 4, the table has 5", "drifted: 2");
            assertThat(number(reader, ALL)).isEqualTo(8);
            assertThat(number(reader, BY_OWNER, 1)).isEqualTo(5);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void undoneWritesDoNotCount(Engine engine) throws SQLException {
        try (Rig rig = filled(engine);
                Connection writer = rig.db().connect()) {
            Connection reader = rig.db().sharded();
            writer.setAutoCommit(false);
            execute(writer, "INSERT INTO post VALUES (4, 1, 'new', 0)");
            assertThat(number(writer, ALL)).isEqualTo(4);
            assertThat(number(reader, ALL)).isEqualTo(3);
            writer.rollback();
            assertThat(number(reader, ALL)).isEqualTo(3);

            execute(writer, "INSERT INTO post VALUES (4, 1, 'new', 0)");
            Savepoint savepoint = writer.setSavepoint();
            execute(writer, "DELETE FROM post WHERE id = 3");
            assertThat(Answer.of(writer, "INSERT INTO post VALUES (6, 1, '', 0), (1, 1, '', 0)")
                            .toString())
                    .containsIgnoringCase("duplicate");
            writer.rollback(savepoint);
            writer.commit();
            assertThat(number(reader, ALL)).isEqualTo(4);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aCountThatCommitsKeepOvertakingIsStillLearnt(Engine engine) throws Exception {
        try (Rig rig = filled(Fixture.builder(engine).proxied());
                Connection writer = rig.otherProcess();
                Jedis jedis = rig.jedis()) {
            Trap reading = rig.db().proxy(0).trapReply("owner");
            Future<Long> overtaken = inBackground(() -> number(rig.db().sharded(), BY_OWNER, 1));
            reading.await();
            execute(writer, "INSERT INTO post (id, owner) VALUES (10, 1)");
            Trap recounting = rig.db().proxy(0).trapRequest("GROUP BY");
            reading.pass();
            assertThat(overtaken.get()).isBetween(2L, 3L);

            recounting.await();
            execute(writer, "INSERT INTO post (id, owner) VALUES (11, 1), (12, 1)");
            recounting.pass();
            String counts = jedis.keys("*:counts").iterator().next();
            Await.until("the count is in Redis", () -> jedis.hexists(counts, "owner=1"));
            rig.behindItsBack("DELETE FROM post_0 WHERE id = 10");
            assertThat(number(rig.db().sharded(), BY_OWNER, 1)).isEqualTo(5);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void countsOfOtherShapesAskTheDatabase(Engine engine) throws SQLException {
        try (Rig rig = filled(engine)) {
            assertCountsSame(rig.db());
            for (String query : List.of(
                    "SELECT COUNT(tag) FROM post",
                    "SELECT COUNT(*) + 1 FROM post",
                    "SELECT COUNT(*) FROM post LIMIT 0",
                    "SELECT COUNT(*) FROM post GROUP BY owner",
                    "SELECT COUNT(*) FROM post HAVING COUNT(*) > 3",
                    "SELECT COUNT(*) OVER () FROM post",
                    "SELECT COUNT(*) FROM post WHERE owner = 1 AND id = 1",
                    "SELECT COUNT(*) FROM post WHERE owner = 1 OR id = 3",
                    "SELECT COUNT(*) FROM post WHERE owner = -1",
                    "SELECT COUNT(*) FROM post WHERE owner = 1.5",
                    "SELECT COUNT(*) FROM post WHERE owner = '1x'",
                    "SELECT COUNT(*) FROM post WHERE owner = NULL",
                    "SELECT COUNT(*) FROM post WHERE tag = 0",
                    "SELECT COUNT(*) FROM post WHERE tag = BINARY 'NEW'",
                    "SELECT COUNT(*) FROM post, reply",
                    "SELECT COUNT(1) FROM post WHERE 1 = owner")) {
                rig.db().assertSame(query);
                rig.db().assertSame(query);
            }
        }
    }

    @Test
    void aKnownCountTakesOneRoundTrip() throws SQLException {
        try (Rig rig = filled(Engine.POSTGRESQL);
                TcpProxy toRedis = TcpProxy.to(rig.redis().port());
                Connection reader = rig.connect(Rig.yaml("redis://127.0.0.1:" + toRedis.port(), TABLES))) {
            number(reader, BY_OWNER, 1);
            long before = toRedis.requests();
            assertThat(number(reader, BY_OWNER, 1)).isEqualTo(2);
            assertThat(toRedis.requests() - before).isEqualTo(1);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void softDeletedRowsDoNotCount(Engine engine) throws SQLException {
        String tables = "tables:\n  post: {%s, counters: [owner], soft-delete: {column: status, deleted: 9}}";
        try (Rig rig = Rig.of(engine, tables.formatted(Rig.BY_ID))) {
            Connection db = rig.db().sharded();
            execute(
                    db,
                    "CREATE TABLE post (id INT PRIMARY KEY, owner INT, status INT)",
                    "INSERT INTO post VALUES (1, 1, NULL), (2, 1, 0), (3, 1, 9)");
            awaitCounted(rig, db);
            rig.behindItsBack("INSERT INTO post_0 VALUES (1000, 2, 0)");
            execute(db, "DELETE FROM post WHERE id = 1", "DELETE FROM post WHERE id = 1");
            assertThat(number(db, ALL)).isEqualTo(1);
            assertThat(number(db, "/* shard: with-deleted */ " + ALL)).isEqualTo(4);
            execute(db, "/* shard: with-deleted */ UPDATE post SET status = 0 WHERE owner = 1");
            assertThat(number(db, ALL)).isEqualTo(3);
            assertThat(rig.shard("maintain")).contains("Redis had 3, the table has 4");
        }
    }

    @Test
    void aColumnWhoseEqualValuesCannotBeToldIsRefused() throws SQLException {
        try (Rig rig = Rig.of(Engine.POSTGRESQL, TABLES)) {
            assertThatThrownBy(() -> execute(
                            rig.db().sharded(), "CREATE TABLE post (id INT PRIMARY KEY, owner REAL, tag TEXT)", ALL))
                    .hasFieldOrPropertyWithValue("SQLState", "F0000")
                    .hasMessageContaining("owner");
        }
    }
}
