package io.shardjdbc.it.cache;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import redis.clients.jedis.Jedis;

/**
 * {@code resources/format-1} holds the nodes and the Redis keys that release 0.1.0 left after {@code statements.sql}.
 * They stand for users' data, so they must never be written again.
 */
class FormatOneTest {
    private static final Path FOLDER = Path.of("src/test/resources/format-1");
    private static final String MARK = "SELECT content FROM shard_catalog WHERE kind = 'node'";
    private static final String INDEXES = "SELECT content FROM shard_catalog WHERE kind = 'index'";
    private static final String[] TABLES = {"country", "customer", "product", "purchase", "visit", "Remark"};

    @OnEngines({MARIADB, POSTGRESQL})
    void whatTheFirstReleaseStoredOpensWhole(Engine engine) throws Exception {
        try (Rig rig = Rig.of(engine, read("tables.yaml"))) {
            restore(rig, engine.name().toLowerCase(Locale.ROOT));
            Fixture db = rig.db();
            db.assertSameTables(TABLES);
            db.assertSame("SELECT id FROM customer WHERE email = 'zoë@example.com'");
            db.assertSame("SELECT price FROM product WHERE sku = 'café'");
            db.assertSame("SELECT COUNT(*) FROM purchase WHERE customer_id = 2");

            db.assertSameError("INSERT INTO customer VALUES (5, 'ann@example.com', NULL)");
            db.assertSameError("DELETE FROM product WHERE sku = 'Tea'");
            assertThat(Sql.update(db.sharded(), "/* shard: once='raise' */ UPDATE product SET price = price + 1"))
                    .isEqualTo(4);
            db.both(
                    "INSERT INTO purchase (customer_id, sku, note) VALUES (4, 'pot', 'a gift')",
                    "INSERT INTO visit VALUES (4, '2025-06-01')",
                    "UPDATE customer SET id = 8 WHERE id = 3",
                    "ALTER TABLE product ADD stock INT");
            db.assertSameTables(TABLES);
            rig.shard("maintain");
            rig.shard("check");
            assertMigrated(db);
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void aMigrationThatStopsAtAnyStepIsFinishedByTheNextProcess(Engine engine) throws Exception {
        try (Rig rig = Rig.of(Fixture.builder(engine).proxied(), read("tables.yaml"))) {
            restore(rig, engine.name().toLowerCase(Locale.ROOT));
            Fixture db = rig.db();
            for (Trap step : List.of(
                    db.proxy(0).trapReply("format=2").cut(),
                    db.proxy(0).trapReply("shard_readers").cut())) {
                assertThatThrownBy(db::connect).isInstanceOf(SQLException.class);
                assertThat(step.hasSprung()).isTrue();
                assertThat(Sql.column(db.node(0), MARK).get(0)).contains("format=2", "from=1");
            }
            Trap otherNode = db.proxy(1).trapReply("format=2").cut();
            db.assertSameTables(TABLES);
            assertThat(otherNode.hasSprung()).isTrue();
            assertMigrated(db);
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void aMigrationWhoseProcessIsKilledIsFinishedByTheNext(Engine engine) throws Exception {
        try (Rig rig = Rig.of(Fixture.builder(engine).proxied(), read("tables.yaml"))) {
            restore(rig, engine.name().toLowerCase(Locale.ROOT));
            Fixture db = rig.db();
            Trap midway = db.proxy(0).trapRequest("shard_readers");
            try (ChildJvm first = ChildJvm.start(
                    Main.class, "maintain", "--config", db.config().toString())) {
                midway.await();
                first.kill();
            }
            midway.cut();
            assertThat(Sql.column(db.node(0), MARK).get(0)).contains("format=2", "from=1");
            assertThat(Sql.column(db.node(1), MARK).get(0)).contains("format=1");

            db.both("UPDATE customer SET id = 8 WHERE id = 3");
            db.assertSameTables(TABLES);
            rig.shard("maintain");
            rig.shard("check");
            assertMigrated(db);
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void keysAreSpreadBesideWritersEvenIfTheirMoverIsKilled(Engine engine) throws Exception {
        try (Rig rig = Rig.of(Fixture.builder(engine).proxied(), read("tables.yaml"))) {
            restore(rig, engine.name().toLowerCase(Locale.ROOT));
            Fixture db = rig.db();
            Trap copy = db.proxy(1)
                    .trapRequest("ON "
                            + (engine.isMariaDb() ? "DUPLICATE KEY UPDATE `email` = `email`" : "CONFLICT DO NOTHING"));
            String early = "INSERT INTO customer VALUES (9, 'early@example.com', NULL)";
            Sql.execute(db.plain(), early);
            Sql.execute(db.sharded(), "BEGIN", early);
            try (ChildJvm mover = ChildJvm.start(
                    Main.class, "maintain", "--config", db.config().toString())) {
                // A transaction from before the move has written only the old index table.
                Await.until(
                        "writers keep both",
                        () -> Sql.column(db.node(0), INDEXES).toString().contains("next-kept"));
                Sql.execute(db.sharded(), "COMMIT");
                copy.await();
                db.both(
                        "UPDATE customer SET id = 8 WHERE id = 3",
                        "UPDATE customer SET email = CONCAT('new.', email) WHERE id < 3",
                        "INSERT INTO customer VALUES (5, 'eve@example.com', NULL)");
                mover.kill();
            }
            // What it had read before those writes arrives after them.
            copy.pass();
            db.assertSameError("INSERT INTO customer VALUES (6, 'eve@example.com', NULL)");
            rig.shard("maintain");

            assertThat(Sql.column(db.node(0), INDEXES))
                    .hasSize(3)
                    .allMatch(record -> record.contains("node=db1") && !record.matches(".*(next|old)-.*"));
            for (String email : Sql.column(db.plain(), "SELECT email FROM customer WHERE email IS NOT NULL")) {
                db.assertSame("SELECT id FROM customer WHERE email = ?", email);
                db.assertSameError("INSERT INTO customer VALUES (6, ?, NULL)", email);
            }
            db.both(
                    "INSERT INTO customer VALUES (6, 'ann@example.com', NULL)",
                    "INSERT INTO purchase (customer_id, sku, note) VALUES (4, 'pot', 'a gift')");
            db.assertSameTables(TABLES);
            rig.shard("verify");
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void anAccountThatMayNotMigrateReadsButDoesNotWrite(Engine engine) throws Exception {
        try (Rig rig = Rig.of(engine, read("tables.yaml"))) {
            restore(rig, engine.name().toLowerCase(Locale.ROOT));
            Fixture db = rig.db();
            Account reader = db.createAccount();
            db.administer("GRANT SELECT ON %s TO %s"
                    .formatted(engine.isMySqlFamily() ? "*" : "ALL TABLES IN SCHEMA public", reader.name()));
            try (Connection connection = DriverManager.getConnection(Fixture.url(reader.config()))) {
                String query = "SELECT email FROM customer WHERE id = 1";
                assertThat(Sql.rows(connection, query)).isEqualTo(Sql.rows(db.plain(), query));
                assertThatThrownBy(() -> Sql.execute(connection, "DELETE FROM visit"))
                        .hasFieldOrPropertyWithValue("SQLState", "F0000")
                        .hasMessageContaining("format 1");
            }
        }
    }

    @OnEngines(MARIADB)
    void grantsByTableFollowWhatTheMigrationMakesAndMoves(Engine engine) throws Exception {
        try (Rig rig = Rig.of(engine, read("tables.yaml"))) {
            restore(rig, "mariadb");
            Fixture db = rig.db();
            Account clerk = db.createAccount();
            Account owner = db.createAccount();
            db.administer("GRANT ALL ON * TO " + owner.name() + " WITH GRANT OPTION");
            db.database(0).administer("GRANT SELECT ON mysql.* TO " + owner.name());
            for (int node = 0; node < 2; node++) {
                for (String table : Sql.column(db.node(node), "SHOW TABLES")) {
                    db.database(node)
                            .administer("GRANT SELECT, INSERT, UPDATE, DELETE ON " + table + " TO " + clerk.name());
                }
            }
            assertThat(Rig.shard(owner.config(), "maintain").text()).contains("spread", "moved the id counter");

            try (Connection connection = clerk.connect()) {
                for (String sql : List.of(
                        "INSERT INTO customer VALUES (5, 'e@example.com', NULL), (6, 'f@example.com', NULL)",
                        "INSERT INTO purchase (customer_id, sku) VALUES (5, 'pot'), (6, 'pot')")) {
                    Sql.execute(connection, sql);
                    Sql.execute(db.plain(), sql);
                }
            }
            db.assertSameTables(TABLES);
        }
    }

    /** The first release refuses a node whose format is anything but 1. */
    private static void assertMigrated(Fixture db) throws SQLException {
        for (int node = 0; node < 2; node++) {
            assertThat(Sql.column(db.node(node), MARK).get(0).split("&"))
                    .contains("format=2")
                    .doesNotContain("format=1", "from=1");
            assertThat(Sql.rows(db.node(node), "SELECT * FROM shard_commit_sums WHERE peer < 0"))
                    .isEmpty();
        }
        assertThatThrownBy(() -> Sql.rows(db.node(0), "SELECT * FROM shard_readers"))
                .hasMessageContaining("exist");
    }

    private static void restore(Rig rig, String server) throws IOException, SQLException {
        Fixture db = rig.db();
        Sql.execute(db.plain(), read("statements.sql").lines().toArray(String[]::new));
        for (int node = 0; node < 2; node++) {
            if (db.engine().isMySqlFamily()) {
                Sql.execute(db.node(node), "SET foreign_key_checks = 0");
            }
            Sql.execute(db.node(node), read(server + "-db" + node + ".sql").split(";\n"));
        }
        try (Jedis jedis = rig.jedis()) {
            for (String line : read(server + "-redis.txt").lines().toList()) {
                String[] keyAndDump = line.split(" ", 2);
                jedis.restore(keyAndDump[0], 0, HexFormat.of().parseHex(keyAndDump[1]));
            }
        }
    }

    private static String read(String file) throws IOException {
        return Files.readString(FOLDER.resolve(file));
    }
}
