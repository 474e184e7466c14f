package io.shardjdbc.it.moving;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.shardjdbc.ShardDataSource;
import io.shardjdbc.ShardDriver;
import io.shardjdbc.config.ClusterBuilder;
import io.shardjdbc.internal.dialect.Dialect;
import io.shardjdbc.internal.dialect.transaction.PresenceDialect;
import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TcpProxy;
import io.shardjdbc.testkit.Trap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** A change holds for processes that cannot hear of it. The scenarios mostly wait, so they run side by side. */
class FencesTest {
    private static final String TABLES = tables(2);
    private static final String DONE = "done";

    private final ExecutorService threads = Executors.newCachedThreadPool();

    private interface Scenario {
        void run(Fixture db) throws Exception;
    }

    @AfterEach
    void endThreads() {
        threads.shutdownNow();
    }

    /** Odd ids are on db1. With four shards, 3 and 7 leave the table that they were in. */
    private static String tables(int movingShards) {
        return """
                tables:
                  moving: {key: id, rule: {type: mod, count: %d}}
                  keyed: {key: id, rule: {type: mod, count: 2}}
                  other: {key: id, rule: {type: mod, count: 2}}
                """.formatted(movingShards);
    }

    static String outcome(Connection connection, String sql) {
        SQLException failure = Answer.of(connection, sql).failure();
        return failure == null ? DONE : failure.getSQLState() + " " + failure.getMessage();
    }

    @TestFactory
    List<DynamicTest> changesHoldWhateverTheTiming() {
        return Stream.of(
                        start(
                                "lost default node",
                                this::aProcessThatHasLostTheDefaultNodeObeysChangesAndServesTheOtherNode,
                                MARIADB,
                                MYSQL,
                                POSTGRESQL,
                                H2),
                        start(
                                "frozen or held up",
                                this::aChangeWaitsForAStatementAtWorkButEndsAFrozenProcessAndAWriteThatIsHeldUp,
                                MARIADB,
                                MYSQL,
                                POSTGRESQL),
                        start(
                                "may not be ended",
                                this::aChangeThatMayNotEndASilentConnectionDoesNotHappen,
                                MARIADB,
                                MYSQL,
                                POSTGRESQL),
                        start(
                                "answers",
                                this::aProcessThatAnswersKeepsItsConnectionsAlsoThoseOfAnApplicationsPool,
                                MARIADB,
                                MYSQL,
                                POSTGRESQL,
                                H2),
                        start(
                                "released by a routine",
                                this::aConnectionWhoseLocksARoutineHasReleasedIsStillEnded,
                                MARIADB,
                                MYSQL,
                                POSTGRESQL),
                        start("reconnects", this::anH2ConnectionDoesNotComeBackWithoutItsLock, H2),
                        start("half altered", this::statementsOutlastAColumnThatOnlySomeShardsHave, MARIADB, MYSQL),
                        start("blocked by a migration", this::aStatementOutlastsAKeyAddedWhileItWaits, POSTGRESQL),
                        start("old snapshot", this::aTransactionWithDdlObeysKeysNewerThanItsSnapshot, POSTGRESQL),
                        start("replica down", this::aReshardDoesNotHappenWhileAReplicaIsDown, MARIADB),
                        start("fails over", this::aUrlThatFailsOverIsRefused, MARIADB, MARIADB_CONNECTOR_J))
                .flatMap(List::stream)
                .toList();
    }

