package io.shardjdbc.it.cache;

import static io.shardjdbc.it.cache.CachedResultsTest.inBackground;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static io.shardjdbc.testkit.Sql.execute;
import static io.shardjdbc.testkit.Sql.number;
import static io.shardjdbc.testkit.Sql.rows;
import static io.shardjdbc.testkit.Sql.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A writer in another JVM is killed at random moments, and Redis is restarted, while this JVM reads. Step n of the
 * writer adds the posts 2n and 2n + 1, which live on different nodes, and sets the cached head to n.
 */
class CacheChaosTest {
    private static final String TABLES = """
            tables:
              head: {%1$s, cache: {ttl: 10m}, offload: [body]}
              post: {%1$s, cache: {ttl: 10m}, offload: [body], counters: [side]}
            """.formatted(Rig.BY_ID);
    private static final String COMMITTED = "committed ";
    private static final int KILLS = Integer.getInteger("kills", 2);

    /** Carries on from where the last writer stopped. */
    static final class Writer {
        public static void main(String[] arguments) throws Exception {
            Connection db = DriverManager.getConnection(arguments[0]);
            db.setAutoCommit(false);
            while (true) {
                try {
                    long step = number(db, "SELECT step FROM head WHERE id = 1 FOR UPDATE") + 1;
                    update(db, "UPDATE head SET step = ?, body = ? WHERE id = 1", step, "head " + step);
                    for (int side = 0; side < 2; side++) {
                        long id = 2 * step + side;
                        update(db, "INSERT INTO post VALUES (?, ?, ?)", id, side, "post " + id);
                    }
                    db.commit();
                    System.out.println(COMMITTED + step);
                    // Readers must get the chance to cache something that could go stale.
                    Thread.sleep(step % 3 * 5);
                } catch (SQLException e) {
                    System.out.println("failed: " + e);
                    db.rollback();
                    Thread.sleep(20);
                }
            }
        }
    }

    private static long lastCommitted(ChildJvm writer) {
        return writer.lines().stream()
                .filter(line -> line.startsWith(COMMITTED))
                .mapToLong(line -> Long.parseLong(line.substring(COMMITTED.length())))
                .max()
                .orElse(0);
    }

    private static void assertNotOlderThan(Connection db, long step) throws SQLException {
        assertThat(number(db, "SELECT step FROM head WHERE id = 1")).isGreaterThanOrEqualTo(step);
        assertThat(number(db, "SELECT MAX(id) FROM post")).isGreaterThan(2 * step);
        assertThat(number(db, "SELECT COUNT(*) FROM post")).isGreaterThanOrEqualTo(2 * step);
        assertThat(number(db, "SELECT COUNT(*) FROM post WHERE side = 0")).isGreaterThanOrEqualTo(step);
        try {
            String[] head = rows(db, "SELECT step, body FROM head").get(0).split("\\|", -1);
            assertThat(head[1]).isEqualTo("head " + head[0]);
        } catch (SQLException e) {
            assertThat(e.getSQLState())
                    .as("only a Redis that is down may fail a read: %s", e)
                    .isEqualTo("58030");
        }
    }

    private static void assertExact(Rig rig, long acknowledged) throws SQLException {
        Connection db = rig.db().sharded();
        Await.until("the dead writer's commit is over", () -> {
            long step = number(rig.db().node(1), "SELECT step FROM head_1 FOR UPDATE");
            return number(rig.db().node(0), "SELECT COUNT(*) FROM post_0") == step;
        });
        long step = number(rig.db().node(1), "SELECT step FROM head_1");
        assertThat(step).isBetween(acknowledged, acknowledged + 1);
        assertThat(rows(db, "SELECT step, body FROM head")).containsExactly(step + "|head " + step);
        assertThat(number(db, "SELECT COUNT(*) FROM post")).isEqualTo(2 * step);
        assertThat(number(db, "SELECT COUNT(*) FROM post WHERE side = 0")).isEqualTo(step);
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void nothingIsStaleLostOrMiscounted(Engine engine) throws Exception {
        Random random = new Random(engine.name().hashCode());
        try (Rig rig = Rig.of(engine, TABLES);
                Connection reading = rig.db().connect()) {
            execute(
                    rig.db().sharded(),
                    "CREATE TABLE head (id INT PRIMARY KEY, step BIGINT, body TEXT)",
                    "CREATE TABLE post (id BIGINT PRIMARY KEY, side INT, body TEXT)",
                    "INSERT INTO head VALUES (1, 1, 'head 1')",
                    "INSERT INTO post VALUES (2, 0, 'post 2'), (3, 1, 'post 3')");
            for (int kill = 0; kill < KILLS; kill++) {
                try (ChildJvm writer = ChildJvm.start(Writer.class, rig.db().url())) {
                    writer.awaitLine(COMMITTED);
                    AtomicBoolean running = new AtomicBoolean(true);
                    Future<Boolean> reader = inBackground(() -> {
                        do {
                            assertNotOlderThan(reading, lastCommitted(writer));
                        } while (running.get());
                        return true;
                    });
                    awaitSteps(writer, 20);
                    if (kill % 2 == 0) {
                        rig.redis().restart();
                    } else {
                        rig.maintain();
                    }
                    awaitSteps(writer, 20);
                    Thread.sleep(random.nextInt(30));
                    writer.kill();
                    running.set(false);
                    reader.get();
                    assertExact(rig, lastCommitted(writer));
                }
            }
            assertThat(rig.maintain()).contains("drifted: 0");
            try (Connection cold = rig.otherProcess()) {
                List<String> posts = rows(cold, "SELECT id, body FROM post /* not cached */");
                assertThat(posts).allMatch(post -> post.matches("(\\d+)\\|post \\1"));
                assertThat(rig.valueKeys()).hasSize(posts.size() + 1);
            }
        }
    }

    private static void awaitSteps(ChildJvm writer, int steps) {
        long goal = lastCommitted(writer) + steps;
        Await.until("the writer has reached step " + goal, () -> lastCommitted(writer) >= goal);
    }
}
