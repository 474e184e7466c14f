package io.shardjdbc.it.moving;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Answer;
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
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reshards beside running applications, which are never restarted for it. */
class OnlineReshardTest {
    /** The limit decides only how often the switch is tried, and a busy machine would try for long. */
    private static final String PATIENT = "--max-wait=10";

    /** Two banks on one configuration file: one in this JVM, which stays, and one that can be killed. */
    private static final class Applications implements AutoCloseable {
        private final String url;
        private final List<String> reports = new CopyOnWriteArrayList<>();
        private final BankApplication staying;
        private final ChildJvm other;

        Applications(Path config) {
            url = Fixture.url(config);
            other = ChildJvm.start(List.of("-Xmx128m"), BankApplication.class, url);
            staying = new BankApplication(url, reports::add);
            other.awaitLine(BankApplication.COMMITTED);
        }

        void awaitTransfers() {
            int before = reports.size();
            Await.until("transfers go on", () -> reports.size() >= before + 5);
        }

        void killOne() {
            other.kill();
        }

        void assertNothingLost() throws SQLException {
            awaitTransfers();
            close();
            reports.addAll(other.lines());
            try (Connection connection = DriverManager.getConnection(url)) {
                BankApplication.assertNothingLost(connection, reports);
            }
        }

        @Override
        public void close() {
            other.kill();
            staying.close();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void transfersRunWhileFourShardsOnTwoNodesBecomeSixOnThree(Engine engine) throws Exception {
        try (Fixture db = Fixture.builder(engine).nodes(3).proxied().create()) {
            Path config = withoutNodes(db.writeConfig("app.yaml", BankApplication.yaml(4)), "db2");
            Path six = db.writeConfig("six.yaml", BankApplication.yaml(6));
            Object[] command = {"reshard", "-c", config, "--to", six, PATIENT};
            try (Connection connection = DriverManager.getConnection(Fixture.url(config))) {
                BankApplication.create(connection, engine);
                try (Applications applications = new Applications(config)) {
                    // The second piece of a shard.
                    Cli.killAt(db.proxy(1), "t WHERE (", "reshard", "-c", config, "--to", six, "--rows-per-second=100");
                    applications.awaitTransfers();
                    assertThat((Throwable) Answer.of(connection, "ALTER TABLE accounts ADD COLUMN note INT")
                                    .failure())
                            .hasMessageContaining("while `shard reshard` moves it");
                    Sql.execute(connection, "CREATE TABLE IF NOT EXISTS accounts (id BIGINT)");

                    Trap deciding = db.proxy(0).trapRequest("marker=");
                    Trap switching;
                    try (ChildJvm reshard = Cli.start(command)) {
                        reshard.awaitLine("Going on with the reshard");
                        Await.until(
                                "the missing node is named",
                                () -> reshard.output().contains("lacks a node of the new one"));
                        applications.killOne();
                        assertThat(deciding.hasSprung()).isFalse();
                        replace(config, six);
                        deciding.await();
                        // The other nodes are switched by then.
                        switching = db.proxy(2).trapRequest("RENAME T");
                        deciding.pass();
                        switching.await();
                    }
                    switching.pass();

                    Await.until(
                            "the application has finished the switch",
                            () -> Sql.number(db.node(2), "SELECT COUNT(*) FROM accounts_5") == 20);
                    applications.awaitTransfers();
                    assertThat(Cli.run(0, command)).contains("Finished the reshard of accounts, entries");
                    applications.assertNothingLost();
                }
                assertKeysHold(connection);
            }
            assertTidy(db, six, 3);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void transfersRunWhileAPlainDatabaseIsSplit(Engine engine) throws Exception {
        try (Fixture db = Fixture.builder(engine).proxied().create()) {
            BankApplication.create(db.node(0), engine);
            Path config = withoutNodes(db.writeConfig("app.yaml", ""), "db1");
            Object[] command = {"reshard", "-c", config, "--to", config, PATIENT};
            try (Connection connection = DriverManager.getConnection(Fixture.url(config));
                    Applications applications = new Applications(config)) {
                // The file is edited where it is, ahead of the command, and a pool connects meanwhile.
                replace(config, db.writeConfig("split.yaml", BankApplication.yaml(4)));
                try (Connection early = DriverManager.getConnection(Fixture.url(config))) {
                    assertThat(Sql.number(early, "SELECT COUNT(*) FROM accounts"))
                            .isEqualTo(120);
                }

                // Between a batch of rows and their entries in the new index table, and then under the fence.
                Cli.killAt(
                        db.proxy(0), engine.isMySqlFamily() ? "` (`owner`, `id`)" : "\" (\"owner\", \"id\")", command);
                applications.awaitTransfers();
                Cli.killAt(db.proxy(0), engine.isMySqlFamily() ? "LOCK TABLES" : "ACCESS EXCLUSIVE", command);
                applications.awaitTransfers();
                applications.killOne();
                // And between the switch of the tables and that of their views.
                Trap deciding = db.proxy(0).trapRequest("marker=");
                CompletableFuture<String> cutOff = inBackground(1, command);
                deciding.await();
                db.proxy(0)
                        .trapRequest(engine.isMySqlFamily() ? "VIEW `balances`" : "VIEW balances")
                        .cut();
                deciding.pass();
                assertThat(cutOff.get()).contains("Going on with the reshard");
                applications.awaitTransfers();
                assertThat(Sql.rows(connection, "SELECT * FROM totals")).containsExactly("120|0");
                assertThat(Cli.run(0, command)).contains("Finished the reshard of accounts, entries");

                applications.assertNothingLost();
                assertKeysHold(connection);
            }
            assertTidy(db, config, 2);
        }
    }

    private static void assertKeysHold(Connection connection) throws SQLException {
        for (String sql : List.of(
                "INSERT INTO accounts (id, owner) VALUES (1001, 'owner 2')",
                "INSERT INTO entries (account) VALUES (1001)",
                "INSERT INTO entries (id, account) SELECT MIN(id), 3 FROM entries")) {
            assertThat(Answer.of(connection, sql).failure().getSQLState())
                    .as(sql)
                    .startsWith("23");
        }
        Sql.execute(connection, "INSERT INTO accounts (owner) VALUES ('new')");
        assertThat(Sql.number(connection, "SELECT id FROM accounts WHERE owner = 'new'"))
                .isGreaterThan(120);
    }

    private static void assertTidy(Fixture db, Path config, int nodes) throws SQLException {
        Cli.run(0, "verify", "-c", config);
        for (int node = 0; node < nodes; node++) {
            String here = db.engine().isMySqlFamily() ? " AND table_schema = DATABASE()" : "";
            assertThat(Sql.column(
                            db.node(node),
                            "SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'shard_move%'"
                                    + here))
                    .isEmpty();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void whatChangesAfterTheFirstCopyArrives(Engine engine) throws Exception {
        String before = """
                tables:
                  users: {key: id, rule: {type: mod, count: 2}}
                  notes: {key: id, rule: {type: mod, count: 2}}
                  visits: {key: seen, rule: {type: month, begin: 2025-01-01}}
                """;
        String after = """
                tables:
                  users: {key: region, rule: {type: mod, count: 3}}
                  notes: {key: author, rule: {type: parent, table: users, column: id, count: 3}}
                  visits: {key: seen, rule: {type: date, begin: 2025-01-01, days: 20}}
                  tags: {broadcast: true}
                """;
        try (Fixture db = Fixture.builder(engine).proxied().yaml(before).create();
                Connection older = db.connect();
                Connection olderReader = db.connect()) {
            db.both(
                    "CREATE TABLE users (id INT PRIMARY KEY, region INT, email VARCHAR(20) UNIQUE, CONSTRAINT known CHECK (region < 99))",
                    "CREATE TABLE notes (id INT PRIMARY KEY, author INT, FOREIGN KEY (author) REFERENCES users (id) ON DELETE CASCADE)",
                    "CREATE TABLE visits (seen DATE, page VARCHAR(10))",
                    "CREATE TABLE tags (name VARCHAR(10) PRIMARY KEY, uses INT)",
                    "CREATE TABLE other (id INT PRIMARY KEY)",
                    "CREATE VIEW regions AS SELECT region, COUNT(*) AS n FROM users GROUP BY region",
                    "CREATE VIEW used AS SELECT name FROM tags WHERE uses > 0",
                    "INSERT INTO users VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 3, 'c'), (4, NULL, NULL)",
                    "INSERT INTO notes VALUES (1, 1), (2, 1), (3, 2), (4, 3)",
                    "INSERT INTO visits VALUES ('2025-01-05', 'home'), ('2025-01-05', 'home'), ('2025-01-25', NULL), (NULL, 'x')",
                    "INSERT INTO tags VALUES ('red', 1), ('blue', 2)");
            Path moved = db.writeConfig("moved.yaml", after);
            Trap copied = db.proxy(0).trapRequest(engine.isMySqlFamily() ? "t.`shard_entry" : "t.\"shard_entry");
            CompletableFuture<String> reshard = inBackground(0, "reshard", "-c", db.config(), "--to", moved, PATIENT);
            Await.until("all is copied", () -> copied.hasSprung() || reshard.isDone());
            db.both(
                    "UPDATE users SET email = 'spare' WHERE id = 1",
                    "UPDATE users SET email = 'a' WHERE id = 2",
                    "UPDATE users SET email = 'b', region = 5 WHERE id = 1",
                    "DELETE FROM users WHERE id = 3",
                    "INSERT INTO users VALUES (5, 6, 'c')",
                    "UPDATE notes SET id = 6, author = 5 WHERE id = 3",
                    "INSERT INTO visits VALUES ('2025-01-05', 'home'), ('2025-03-05', 'new')",
                    "UPDATE visits SET page = 'found' WHERE page IS NULL",
                    "UPDATE used SET name = 'RED' WHERE name = 'red'");
            for (Connection each : List.of(older, olderReader)) {
                each.setAutoCommit(false);
                each.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
                Sql.rows(each, "SELECT * FROM other");
            }
            copied.pass();
            assertThat(reshard.get()).contains("Resharded");

            // Its snapshot would show the new shards as they were before those changes.
            assertThat(Answer.of(older, "SELECT * FROM users").failure().getSQLState())
                    .isEqualTo("40001");
            assertThat(Answer.of(olderReader, "SELECT * FROM used").failure().getSQLState())
                    .isEqualTo("40001");
            older.rollback();
            olderReader.rollback();
            db.both("UPDATE used SET name = 'green' WHERE name = 'blue'");
            db.assertSameTables("users", "notes", "visits", "tags", "regions", "used");
            db.assertSame("SELECT email, notes.id FROM users JOIN notes ON author = users.id");
            assertThat(Sql.column(db.node(0), "SELECT id FROM notes_2 ORDER BY id"))
                    .containsExactly("1", "2");
            db.assertSameError("INSERT INTO users VALUES (9, 1, 'a')");
            assertThat(db.assertSameError("INSERT INTO users VALUES (9, 99, 'z')")
                            .getMessage())
                    .contains("known");
            Cli.run(0, "verify", "-c", moved);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void anOpenTransactionHoldsUpTheSwitchButNobodyElse(Engine engine) throws Exception {
        try (Fixture db = Fixture.builder(engine).proxied().yaml(table(2)).create();
                Connection open = db.connect()) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (2, 0), (4, 0)");
            Path three = db.writeConfig("three.yaml", table(3));
            Trap copied = db.proxy(0).trapRequest("ANALYZE");
            CompletableFuture<String> reshard =
                    inBackground(0, "reshard", "-c", db.config(), "--to", three, "--max-wait=2");
            copied.await();
            open.setAutoCommit(false);
            Sql.execute(open, "UPDATE t SET v = 1 WHERE id = 4");
            Sql.execute(db.plain(), "UPDATE t SET v = 1 WHERE id = 4");
            Trap fenced = db.proxy(0)
                    .trapRequest(engine.isMySqlFamily() ? "LOCK TABLES" : "ACCESS EXCLUSIVE")
                    .pass();
            copied.pass();

            fenced.await();
            db.assertSame("UPDATE t SET v = 2 WHERE id = 2");
            assertThat(reshard).isNotDone();
            open.commit();

            reshard.get();
            db.assertSameTables("t");
            assertThat(Sql.rows(db.node(1), "SELECT * FROM t_1")).containsExactly("4|1");
        }
    }

    @OnEngines(POSTGRESQL)
    void aDeadlockWithTheCommandIsAReasonToRetry(Engine engine) throws Exception {
        try (Fixture db = Fixture.builder(engine).proxied().yaml("").create();
                Connection open = db.connect()) {
            Sql.execute(
                    db.node(0),
                    "CREATE TABLE owner (id INT PRIMARY KEY)",
                    "CREATE TABLE t (id INT PRIMARY KEY, owner INT REFERENCES owner)");
            Trap dropping = db.proxy(0).trapRequest("DROP CONSTRAINT");
            CompletableFuture<String> reshard = inBackground(
                    0, "reshard", "-c", db.config(), "--to", db.writeConfig("two.yaml", table(2)), "--max-wait=20");
            dropping.await();
            // The driver reads the definitions while nothing is locked.
            Sql.execute(open, "INSERT INTO owner VALUES (1)", "INSERT INTO t VALUES (1, 1)");
            open.setAutoCommit(false);
            Sql.execute(open, "INSERT INTO owner VALUES (2)");
            dropping.pass();
            // Each waiter looks for a deadlock once, so the command has missed this one.
            String hasLooked = "SELECT COUNT(*) FROM pg_locks WHERE relation = 'owner'::regclass"
                    + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
                    + " AND waitstart < clock_timestamp() - 1.2 * current_setting('deadlock_timeout')::interval";
            Await.until("the command holds t and waits for its parent", () -> Sql.number(db.node(0), hasLooked) > 0);

            // If its server was late in looking, the command is the victim.
            assertThat(FencesTest.outcome(open, "INSERT INTO t VALUES (2, 2)")).matches("done|40001 .*");
            open.rollback();
            assertThat(reshard.get()).contains("Resharded t");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aCopyInPiecesTakesUpAllThatChangedWhileItWasStopped(Engine engine) throws Exception {
        try (Fixture db = Fixture.builder(engine).proxied().yaml(table(1)).create()) {
            db.both(
                    "CREATE TABLE t (name VARCHAR(10), id INT, v INT, PRIMARY KEY (name, id), UNIQUE (id, v))",
                    "INSERT INTO t VALUES "
                            + IntStream.range(0, 1200)
                                    .mapToObj(i -> "('%s', %d, %d)".formatted("aBc".charAt(i % 3), i / 3, i))
                                    .collect(Collectors.joining(", ")));
            Object[] command = {
                "reshard",
                "-c",
                db.config(),
                "--to",
                db.writeConfig("two.yaml", table(2)),
                "--rows-per-second=2500",
                PATIENT
            };
            db.proxy(1).trapRequest("ANALYZE").cut();
            Cli.run(1, command);
            // Each row takes the unique value that the copy of another still has.
            db.both("UPDATE t SET v = -v - 1", "UPDATE t SET v = 3 * id + MOD(-v, 3)", "DELETE FROM t WHERE id < 10");

            assertThat(Cli.run(0, command)).contains("Going on with the reshard");
            db.assertSameTables("t");
        }
    }

    @OnEngines(MARIADB)
    void aStoppedReshardIsGivenUpAndACopyThatMissedAChangeIsThrownAway(Engine engine) throws Exception {
        try (Fixture db = Fixture.builder(engine).proxied().yaml(table(2)).create()) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 0), (2, 0)");
            db.both(
                    "CREATE TABLE u (id INT PRIMARY KEY)",
                    "CREATE VIEW shown AS SELECT id FROM u",
                    "INSERT INTO u VALUES (1)");
            Path three = db.writeConfig("three.yaml", table(3).replaceFirst("}$", ", u: {node: db1}}"));
            db.proxy(1).trapRequest("ANALYZE").cut();
            Cli.run(1, "reshard", "-c", db.config(), "--to", three);
            assertThat(Cli.run(1, "status", "-c", db.config())).contains("A reshard of t, u is under way");
            db.both("INSERT INTO shown VALUES (2)");
            assertThat(Cli.run(0, "reshard", "-c", three, "--to", db.config())).contains("Gave up the reshard of t, u");
            db.both("ALTER TABLE t ADD COLUMN w INT", "DELETE FROM shown WHERE id = 1");
            db.assertSameTables("shown");

            db.proxy(1).trapRequest("ANALYZE").cut();
            Cli.run(1, "reshard", "-c", db.config(), "--to", three);
            Sql.execute(db.node(1), "TRUNCATE TABLE t_1");
            assertThat(Cli.run(1, "reshard", "-c", db.config(), "--to", three))
                    .contains("does not match its old shards");
            assertThat(Sql.column(db.sharded(), "SELECT id FROM t")).containsExactly("2");
            assertTidy(db, db.config(), 2);
        }
    }

    @OnEngines(MARIADB)
    void anAccountThatMayMakeNoTriggersMustAskForTheLongWait(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, table(2))) {
            Sql.execute(db.node(0), "CREATE TABLE u (id INT PRIMARY KEY) SELECT seq AS id FROM seq_1_to_5001");
            Account account = db.createAccount();
            db.grantListedRights(account);
            db.database(0).administer("REVOKE TRIGGER ON " + db.database(0).name() + ".* FROM " + account.name());
            Path split = Files.writeString(
                    db.config().resolveSibling("split.yaml"),
                    Files.readString(account.config()).replace("{t:", "{u:"));
            assertThat(Cli.run(1, "reshard", "-c", account.config(), "--to", split))
                    .contains("lacks TRIGGER", "--offline");
            Cli.run(0, "reshard", "-c", account.config(), "--to", split, "--offline", PATIENT);
            assertThat(Sql.number(db.node(1), "SELECT COUNT(*) FROM u_1")).isEqualTo(2501);
        }
    }

    private static String table(int shards) {
        return "tables: {t: {key: id, rule: {type: mod, count: %d}}}".formatted(shards);
    }

    private static CompletableFuture<String> inBackground(int exitCode, Object... command) {
        return CompletableFuture.supplyAsync(() -> Cli.run(exitCode, command), work -> new Thread(work).start());
    }

    private static Path withoutNodes(Path config, String node) throws IOException {
        return Files.writeString(config, Files.readString(config).replaceFirst("(?m)^  " + node + ":.*\n", ""));
    }

    /** In one step, so that nobody reads half a file. */
    private static void replace(Path config, Path other) throws IOException {
        Files.move(Files.copy(other, config.resolveSibling("next.yaml")), config, StandardCopyOption.ATOMIC_MOVE);
    }
}