    private void aProcessThatHasLostTheDefaultNodeObeysChangesAndServesTheOtherNode(Fixture db) throws Exception {
        try (Remote cut = new Remote(db, "cut", 0);
                Remote silenced = new Remote(db, "silenced", 0);
                Remote delayed = new Remote(db, "delayed", 0)) {
            cut.link.down();
            silenced.link.hold();
            delayed.link.delay(Duration.ofSeconds(4));
            Future<?> stillServed =
                    threads.submit(() -> Sql.rows(silenced.connection, "SELECT * FROM other WHERE id = 1"));
            Path resharded = reshardAndAddKey(db);
            stillServed.get();

            for (Remote stale : List.of(cut, silenced, delayed)) {
                // A connection that the change has ended fails once.
                Await.until(
                        "db1 is served",
                        () -> Sql.update(stale.connection, "UPDATE other SET v = 'b' WHERE id = 1") == 1);
            }
            int id = 3;
            for (Remote stale : List.of(cut, silenced, delayed)) {
                assertThat(outcome(stale.connection, "INSERT INTO keyed VALUES (7, 'a')"))
                        .isNotEqualTo(DONE);
                // It may have learnt of the new layout from db1's copy of the records. Under the old, this row would be
                // lost.
                id += 4;
                if (outcome(stale.connection, "INSERT INTO moving VALUES (" + id + ", 'late')")
                        .equals(DONE)) {
                    assertThat(Sql.column(db.node(1), "SELECT v FROM moving_3 WHERE id = ?", id))
                            .containsExactly("late");
                }
            }
            cut.link.up();
            Await.until(
                    "the key is known",
                    () -> outcome(cut.connection, "INSERT INTO keyed VALUES (7, 'a')")
                            .startsWith("23"));
            assertThat(Sql.column(cut.connection, "SELECT id FROM moving ORDER BY id"))
                    .isEqualTo(Sql.column(db.sharded(), "SELECT id FROM moving ORDER BY id"));
            assertThat(outcome(cut.connection, "INSERT INTO keyed VALUES (7, 'b')"))
                    .isEqualTo(DONE);
            Cli.run(0, "verify", "-c", resharded);
        }
    }

    private void aChangeWaitsForAStatementAtWorkButEndsAFrozenProcessAndAWriteThatIsHeldUp(Fixture db)
            throws Exception {
        try (Remote slow = new Remote(db, "slow", 1);
                Remote working = new Remote(db, "working", 1);
                ChildJvm frozen = ChildJvm.start(LateClient.class, db.url())) {
            for (String sql : List.of("BEGIN", "INSERT INTO moving VALUES (7, 'frozen')")) {
                frozen.send(sql);
                assertThat(frozen.awaitLine("answer")).endsWith(DONE);
            }
            frozen.freeze();
            // The connection must have taken its lock again after this.
            Sql.rows(slow.connection, releaseAllLocks(db) + " FROM other WHERE id = 1");
            Trap held = slow.link.trapRequest("latecomer");
            Future<String> write =
                    threads.submit(() -> outcome(slow.connection, "INSERT INTO moving VALUES (11, 'latecomer')"));
            held.await();
            String sleep = (db.engine() == POSTGRESQL ? "pg_sleep" : "SLEEP") + "(4)";
            Trap begun = working.link.trapRequest(sleep).pass();
            Future<String> report =
                    threads.submit(() -> outcome(working.connection, "SELECT " + sleep + " FROM keyed WHERE id = 1"));
            begun.await();

            Path resharded = reshardAndAddKey(db);
            held.pass();
            frozen.thaw();

            assertThat(report.get()).isEqualTo(DONE);
            assertThat(write.get()).isNotEqualTo(DONE);
            frozen.send("COMMIT");
            assertThat(frozen.awaitLine("answer")).doesNotEndWith(DONE);
            assertThat(Sql.column(db.node(1), "SELECT id FROM moving_1")).containsExactly("1");
            Cli.run(0, "verify", "-c", resharded);
        }
    }

    private void aConnectionWhoseLocksARoutineHasReleasedIsStillEnded(Fixture db) throws Exception {
        Sql.execute(
                db.node(0),
                "CREATE PROCEDURE tidy() "
                        + (db.engine() == POSTGRESQL ? "LANGUAGE sql AS '%s'" : "%s").formatted(releaseAllLocks(db)));
        try (Remote silenced = new Remote(db, "silenced", 0)) {
            Sql.execute(silenced.connection, "CALL tidy()");
            Trap held = silenced.link.trapRequest("latecomer");
            Future<String> write =
                    threads.submit(() -> outcome(silenced.connection, "INSERT INTO keyed VALUES (2, 'latecomer')"));
            held.await();
            silenced.link.hold();
            Sql.execute(db.sharded(), "ALTER TABLE keyed ADD UNIQUE (v)");
            held.pass();
            silenced.link.release();
            assertThat(write.get()).isNotEqualTo(DONE);
        }
    }

