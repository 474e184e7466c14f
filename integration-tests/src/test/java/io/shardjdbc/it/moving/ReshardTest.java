package io.shardjdbc.it.moving;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ReshardTest {
    private static final String FOUR = Shop.yaml("{type: mod, count: 4}", "[db0, db1]");
    private static final String SIX = Shop.yaml("{type: mod, count: 6}", "[db0, db1, db2]");

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void fourShardsBecomeSixThroughKillsAndALiveWriter(Engine engine) throws Exception {
        try (Fixture db = Fixture.builder(engine).nodes(3).proxied().yaml(FOUR).create()) {
            Shop.create(db.plain(), engine);
            Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl());
            Path six = db.writeConfig("six.yaml", SIX);
            Object[] command = {"reshard", "-c", db.config(), "--to", six};
            CompletableFuture<List<String>> writer =
                    CompletableFuture.supplyAsync(() -> writeUntilTheLayoutChanges(db));
            Await.until(
                    "a first write",
                    () -> Sql.number(db.sharded(), "SELECT COUNT(*) FROM clicks WHERE page = 'live'") > 0);

            Cli.killAt(db.proxy(1), "shard_move_out", command);
            db.assertSame("SELECT COUNT(*), SUM(total) FROM orders");
            assertThat((Throwable) db.assertRefused("DELETE FROM orders")).hasMessageContaining("shard reshard");
            Cli.killAt(db.proxy(1), "COMMIT", command);
            Cli.killAt(db.proxy(2), "RENAME", command);
            db.assertRefused("SELECT COUNT(*) FROM orders");
            Cli.killAt(db.proxy(2), "placed_by", command);
            assertThat(Cli.run(0, command)).contains("Writes were fenced for");
            assertThat(Cli.run(0, command)).contains("Nothing to move");

            Sql.execute(db.plain(), writer.get().toArray(String[]::new));
            db.assertFails("F0000", "SELECT * FROM users WHERE id = 1");
            Cli.run(0, "verify", "-c", six, "--against", db.plainUrl());
            assertThat(Sql.number(db.node(2), "SELECT COUNT(*) FROM users_5")).isEqualTo(Shop.USERS / 6);
            // The foreign key is the database's own again.
            assertThat((Throwable) Answer.of(db.node(2), "INSERT INTO orders_5 VALUES (9005, 1, 1)")
                            .failure())
                    .isNotNull();
            try (Connection sharded = DriverManager.getConnection(Fixture.url(six))) {
                Shop.assertBehavesAlike(db.plain(), sharded);
            }
        }
    }

    /** Returns the statements that were acknowledged. */
    private static List<String> writeUntilTheLayoutChanges(Fixture db) {
        List<String> acknowledged = new ArrayList<>();
        try (Connection connection = db.connect()) {
            for (int user = 1000; ; user++) {
                String sql = "INSERT INTO clicks VALUES (" + user + ", 'live')";
                SQLException failure = Answer.of(connection, sql).failure();
                if (failure == null) {
                    acknowledged.add(sql);
                } else if (failure.getSQLState().equals("F0000")) {
                    return acknowledged;
                } else if (!failure.getSQLState().equals("0AS00")) {
                    throw failure;
                }
                LockSupport.parkNanos(2_000_000);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @OnEngines({MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL, H2})
    void aTableGoesThroughEveryKindOfLayout(Engine engine) throws SQLException {
        List<String> layouts = List.of(
                "tables: {users: {key: id, rule: {type: mod, count: 3}}, orders: {key: user_id, rule: {type: mod, count: 3}}, country: {broadcast: true}}",
                "tables: {users: {key: email, rule: {type: murmur, count: 2}, nodes: [db1, db0], name: '{table}'}, orders: {key: line, rule: {type: mod, count: 2}, nodes: [db1]},"
                        + " country: {node: db1}, clicks: {broadcast: true}, notes: {node: db1}}",
                "tables: {users: {broadcast: true}, clicks: {key: user_id, rule: {type: range, ranges: {0-9: 1}, default: 0}}}",
                "");
        try (Fixture db = Fixture.create(engine, 2, "")) {
            Shop.create(db.plain(), engine);
            Shop.create(db.sharded(), engine);
            Path from = db.config();
            for (String layout : layouts) {
                Path to = db.writeConfig("layout" + layouts.indexOf(layout) + ".yaml", layout);
                Cli.run(0, "reshard", "-c", from, "--to", to);
                Cli.run(0, "verify", "-c", to, "--against", db.plainUrl());
                from = to;
            }
            try (Connection sharded = DriverManager.getConnection(Fixture.url(from))) {
                Shop.assertBehavesAlike(db.plain(), sharded);
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void theIdOfADeletedRowIsNotGivenAgainOnceATableIsWhole(Engine engine) throws SQLException {
        String id = engine.isMySqlFamily() ? "INT AUTO_INCREMENT" : "INT GENERATED BY DEFAULT AS IDENTITY";
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: k, rule: {type: mod, count: 2}}}")) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE t (id " + id + " PRIMARY KEY, k INT)",
                    "INSERT INTO t (k) VALUES (0), (1), (1)",
                    "DELETE FROM t WHERE k = 1");
            Path whole = db.writeConfig("whole.yaml", "tables: {t: {node: db1}}");
            Cli.run(0, "reshard", "-c", db.config(), "--to", whole);
            try (Connection sharded = DriverManager.getConnection(Fixture.url(whole))) {
                Sql.execute(sharded, "INSERT INTO t (k) VALUES (7)");
                assertThat(Sql.number(sharded, "SELECT id FROM t WHERE k = 7")).isEqualTo(4);
            }
        }
    }

    @Test
    void aNodeIsEmptiedAndLeavesTheCluster() throws Exception {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}")) {
            db.both(
                    "CREATE TYPE mood AS ENUM ('sad', 'ok')",
                    "CREATE TABLE t (id SERIAL PRIMARY KEY, m mood)",
                    "INSERT INTO t (m) VALUES ('ok'), ('sad')");
            try (Database added = Server.shared(Engine.POSTGRESQL).createDatabase()) {
                Path replaced = db.config().resolveSibling("replaced.yaml");
                Files.writeString(replaced, Files.readString(db.config()).replace(db.nodeUrl(1), added.url()));
                assertThat(Cli.run(1, "reshard", "-c", db.config(), "--to", replaced))
                        .contains("F0000", "db1");

                Files.writeString(replaced, Files.readString(replaced).replace("db1:", "db2:"));
                Cli.run(0, "reshard", "-c", db.config(), "--to", replaced);
                Cli.run(0, "verify", "-c", replaced, "--against", db.plainUrl());
                assertThat(Sql.column(db.node(1), "SELECT to_regclass('t_1') IS NULL"))
                        .containsAnyOf("t", "true");
            }
        }
    }

    @Test
    void aLargerRingTouchesOnlyTheRowsThatMove() throws SQLException {
        try (Fixture db =
                Fixture.create(Engine.POSTGRESQL, 2, "tables: {t: {key: id, rule: {type: murmur, count: 4}}}")) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE t (id INT PRIMARY KEY)",
                    "INSERT INTO t SELECT generate_series(1, 1000)");
            String versions = "SELECT id, tableoid, ctid, xmin FROM t_1";
            List<String> before = Sql.rows(db.node(1), versions);
            Path five = db.writeConfig("five.yaml", "tables: {t: {key: id, rule: {type: murmur, count: 5}}}");

            String rehearsal = Cli.run(0, "reshard", "-c", db.config(), "--to", five, "--dry-run");
            assertThat(Sql.update(db.sharded(), "DELETE FROM t WHERE id = 0")).isZero();
            Cli.run(0, "reshard", "-c", db.config(), "--to", five);

            long moved = Sql.number(db.node(0), "SELECT COUNT(*) FROM t_4");
            assertThat(moved).isBetween(150L, 250L);
            assertThat(rehearsal).contains("Would move " + moved + " of 1,000 rows");
            assertThat(Sql.rows(db.node(1), versions)).isNotEmpty().isSubsetOf(before);
        }
    }

    @Test
    void dateTablesAreCutAnew() throws SQLException {
        Engine engine = Engine.POSTGRESQL;
        try (Fixture db =
                Fixture.create(engine, 2, "tables: {t: {key: at, rule: {type: date, begin: 2025-01-01, days: 2}}}")) {
            db.both(
                    "CREATE TABLE t (at DATE, n INT, PRIMARY KEY (at, n))",
                    "INSERT INTO t VALUES ('2025-01-02', 1), ('2025-01-03', 2), ('2025-01-04', 3), ('2025-01-07', 4), ('2025-01-14', 5)");
            Path threes = db.writeConfig(
                    "threes.yaml", "tables: {t: {key: at, rule: {type: date, begin: 2025-01-01, days: 3}}}");
            Cli.run(0, "reshard", "-c", db.config(), "--to", threes);
            Cli.run(0, "verify", "-c", threes, "--against", db.plainUrl());
            assertThat(Sql.column(db.node(0), "SELECT n FROM t_20250101 ORDER BY n"))
                    .containsExactly("1", "2");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void whatCannotBeMovedLeavesTheOldLayoutWorking(Engine engine) throws SQLException {
        try (Fixture db =
                Fixture.create(engine, 2, "tables: {t: {key: k, rule: {type: mod, count: 2}, unique: per-shard}}")) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE t (k INT, v INT UNIQUE)",
                    "INSERT INTO t VALUES (1, 5), (2, 5), (30, 6)");
            Path ranges = db.writeConfig("ranges.yaml", "tables: {t: {key: k, rule: {type: range, ranges: {0-9: 0}}}}");
            assertThat(Cli.run(1, "reshard", "-c", db.config(), "--to", ranges)).contains("v = 5");
            Sql.execute(db.sharded(), "DELETE FROM t WHERE k = 2");
            assertThat(Cli.run(1, "reshard", "-c", db.config(), "--to", ranges)).contains("k = 30");
            assertThat(Sql.update(db.sharded(), "UPDATE t SET v = v + 10")).isEqualTo(2);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aTransactionThatWasOpenAtTheFenceIsWaitedFor(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}");
                Connection open = db.connect()) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)",
                    "CREATE INDEX by_a ON t (a)",
                    "INSERT INTO t VALUES (2, 0, 0), (4, 0, 0)");
            open.setAutoCommit(false);
            Sql.execute(open, "UPDATE t SET b = 1");
            Sql.execute(db.plain(), "UPDATE t SET b = 1");
            Path three = db.writeConfig("three.yaml", "tables: {t: {key: id, rule: {type: mod, count: 3}}}");
            CompletableFuture<String> reshard =
                    CompletableFuture.supplyAsync(() -> Cli.run(0, "reshard", "-c", db.config(), "--to", three));
            Await.until(
                    "the fence",
                    () -> Answer.of(db.sharded(), "DELETE FROM t WHERE id = 1").isRefusal());
            assertThatThrownBy(() -> reshard.get(1, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
            open.commit();
            reshard.get();
            Cli.run(0, "verify", "-c", three, "--against", db.plainUrl());
        }
    }
}
