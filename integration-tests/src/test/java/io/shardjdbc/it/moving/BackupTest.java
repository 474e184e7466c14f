package io.shardjdbc.it.moving;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.ShardConnection;
import io.shardjdbc.ShardDriver;
import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    private static final String HALVES = "{key: id, rule: {type: mod, count: 2}}";
    private static final String THIRDS = "{key: id, rule: {type: mod, count: 3}}";
    private static final String BANK = "tables: {account: %1$s, entry: %1$s}";

    /** Part of the query with which a backup's snapshot of a node begins. */
    private static final String SNAPSHOT = "own_tables & " + Long.MAX_VALUE;

    @TempDir
    Path folder;

    private static void createBank(Connection connection) throws SQLException {
        Sql.execute(
                connection,
                "CREATE TABLE account (id INT PRIMARY KEY, balance INT NOT NULL, iban VARCHAR(10) UNIQUE)",
                "CREATE TABLE entry (id INT PRIMARY KEY, account INT NOT NULL, amount INT,"
                        + " CONSTRAINT booked_on FOREIGN KEY (account) REFERENCES account (id))",
                "INSERT INTO account VALUES (1, 100, 'a'), (2, 100, 'b'), (3, 100, 'c'), (4, 100, 'd')");
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void oneTakenDuringTransfersHasTheRightTotal(Engine engine) throws Exception {
        ExecutorService tellers = Executors.newCachedThreadPool();
        try (Fixture db = Fixture.create(engine, 2, BANK.formatted(HALVES));
                Fixture copy = Fixture.create(engine, 3, BANK.formatted(THIRDS))) {
            createBank(db.sharded());
            AtomicBoolean open = new AtomicBoolean(true);
            AtomicInteger entries = new AtomicInteger();
            List<Future<?>> running = new ArrayList<>();
            for (int teller = 0; teller < 3; teller++) {
                running.add(tellers.submit(() -> transferWhile(open, entries, db)));
            }
            try {
                Await.until("some transfers", () -> Sql.number(db.sharded(), "SELECT COUNT(*) FROM entry") >= 10);
                Cli.run(0, "backup", "-c", db.config(), "--to", folder);
            } finally {
                open.set(false);
            }
            for (Future<?> teller : running) {
                teller.get();
            }

            Cli.run(0, "restore", "-c", copy.config(), "--from", folder);

            Cli.run(0, "verify", "-c", copy.config());
            assertThat(Sql.number(copy.sharded(), "SELECT COUNT(*) FROM entry")).isGreaterThanOrEqualTo(10);
            assertThat(Sql.number(copy.sharded(), "SELECT SUM(balance) FROM account"))
                    .isEqualTo(400);
            assertThat(
                            Sql.column(
                                    copy.sharded(),
                                    "SELECT balance - COALESCE((SELECT SUM(amount) FROM entry WHERE account = a.id), 0) FROM account a WHERE id <= 4"))
                    .containsExactly("100", "100", "100", "100");

            Sql.execute(copy.node(0), "INSERT INTO entry_0 VALUES (-3, -7, 0)");
            assertThat(Cli.run(1, "verify", "-c", copy.config())).contains("no parent in account", "account = -7");
        } finally {
            tellers.shutdown();
        }
    }

    /** Between the transfers it opens accounts, each with an entry on the other node in a commit of its own. */
    private static boolean transferWhile(AtomicBoolean open, AtomicInteger entries, Fixture db) throws SQLException {
        try (Connection connection = db.connect()) {
            connection.setAutoCommit(false);
            while (open.get()) {
                int id = entries.addAndGet(3) + 10;
                int from = 1 + id % 3;
                try {
                    for (int side = 0; side < 2; side++) {
                        int amount = side == 0 ? -id : id;
                        Sql.update(
                                connection,
                                "UPDATE account SET balance = balance + ? WHERE id = ?",
                                amount,
                                from + side);
                        Sql.update(connection, "INSERT INTO entry VALUES (?, ?, ?)", id + side, from + side, amount);
                    }
                    connection.commit();
                    Sql.update(connection, "INSERT INTO account VALUES (?, 0, NULL)", id + 1);
                    connection.commit();
                    Sql.update(connection, "INSERT INTO entry VALUES (?, ?, 0)", id + 2, id + 1);
                    connection.commit();
                } catch (SQLException e) {
                    assertThat(e.getSQLState()).as(e.getMessage()).startsWith("40");
                    connection.rollback();
                }
            }
        }
        return true;
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void noChildIsInItWithoutItsParentAndAStatementThatWaitsForARowIsNotWaitedFor(Engine engine) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Fixture db = Fixture.builder(engine)
                        .nodes(2)
                        .proxied()
                        .yaml(BANK.formatted(HALVES))
                        .create();
                Connection holder = db.connect();
                Connection waiter = db.connect()) {
            createBank(db.sharded());
            holder.setAutoCommit(false);
            Sql.execute(holder, "UPDATE account SET balance = 0 WHERE id = 2");
            Trap sent = db.proxy(0).trapRequest("balance + 7");
            Future<Integer> waiting =
                    threads.submit(() -> Sql.update(waiter, "UPDATE account SET balance = balance + 7 WHERE id = 2"));
            sent.await().pass();
            Trap early = db.proxy(0).trapReply(SNAPSHOT);
            Trap late = db.proxy(1).trapRequest(SNAPSHOT);
            Future<String> backup = threads.submit(() -> Cli.run(0, "backup", "-c", db.config(), "--to", folder));
            early.await().pass();
            late.await();

            FutureTask<Integer> opening =
                    new FutureTask<>(() -> Sql.update(db.sharded(), "INSERT INTO account VALUES (6, 0, NULL)")
                            + Sql.update(db.sharded(), "INSERT INTO entry VALUES (1, 6, 0)"));
            Thread teller = new Thread(opening);
            teller.start();
            Await.until(
                    "the teller's end, or its wait at the fence",
                    () -> opening.isDone()
                            || Arrays.stream(teller.getStackTrace())
                                    .anyMatch(frame -> frame.getClassName().endsWith(".Locks")));
            late.pass();

            assertThat(backup.get()).contains("Backed up 4 rows");
            assertThat(opening.get()).isEqualTo(2);
            holder.rollback();
            assertThat(waiting.get()).isOne();
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void aTableThatIsMadeAsItBeginsIsInItAndOneThatIsEmptiedLaterKeepsItsRows() throws Exception {
        try (Fixture db = Fixture.builder(POSTGRESQL).nodes(1).proxied().create()) {
            Sql.execute(db.node(0), "CREATE TABLE a (id INT)", "CREATE TABLE b (id INT)", "INSERT INTO b VALUES (1)");
            Trap snapshot = db.proxy(0).trapRequest(SNAPSHOT);
            Future<String> backup =
                    CompletableFuture.supplyAsync(() -> Cli.run(0, "backup", "-c", db.config(), "--to", folder));
            snapshot.await();
            Sql.execute(db.node(0), "CREATE TABLE c AS SELECT 1 AS id");
            Trap firstScan = db.proxy(0).trapRequest("COPY (");
            snapshot.pass();
            firstScan.await();

            Sql.execute(db.node(0), "SET lock_timeout = 1");
            assertThatThrownBy(() -> Sql.execute(db.node(0), "TRUNCATE b")).hasMessageContaining("lock timeout");
            firstScan.pass();

            assertThat(backup.get()).contains("Backed up 2 rows of 3 tables");
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void oneThatWaitsForAReshardDoesNotHoldItUpAndHasTheNewLayout(Engine engine) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Fixture db = Fixture.builder(engine)
                .nodes(2)
                .proxied()
                .yaml("tables: {t: " + THIRDS + "}")
                .create()) {
            String grown = Files.readString(db.config());
            Path live = Files.writeString(
                    folder.resolve("live.yaml"),
                    grown.replaceFirst(" +db1: .*\n", "").replace(THIRDS, HALVES));
            Sql.execute(db.plain(), "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (3), (4)");
            Cli.run(0, "import", "-c", live, "--from", db.plainUrl());
            ShardDriver.shutdown(ShardDriver.URL_PREFIX + live);
            Trap copied = db.proxy(1).trapRequest("ANALYZE");
            Future<String> reshard = threads.submit(() -> Cli.run(0, "reshard", "-c", live, "--to", db.config()));
            copied.await();

            StringWriter said = new StringWriter();
            Future<Integer> backup = threads.submit(() -> Main.commandLine()
                    .setOut(new PrintWriter(said))
                    .setErr(new PrintWriter(said))
                    .execute(
                            "backup",
                            "-c",
                            live.toString(),
                            "--to",
                            folder.resolve("backup").toString()));
            Await.until(
                    "the backup waits", () -> backup.isDone() || said.toString().contains("Waiting for another"));
            Files.writeString(live, grown);
            copied.pass();

            reshard.get();
            assertThat(backup.get()).as(said::toString).isZero();
            assertThat(said.toString()).contains("Waiting for another", "Backed up 4 rows of 1 table");
            assertThat(folder.resolve("backup/manifest.json")).content().contains("\"shard\": 2");
        } finally {
            threads.shutdownNow();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void offloadedValuesDeletedRowsCountersAndTokensComeBack(Engine engine) throws Exception {
        String yaml = """
                redis: {url: "%s", durability: relaxed}
                tables:
                  post: {key: id, rule: {type: mod, count: %d}, offload: [%s], soft-delete: {column: gone, deleted: 1}}
                """;
        boolean postgres = engine == POSTGRESQL;
        String once = "/* shard: once='like-1' */ UPDATE post SET likes = likes + 1 WHERE id = 1";
        String all = "/* shard: with-deleted */ SELECT id, body, doc, %s, likes, gone FROM post ORDER BY id"
                .formatted(postgres ? "encode(picture, 'hex')" : "HEX(picture)");
        try (Fixture db = Fixture.create(engine, 2, yaml.formatted(RedisServer.sharedUrl(), 2, "body, picture, doc"));
                Fixture copy = Fixture.create(engine, 1, yaml.formatted(RedisServer.sharedUrl(), 1, "picture, doc"))) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE post (id %s PRIMARY KEY, body TEXT, picture %s, doc JSON, likes INT DEFAULT 0, gone INT)"
                            .formatted(postgres ? "SERIAL" : "INT AUTO_INCREMENT", postgres ? "BYTEA" : "BLOB"));
            for (String body : List.of("two\nlines\t\\N😀", "deleted", "", "removed")) {
                Sql.update(
                        db.sharded(),
                        "INSERT INTO post (body, picture, doc) VALUES (?, ?, '{\"a\": 1}')",
                        body,
                        new byte[] {0, '\n', '\\', -1});
            }
            Sql.execute(db.sharded(), "DELETE FROM post WHERE id = 2", once);
            Sql.execute(db.node(0), "DELETE FROM post_0 WHERE id = 4");
            String form = db.sharded().unwrap(ShardConnection.class).issueToken();

            Cli.run(0, "backup", "-c", db.config(), "--to", folder);
            Cli.run(0, "restore", "-c", copy.config(), "--from", folder);

            assertThat(Sql.update(copy.sharded(), once)).isOne();
            assertThat(Sql.rows(copy.sharded(), all)).hasSize(3).isEqualTo(Sql.rows(db.sharded(), all));
            assertThat(Sql.number(copy.node(0), "SELECT LENGTH(picture) FROM post_0 WHERE id = 1"))
                    .as("a reference")
                    .isEqualTo(50);
            assertThat(copy.sharded().unwrap(ShardConnection.class).consumeToken(form))
                    .isTrue();
            Sql.execute(copy.sharded(), "INSERT INTO post (likes) VALUES (9)");
            assertThat(Sql.number(copy.sharded(), "SELECT id FROM post WHERE likes = 9"))
                    .isEqualTo(5);

            Path forgetful = db.writeConfig("forgetful.yaml", "");
            assertThat(Cli.run(1, "backup", "-c", forgetful, "--to", folder.resolve("partial")))
                    .contains("another layout for the table post");
            assertThat(folder.resolve("partial")).doesNotExist();
        }
    }

    @Test
    void otherSchemasComeBackWhetherOrNotTheyAreListed() throws Exception {
        try (Fixture db = Fixture.create(POSTGRESQL, 2, "tables: {sales.invoice: " + HALVES + "}");
                Fixture copy = Fixture.create(POSTGRESQL, 2, "tables: {sales.invoice: " + THIRDS + "}")) {
            for (Fixture each : List.of(db, copy)) {
                for (Database database : List.of(each.database(0), each.database(1), each.plainDatabase())) {
                    database.administer("GRANT CREATE ON DATABASE " + database.name() + " TO " + Server.USER);
                }
            }
            for (Connection connection : List.of(db.sharded(), copy.plain())) {
                Sql.execute(
                        connection,
                        "CREATE SCHEMA sales",
                        "CREATE SCHEMA audit",
                        "CREATE TABLE sales.invoice (id SERIAL PRIMARY KEY, total INT)",
                        "CREATE TABLE sales.rate (code TEXT PRIMARY KEY)",
                        "CREATE TABLE audit.log (id SERIAL PRIMARY KEY, turn SERIAL, code TEXT REFERENCES sales.rate)",
                        "CREATE VIEW large AS SELECT * FROM sales.invoice WHERE total > 5 WITH CHECK OPTION",
                        "CREATE VIEW audit.codes AS SELECT code FROM audit.log",
                        "INSERT INTO sales.invoice (total) VALUES (1), (7), (9)",
                        "INSERT INTO sales.rate VALUES ('x')",
                        "INSERT INTO audit.log (code) VALUES ('x')");
            }

            Cli.run(0, "backup", "-c", db.config(), "--to", folder);
            Cli.run(0, "restore", "-c", copy.config(), "--from", folder);

            copy.both("INSERT INTO sales.invoice (total) VALUES (8)", "INSERT INTO audit.log (code) VALUES ('x')");
            copy.assertSameTables("sales.invoice", "sales.rate", "audit.log", "large", "audit.codes");
            copy.assertSameError("INSERT INTO audit.log (code) VALUES ('y')");
            copy.assertSameError("INSERT INTO large (total) VALUES (0)");
        }
    }

    @OnEngines({MARIADB, POSTGRESQL})
    void rowsThatFollowTheirParentsComeBackUnderAnyRule(Engine engine) throws Exception {
        String family =
                "tables: {owner: %s, entry: {key: owner, rule: {type: parent, table: owner, column: id, count: %d}}}";
        try (Fixture db = Fixture.create(engine, 1, family.formatted(HALVES, 2));
                Fixture same = Fixture.create(engine, 1, family.formatted(HALVES, 2));
                Fixture other = Fixture.create(engine, 1, family.formatted(THIRDS, 3))) {
            // No foreign key, and not their names either, puts the parent first.
            Sql.execute(
                    db.plain(),
                    "CREATE TABLE entry (id INT, owner INT)",
                    "CREATE TABLE owner (id INT PRIMARY KEY)",
                    "INSERT INTO owner VALUES (1), (2), (3)",
                    "INSERT INTO entry VALUES (1, 2), (2, 3), (4, 1), (5, 9)");
            assertThat(Cli.run(1, "import", "-c", db.config(), "--from", db.plainUrl()))
                    .contains("owner = 9 have no parent in owner");
            Sql.execute(db.plain(), "DELETE FROM entry WHERE owner = 9");
            Cli.run(0, "import", "-c", db.config(), "--from", db.plainUrl());
            Cli.run(0, "backup", "-c", db.config(), "--to", folder);

            assertThat(Cli.run(0, "restore", "-c", other.config(), "--from", folder, "--dry-run"))
                    .contains("6 rows");
            Cli.run(0, "restore", "-c", other.config(), "--from", folder);
            Cli.run(0, "restore", "-c", same.config(), "--from", folder);

            assertThat(Sql.column(same.node(0), "SELECT id FROM entry_1")).containsExactlyInAnyOrder("2", "4");
            for (int shard = 0; shard < 3; shard++) {
                assertThat(Sql.column(other.node(0), "SELECT MOD(owner, 3) FROM entry_" + shard))
                        .containsExactly(Integer.toString(shard));
            }
        }
    }

    @Test
    void itIsItsOwnersAloneAndIsRefusedUnlessItIsWholeAndTheNodesAreEmpty() throws Exception {
        Path backup = folder.resolve("nightly/monday");
        try (Fixture db = Fixture.create(H2, 2, BANK.formatted(HALVES) + "\ncommit: per-node");
                Fixture copy = Fixture.create(H2, 2, BANK.formatted(THIRDS))) {
            createBank(db.sharded());
            String checksum = Cli.run(0, "backup", "-c", db.config(), "--to", backup)
                    .replaceFirst("(?s).*Checksum: ", "")
                    .strip();
            assertThat(Cli.run(1, "backup", "-c", db.config(), "--to", backup)).contains("not an empty folder");
            assertThat(permissions(backup)).isEqualTo("rwx------");
            List<Path> files;
            try (Stream<Path> listed = Files.list(backup)) {
                files = listed.toList();
            }
            assertThat(files).hasSize(6);
            Object[] restore = {"restore", "-c", copy.config(), "--from", backup};

            for (Path file : files) {
                assertThat(permissions(file)).isEqualTo("rw-------");
                byte[] whole = Files.readAllBytes(file);
                byte[] flipped = whole.clone();
                flipped[whole.length / 2] ^= 1;
                for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, whole.length / 2))) {
                    Files.write(file, damaged);
                    assertThat(Cli.run(1, restore)).contains("is damaged");
                }
                Files.delete(file);
                assertThat(Cli.run(1, restore)).contains(file.endsWith("SHA256SUMS") ? "unfinished" : "is missing");
                Files.write(file, whole);
            }
            Path manifest = backup.resolve("manifest.json");
            String json = Files.readString(manifest);
            Files.writeString(manifest, json.replace("\"format\": 1", "\"format\": 2"));
            assertThat(Cli.run(1, restore)).contains("format 2, which is newer");
            Files.writeString(manifest, json);
            assertThat(Cli.run(1, "restore", "-c", copy.config(), "--from", backup, "--checksum", "0".repeat(64)))
                    .contains("not the one given");
            Sql.execute(copy.node(1), "CREATE TABLE stray AS SELECT 1 AS id");
            assertThat(Cli.run(1, restore)).contains("db1 holds data, in STRAY");
            Sql.execute(copy.node(1), "DROP TABLE stray");
            Sql.execute(copy.node(0), "CREATE TABLE account (id INT, balance SMALLINT, iban VARCHAR(10))");
            assertThat(Cli.run(1, "restore", "-c", copy.writeConfig("whole.yaml", ""), "--from", backup))
                    .contains("other columns");
            Sql.execute(copy.node(0), "DROP TABLE account");
            assertThat(Cli.run(0, "restore", "-c", copy.config(), "--from", backup, "--dry-run"))
                    .contains("Would restore 4 rows");
            assertThat(copy.node(0)
                            .getMetaData()
                            .getTables(null, copy.node(0).getSchema(), "%", null)
                            .next())
                    .isFalse();

            assertThat(Cli.run(0, "restore", "-c", copy.config(), "--from", backup, "--checksum", checksum))
                    .contains("Restored 4 rows");
            assertThat(Cli.run(1, restore)).contains("holds data");
        }
    }

    private static String permissions(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    @Test
    void aRestoreThatWasKilledKeepsApplicationsAwayUntilItIsRunAgain() throws Exception {
        try (Fixture db = Fixture.create(MARIADB, 1, "");
                Fixture copy = Fixture.builder(MARIADB)
                        .nodes(2)
                        .proxied()
                        .yaml(BANK.formatted(HALVES))
                        .create()) {
            createBank(db.sharded());
            Sql.execute(db.sharded(), "INSERT INTO entry VALUES (1, 2, 987654)");
            Cli.run(0, "backup", "-c", db.config(), "--to", folder.resolve("first"));
            Sql.execute(db.sharded(), "DELETE FROM account WHERE id = 3");
            Cli.run(0, "backup", "-c", db.config(), "--to", folder.resolve("second"));
            Object[] first = {"restore", "-c", copy.config(), "--from", folder.resolve("first")};
            Object[] second = {"restore", "-c", copy.config(), "--from", folder.resolve("second")};

            Cli.killAt(copy.proxy(1), "987654", first);
            assertThat(copy.assertRefused("SELECT COUNT(*) FROM account").getMessage())
                    .contains("shard restore");
            Cli.killAt(copy.proxy(0), "child=entry", second);
            copy.assertRefused("INSERT INTO entry VALUES (2, 99, 0)");
            assertThat(Cli.run(1, first)).contains("Run that command again");
            assertThat(Cli.run(1, "backup", "-c", copy.config(), "--to", folder.resolve("third")))
                    .contains("cannot be backed up");
            Cli.run(0, second);

            Cli.run(0, "verify", "-c", copy.config(), "--against", db.nodeUrl(0));
            copy.assertFails("23000", "INSERT INTO entry VALUES (2, 99, 0)");
        }
    }
}