    private void anH2ConnectionDoesNotComeBackWithoutItsLock(Fixture db) throws Exception {
        try (Remote remote = new Remote(db, "remote", 1);
                Connection raw = DriverManager.getConnection(
                        "jdbc:h2:tcp://127.0.0.1:%d/mem:%s;AUTO_RECONNECT=TRUE"
                                .formatted(remote.link.port(), db.database(1).name()),
                        Server.USER,
                        Server.PASSWORD)) {
            PresenceDialect.of(Dialect.H2).take(raw, "place");
            remote.link.cut();
            assertThat(outcome(raw, "SELECT 1")).contains("broken");
        }
    }

    private void aChangeThatMayNotEndASilentConnectionDoesNotHappen(Fixture db) throws Exception {
        Account reader = db.createAccount();
        db.administer("GRANT SELECT ON " + (db.engine().isMySqlFamily() ? "*" : "ALL TABLES IN SCHEMA public") + " TO "
                + reader.name());
        try (Remote silenced = new Remote(db, reader.config(), "reader", 0)) {
            silenced.link.hold();
            assertThat(db.assertRefused("ALTER TABLE keyed ADD UNIQUE (v)").getMessage())
                    .containsPattern("connection \\d+ to node db.*Stop the process");
            Sql.execute(db.sharded(), "INSERT INTO keyed VALUES (2, 'a')", "DELETE FROM keyed WHERE id = 2");

            silenced.link.release();
            Sql.execute(db.sharded(), "ALTER TABLE keyed ADD UNIQUE (v)");
        }
    }

    private void aProcessThatAnswersKeepsItsConnectionsAlsoThoseOfAnApplicationsPool(Fixture db) throws Exception {
        try (HikariDataSource first = pool(db, 0);
                HikariDataSource second = pool(db, 1)) {
            Map<String, ?> rule = Map.of("type", "mod", "count", 2);
            ClusterBuilder pooled = new ClusterBuilder()
                    .node("db0", first)
                    .node("db1", second)
                    .sharded("keyed", "id", rule)
                    .sharded("other", "id", rule);
            try (ShardDataSource source = new ShardDataSource(pooled.build());
                    Connection open = source.getConnection()) {
                if (db.engine() != H2) {
                    db.assertSame(releaseAllLocks(db));
                    assertThatThrownBy(() -> open.prepareCall(releaseAllLocks(db)))
                            .hasMessageContaining("Use prepareStatement");
                    db.assertRefused("CREATE PROCEDURE tidy() "
                            + (db.engine() == POSTGRESQL ? "LANGUAGE sql AS '%s'" : "%s")
                                    .formatted(releaseAllLocks(db)));
                }
                Sql.execute(
                        open,
                        "INSERT INTO keyed VALUES (3, 'b')",
                        "BEGIN",
                        "INSERT INTO other VALUES (2, 'a'), (3, 'a')");
                Sql.execute(db.sharded(), "ALTER TABLE keyed ADD UNIQUE (v)");
                Sql.execute(open, "COMMIT");
                assertThat(outcome(open, "INSERT INTO keyed VALUES (5, 'b')")).startsWith("23");
            }
            try (Connection applications = second.getConnection()) {
                Sql.execute(db.sharded(), "TRUNCATE TABLE keyed");
                assertThat(Sql.number(applications, "SELECT COUNT(*) FROM other_1"))
                        .isEqualTo(2);
            }
        }
    }

