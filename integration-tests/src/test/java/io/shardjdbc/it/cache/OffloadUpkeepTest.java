package io.shardjdbc.it.cache;

import static io.shardjdbc.it.cache.CachedResultsTest.inBackground;
import static io.shardjdbc.it.cache.OffloadTest.REFERENCE;
import static io.shardjdbc.it.cache.OffloadTest.TABLES;
import static io.shardjdbc.it.cache.OffloadTest.storedBodies;
import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static io.shardjdbc.testkit.Sql.column;
import static io.shardjdbc.testkit.Sql.execute;
import static io.shardjdbc.testkit.Sql.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Trap;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** {@code shard offload}, and the garbage collection of {@code shard maintain}. */
class OffloadUpkeepTest {
    private static final String WITHOUT = TABLES.replaceAll(", offload: \\[.*]", "");
    private static final List<String> OFFLOADED = List.of("doc", "whole", "copied");

    private static void addDocs(Connection connection, int count) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO doc (id, body) VALUES (?, ?)")) {
            for (int id = 100; id < 100 + count; id++) {
                insert.setInt(1, id);
                insert.setString(2, "body " + id);
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    private static void assertSameTables(Fixture db, Connection connection) throws SQLException {
        for (String table : OFFLOADED) {
            String all = "SELECT * FROM " + table + " ORDER BY id";
            assertThat(Answer.of(connection, all).differenceFrom(Answer.of(db.plain(), all)))
                    .isEmpty();
        }
    }

    private static String move(Path config, String... arguments) {
        Rig.Printed printed = Rig.shard(config, "offload", arguments);
        assertThat(printed.exitCode()).as(printed.text()).isZero();
        return printed.text();
    }

    @OnEngines({POSTGRESQL, H2})
    void existingValuesMoveOutAndBack(Engine engine) throws SQLException {
        try (RedisServer redis = RedisServer.start();
                Fixture db = Fixture.create(engine, 2, WITHOUT)) {
            OffloadTest.create(db);
            Path config = db.writeConfig("offload.yaml", Rig.yaml(redis.url(), TABLES));
            try (Connection offloading = DriverManager.getConnection(Fixture.url(config))) {
                assertSameTables(db, offloading);
                assertThat(move(config, "--table", "doc", "--dry-run")).contains("4 rows");
                assertThat(storedBodies(db)).contains("pear");

                assertThat(move(config, "--table", "doc")).contains("4 rows");
                assertThat(storedBodies(db)).allMatch(body -> body.startsWith(REFERENCE));
                assertThat(move(config, "--table", "doc")).contains("0 rows");
                move(config, "--table", "copied");
                assertThat(column(db.node(1), "SELECT body FROM copied"))
                        .isEqualTo(column(db.node(0), "SELECT body FROM copied"))
                        .allMatch(body -> body.startsWith(REFERENCE));
                assertSameTables(db, offloading);
                db.assertFails("F0000", "SELECT * FROM doc");

                move(config, "--table", "doc", "--back");
                move(config, "--table", "copied", "--back");
                String late = "INSERT INTO doc (id, body) VALUES (9, 'stays in the database')";
                execute(offloading, late);
                execute(db.plain(), late);
                assertSameTables(db, db.sharded());
            }
        }
    }

    @OnEngines({MARIADB_CONNECTOR_J, MYSQL})
    void aMoveThatIsCutResumesBesideALiveWriter(Engine engine) throws Exception {
        try (Rig rig = Rig.of(Fixture.builder(engine).proxied(), TABLES)) {
            Fixture db = rig.db();
            OffloadTest.create(db);
            addDocs(db.sharded(), 900);
            addDocs(db.plain(), 900);
            Trap trap = db.proxy(1).trapRequest("UPDATE `doc_1`");
            Future<Rig.Printed> cut = inBackground(() -> Rig.shard(db.config(), "offload", "--table", "doc", "--back"));
            trap.await().cut();
            assertThat(cut.get().exitCode()).isEqualTo(1);
            assertThat(storedBodies(db)).contains("body 100").doesNotContain("body 101");
            db.assertSameTables("doc");

            AtomicBoolean moving = new AtomicBoolean(true);
            Future<Integer> writes = inBackground(() -> {
                int count = 0;
                for (; moving.get(); count++) {
                    db.assertSame("UPDATE doc SET body = ? WHERE id = ?", "write " + count, 100 + count * 7 % 900);
                }
                return count;
            });
            try {
                rig.shard("offload", "--table", "doc", "--back");
                rig.shard("offload", "--table", "doc");
            } finally {
                moving.set(false);
            }
            assertThat(writes.get()).isPositive();
            db.assertSameTables("doc");
            assertThat(storedBodies(db)).allMatch(body -> body.startsWith(REFERENCE));
        }
    }

    @OnEngines(MARIADB)
    void theFirstReferenceIsAnnouncedAgainIfThatFailed(Engine engine) throws Exception {
        try (Rig rig = Rig.of(Fixture.builder(engine).proxied(), TABLES)) {
            Fixture db = rig.db();
            execute(db.sharded(), "CREATE TABLE doc (id INT PRIMARY KEY, body TEXT, data BLOB, meta TEXT)");
            String insert = "INSERT INTO doc (id, body) VALUES (2, 'pear')";
            db.proxy(1).down();
            assertThatThrownBy(() -> execute(db.sharded(), insert)).hasMessageContaining("db1");
            assertThatThrownBy(() -> execute(db.sharded(), insert)).hasMessageContaining("db1");

            db.proxy(1).up();
            Await.until("the write succeeds", () -> update(db.sharded(), insert) == 1);
            db.proxy(1).down();
            execute(db.sharded(), "INSERT INTO doc (id, body) VALUES (4, 'plum')");
            db.proxy(1).up();
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aMoveLeavesTimestampsOfChangeAlone(Engine engine) throws SQLException {
        try (Rig rig = Rig.of(engine, TABLES)) {
            rig.db()
                    .both(
                            "CREATE TABLE whole (a INT, b VARCHAR(5), body TEXT, PRIMARY KEY (a, b),"
                                    + " changed TIMESTAMP NULL ON UPDATE CURRENT_TIMESTAMP)",
                            "INSERT INTO whole VALUES (1, 'x', 'text', '2020-01-01')");
            assertThat(rig.shard("offload", "--table", "whole", "--back")).contains("1 row");
            rig.db().assertSameTables("whole");
            assertThat(Rig.shard(rig.db().config(), "offload", "--table", "nothing")
                            .text())
                    .contains("no table nothing");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void garbageGoesOnlyOnceNoSnapshotCanShowIt(Engine engine) throws Exception {
        try (Rig rig = Rig.of(engine, TABLES);
                Connection old = rig.otherProcess()) {
            Fixture db = rig.db();
            OffloadTest.create(db);
            old.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            old.setAutoCommit(false);
            column(old, "SELECT title FROM doc");
            db.both("UPDATE doc SET body = 'new' WHERE id = 1", "DELETE FROM doc WHERE id = 2", "DROP TABLE whole");

            assertThat(rig.shard("maintain", "--dry-run")).contains("doc: unused offloaded values found: 2");
            assertThat(rig.maintain()).contains("a transaction that is still open");
            assertThat(column(old, "SELECT body FROM doc WHERE id <= 2")).containsOnly("pear", "Apple's é😀");
            old.commit();

            assertThat(rig.maintain())
                    .contains(
                            "doc: unused offloaded values collected: 2", "whole: unused offloaded values collected: 1");
            assertThat(rig.valueKeys()).hasSize(6);
            db.assertSameTables("doc", "copied");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aTableThatCannotBeSeenKeepsItsValues(Engine engine) throws SQLException {
        try (Rig rig = Rig.of(engine, TABLES)) {
            OffloadTest.create(rig.db());
            rig.behindItsBack("RENAME TABLE whole TO hidden");
            Rig.Printed printed = Rig.shard(rig.db().config(), "maintain");
            assertThat(printed.text()).contains("hidden from this account");
            assertThat(rig.valueKeys()).hasSize(8);
        }
    }

    @Test
    void garbageStaysWhileAResultThatShowsItIsOpen() throws Exception {
        try (Rig rig = Rig.of(Engine.H2, TABLES);
                Connection reader = rig.otherProcess();
                Statement statement = reader.createStatement()) {
            OffloadTest.create(rig.db());
            addDocs(rig.db().sharded(), 600);
            ResultSet rows = statement.executeQuery("SELECT id, body FROM doc WHERE id >= 100");
            assertThat(update(rig.db().sharded(), "DELETE FROM doc WHERE id >= 100"))
                    .isEqualTo(600);
            assertThat(rig.maintain()).contains("that is still open");
            int read = 0;
            for (; rows.next(); read++) {
                assertThat(rows.getString(2)).isEqualTo("body " + rows.getInt(1));
            }
            assertThat(read).isEqualTo(600);
            assertThat(rig.maintain()).contains("collected: 600");
        }
    }

    @Test
    void aResultWhoseHoldHasLapsedAsksToBeRunAgain() throws Exception {
        try (Rig rig = Rig.of(Engine.H2, TABLES);
                Statement statement = rig.db().sharded().createStatement();
                Jedis jedis = rig.jedis()) {
            OffloadTest.create(rig.db());
            addDocs(rig.db().sharded(), 300);
            ResultSet rows = statement.executeQuery("SELECT id, body FROM doc WHERE id >= 100");
            Await.until("it is held", () -> !jedis.keys("*holds*").isEmpty());
            // What a long silence and a collector would leave.
            jedis.keys("*holds*").forEach(jedis::del);
            rig.valueKeys().forEach(jedis::del);

            assertThatThrownBy(() -> {
                        while (rows.next()) {
                            assertThat(rows.getString(2)).isEqualTo("body " + rows.getInt(1));
                        }
                    })
                    .hasFieldOrPropertyWithValue("SQLState", "40001");
        }
    }
}