    private void statementsOutlastAColumnThatOnlySomeShardsHave(Fixture db) throws Exception {
        Sql.execute(db.sharded(), "INSERT INTO moving VALUES (4, 'b')");
        try (Remote changer = new Remote(db, "changer", 1)) {
            Trap lastShard = changer.link.trapRequest("ADD COLUMN extra");
            Future<String> change = threads.submit(
                    () -> outcome(changer.connection, "ALTER TABLE moving ADD COLUMN extra INT DEFAULT 9 AFTER id"));
            lastShard.await();
            try (Remote mover = new Remote(db, "mover", 1);
                    Remote reader = new Remote(db, "reader", 1)) {
                Trap unknown = mover.link.trapReply("extra").pass();
                Future<String> move =
                        threads.submit(() -> outcome(mover.connection, "UPDATE moving SET id = 2 WHERE id = 3"));
                unknown.await();
                Trap answered = reader.link.trapReply("moving_1").pass();
                Future<List<String>> read =
                        threads.submit(() -> Sql.rows(reader.connection, "SELECT * FROM moving WHERE id IN (1, 4)"));
                answered.await();
                lastShard.pass();

                assertThat(List.of(change.get(), move.get())).containsOnly(DONE);
                assertThat(read.get())
                        .containsExactlyInAnyOrderElementsOf(
                                Sql.rows(db.sharded(), "SELECT id, extra, v FROM moving WHERE id IN (1, 4)"));
            }
        }
        assertThat(Sql.column(db.sharded(), "SELECT id FROM moving WHERE extra = 9 ORDER BY id"))
                .containsExactly("1", "2", "4");
    }

    private void aStatementOutlastsAKeyAddedWhileItWaits(Fixture db) throws Exception {
        try (Remote alone = new Remote(db, "alone", 1);
                Remote inTransaction = new Remote(db, "transaction", 1)) {
            Sql.execute(inTransaction.connection, "BEGIN");
            Sql.execute(db.sharded(), "BEGIN", "LOCK TABLE keyed");
            Future<String> duplicate =
                    threads.submit(() -> outcome(alone.connection, "INSERT INTO keyed VALUES (2, 'a')"));
            Future<String> lost =
                    threads.submit(() -> outcome(inTransaction.connection, "INSERT INTO keyed VALUES (4, 'a')"));
            String waiting = "SELECT COUNT(*) FROM pg_locks WHERE NOT granted AND relation = 'keyed_0'::regclass";
            Await.until("both wait", () -> Sql.number(db.node(0), waiting) == 2);
            Sql.execute(db.sharded(), "ALTER TABLE keyed ADD UNIQUE (v)", "COMMIT");

            assertThat(duplicate.get()).startsWith("23505");
            assertThat(lost.get()).startsWith("40001");
        }
    }

    private void aTransactionWithDdlObeysKeysNewerThanItsSnapshot(Fixture db) throws Exception {
        try (Connection writer = db.connect();
                Connection changer = db.connect()) {
            for (Connection early : List.of(writer, changer)) {
                Sql.execute(early, "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT * FROM other");
            }
            Sql.execute(writer, "ALTER TABLE moving ADD COLUMN a INT", "ALTER TABLE moving ADD COLUMN b INT");
            Sql.execute(db.sharded(), "ALTER TABLE keyed ADD UNIQUE (v)");

            assertThat(outcome(writer, "INSERT INTO keyed VALUES (2, 'a')")).matches("(?s)(23505|40001) .*");
            Sql.execute(writer, "ROLLBACK");
            assertThat(outcome(changer, "ALTER TABLE keyed ADD COLUMN a INT")).startsWith("40001");
        }
    }

    private void aReshardDoesNotHappenWhileAReplicaIsDown(Fixture db) throws Exception {
        int port = db.database(1).server().port();
        try (TcpProxy replica = TcpProxy.to(port)) {
            String node = '"' + db.nodeUrl(1) + '"';
            String replicated =
                    node + ", replicas: [" + node.replace(":" + port + "/", ":" + replica.port() + "/") + "]";
            Path four = db.writeConfig("four.yaml", tables(4));
            Files.writeString(four, Files.readString(four).replace(node, replicated));

            replica.down();
            assertThat(Cli.run(1, "reshard", "-c", db.config(), "--to", four))
                    .contains("replica 1 of node db1 cannot be reached");
            Sql.execute(db.sharded(), "INSERT INTO moving VALUES (7, 'a')");

            replica.up();
            Cli.run(0, "reshard", "-c", db.config(), "--to", four);
            assertThat(Sql.column(db.node(1), "SELECT id FROM moving_3 ORDER BY id"))
                    .containsExactly("3", "7");
        }
    }

    private void aUrlThatFailsOverIsRefused(Fixture db) throws Exception {
        String url = db.nodeUrl(0);
        List<String> urls = db.engine() == MARIADB
                ? List.of(url.replace("://", ":sequential://"))
                : List.of(url.replace("://", ":loadbalance://"), url.replaceFirst("//([^/]+)", "//$1,$1"));
        for (String failingOver : urls) {
            Path config = Files.writeString(
                    db.config().resolveSibling(urls.indexOf(failingOver) + ".yaml"),
                    Files.readString(db.config()).replace(url, failingOver));
            assertThatThrownBy(() -> DriverManager.getConnection(Fixture.url(config)))
                    .hasMessageContaining("move to another session");
        }
    }

    private static String releaseAllLocks(Fixture db) {
        return db.engine() == POSTGRESQL ? "SELECT pg_advisory_unlock_all()" : "SELECT ABS(RELEASE_ALL_LOCKS())";
    }

    private static HikariDataSource pool(Fixture db, int node) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(db.nodeUrl(node));
        pool.setUsername(Server.USER);
        pool.setPassword(Server.PASSWORD);
        pool.setMinimumIdle(0);
        return pool;
    }

    /** Returns the new configuration. */
    private Path reshardAndAddKey(Fixture db) throws Exception {
        Path four = db.writeConfig("four.yaml", tables(4));
        Future<?> reshard = threads.submit(() -> Cli.run(0, "reshard", "-c", db.config(), "--to", four));
        Sql.execute(db.sharded(), "ALTER TABLE keyed ADD UNIQUE (v)");
        reshard.get();
        return four;
    }

    private List<DynamicTest> start(String name, Scenario scenario, Engine... engines) {
        return Engine.tested(engines)
                .map(engine -> {
                    Future<?> run = threads.submit(() -> run(scenario, engine));
                    return DynamicTest.dynamicTest(name + " on " + engine, run::get);
                })
                .toList();
    }

    private static boolean run(Scenario scenario, Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            for (String table : List.of("moving", "keyed", "other")) {
                Sql.execute(
                        db.sharded(),
                        "CREATE TABLE " + table + " (id INT PRIMARY KEY, v VARCHAR(9))",
                        "INSERT INTO " + table + " VALUES (1, 'a')");
            }
            Sql.execute(db.sharded(), "INSERT INTO moving VALUES (3, 'a')");
            scenario.run(db);
            return true;
        }
    }

    /** Another process, which has used every table, and whose link to one node can fail. */
    private static final class Remote implements AutoCloseable {
        final TcpProxy link;
        final Connection connection;
        private final String url;
        private final org.h2.tools.@Nullable Server h2;

        Remote(Fixture db, String name, int node) throws IOException, SQLException {
            this(db, db.config(), name, node);
        }

        Remote(Fixture db, Path config, String name, int node) throws IOException, SQLException {
            h2 = db.engine() == H2
                    ? org.h2.tools.Server.createTcpServer("-tcpPort", "0", "-tcpDaemon")
                            .start()
                    : null;
            int port = h2 == null ? db.database(node).server().port() : h2.getPort();
            link = TcpProxy.to(port);
            String direct = db.nodeUrl(node);
            String proxied = h2 == null
                    ? direct.replace(":" + port + "/", ":" + link.port() + "/")
                    : direct.replace("mem:", "tcp://127.0.0.1:" + link.port() + "/mem:");
            url = Fixture.url(Files.writeString(
                    config.resolveSibling(name + ".yaml"),
                    Files.readString(config).replace(direct, proxied)));
            connection = DriverManager.getConnection(url);
            for (String table : List.of("moving", "keyed", "other")) {
                Sql.rows(connection, "SELECT * FROM " + table + " WHERE id = 1");
            }
        }

        @Override
        public void close() throws SQLException {
            link.close();
            connection.close();
            ShardDriver.shutdown(url);
            if (h2 != null) {
                h2.stop();
            }
        }
    }
}
