package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.postgresql.util.PGobject;

class ConcurrentDdlTest {
    private static final String TABLES =
            "tables: {t: {key: id, rule: {type: mod, count: 4}}, u: {key: id, rule: {type: mod, count: 4}}}";
    private static final String CREATE = "CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(20))";

    @Test
    void postgresDdlIsPrivateToItsTransactionAndCanBeRolledBack() throws SQLException {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES);
                Connection other = db.connect()) {
            db.both("BEGIN", CREATE, "INSERT INTO t VALUES (1, 'a'), (2, 'b')", "CREATE UNIQUE INDEX ON t (email)");
            db.assertSame("SELECT * FROM t WHERE email = 'b'");
            assertThatThrownBy(() -> Sql.rows(other, "SELECT * FROM t WHERE email = 'b'"))
                    .hasMessageContaining("does not exist");
            db.both(
                    "SAVEPOINT s",
                    "ALTER TABLE t ADD COLUMN v INT",
                    "CREATE TABLE u (id INT REFERENCES t)",
                    "ROLLBACK TO s");
            db.assertSameTables("t");
            db.assertRefused("ALTER TABLE t DROP COLUMN id");
            db.both("ROLLBACK");
            assertThat(Physical.tables(db)).isEmpty();

            db.both(
                    "BEGIN",
                    CREATE,
                    "INSERT INTO t VALUES (1, 'a')",
                    "COMMIT",
                    "BEGIN",
                    "TRUNCATE t",
                    "DROP TABLE t",
                    "ROLLBACK");
            assertThat(Sql.rows(other, "SELECT * FROM t")).containsExactly("1|a");
        }
    }

    @Test
    void postgresNodesThatCannotPrepareStillTakeDdl() throws SQLException {
        try (PrivateServer server = PrivateServer.start(Engine.POSTGRESQL, "--max_prepared_transactions=0");
                Fixture db = Fixture.builder(Engine.POSTGRESQL)
                        .on(server, server)
                        .yaml(TABLES)
                        .create()) {
            db.both(CREATE, "INSERT INTO t VALUES (3, NULL)", "ALTER TABLE t ADD COLUMN v INT CHECK (v > 0)");
            db.assertSameError("ALTER TABLE t ALTER COLUMN email SET NOT NULL");
            assertThat(db.assertRefused("CREATE UNIQUE INDEX ON t (email)").getMessage())
                    .contains("max_prepared_transactions");
            db.both("INSERT INTO t VALUES (4, NULL, 1)");
            db.assertSameTables("t");
            db.both("TRUNCATE t", "DROP TABLE t");
            assertThat(Physical.tables(db)).isEmpty();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void ddlCommitsOrJoinsTheTransactionAsOnAPlainDatabase(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(CREATE);
            for (String ddl : List.of("CREATE TABLE u (id INT)", "CREATE TABLE unlisted (id INT)")) {
                for (Connection connection : List.of(db.plain(), db.sharded())) {
                    connection.setAutoCommit(false);
                    Sql.execute(
                            connection,
                            "INSERT INTO t VALUES (%d, 'a'), (%d, 'b')".formatted(ddl.length(), ddl.length() + 1),
                            ddl);
                    connection.rollback();
                    connection.setAutoCommit(true);
                }
                db.assertSameTables("t");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void processesThatStartAtOnceFoundOneClusterAndMakeEachTableOnce(Engine engine) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            List<Future<Integer>> processes = new ArrayList<>();
            for (int id = 1; id <= 3; id++) {
                int row = id;
                String url =
                        Fixture.url(db.writeConfig(id + ".yaml", TABLES + "\nlimits: {staged-rows: " + id + "000}"));
                processes.add(threads.submit(() -> {
                    try (Connection connection = DriverManager.getConnection(url)) {
                        Sql.execute(connection, "CREATE TABLE IF NOT EXISTS t (id INT, email VARCHAR(9) UNIQUE)");
                        return Sql.update(connection, "INSERT INTO t VALUES (?, ?)", row, "e" + row);
                    }
                }));
            }
            for (Future<Integer> process : processes) {
                assertThat(process.get()).isEqualTo(1);
            }
            assertThat(Sql.column(db.sharded(), "SELECT id FROM t WHERE email IN ('e1', 'e2', 'e3')"))
                    .hasSize(3);
        } finally {
            threads.shutdownNow();
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void mySqlDdlThatLosesANodeIsFinishedByRunningItAgain(Engine engine) throws SQLException {
        try (Fixture db =
                Fixture.builder(engine).nodes(2).proxied().yaml(TABLES).create()) {
            interrupt(db, "`t_3`", CREATE);
            db.assertSameError("SELECT * FROM t");
            db.both(CREATE, "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");

            String alter = "ALTER TABLE t ADD COLUMN v INT DEFAULT 7, ADD UNIQUE (email)";
            interrupt(db, "`t_1` ADD COLUMN", alter);
            assertThat(db.assertRefused("ALTER TABLE t ADD COLUMN w INT").getMessage())
                    .contains(alter);
            assertThat(db.assertRefused("UPDATE t SET id = 6, v = 1 WHERE id = 3")
                            .getMessage())
                    .contains("stopped midway");
            for (String read : List.of("SELECT * FROM t", "SELECT v FROM t ORDER BY id", "SELECT SUM(v) FROM t")) {
                assertThat(db.assertRefused(read).getMessage()).contains("The shards of t differ", "stopped midway");
            }
            try (PreparedStatement batch = db.sharded().prepareStatement("UPDATE t SET v = 1 WHERE id = ?")) {
                batch.setInt(1, 3);
                batch.addBatch();
                assertThatThrownBy(batch::executeBatch)
                        .isInstanceOf(BatchUpdateException.class)
                        .hasMessageContaining("stopped midway");
            }
            db.both(alter);
            db.assertSameTables("t");
            db.assertSameError("INSERT INTO t VALUES (4, 'a', 1)");

            interrupt(db, "DROP TABLE", "DROP TABLE t");
            db.both("DROP TABLE t");
            assertThat(Physical.tables(db)).isEmpty();
        }
    }

    /** By the version, a statement that has met the altered shards knows to plan anew. */
    @OnEngines({MARIADB, MYSQL})
    void theVersionHasChangedBeforeAnAlterationIsAnnounced(Engine engine) throws Exception {
        ExecutorService threads = Executors.newSingleThreadExecutor();
        try (Fixture db = Fixture.builder(engine).proxied().yaml(TABLES).create();
                Connection connection = db.connect()) {
            Sql.execute(connection, CREATE);
            String version = "SELECT SUM(revision) FROM shard_catalog";
            long before = Sql.number(db.node(0), version);
            Trap announcement = db.proxy(0).trapRequest("VALUES ('change'");
            Future<?> running = threads.submit(() -> Sql.update(connection, "ALTER TABLE t DROP COLUMN email"));
            announcement.await();
            long meanwhile = Sql.number(db.node(0), version);
            announcement.pass();
            running.get();
            assertThat(meanwhile).isNotEqualTo(before);
        } finally {
            threads.shutdownNow();
        }
    }

    /** Runs the statement until the second node has done the step that has this text, and then loses that node. */
    private static void interrupt(Fixture db, String step, String statement) throws SQLException {
        ExecutorService threads = Executors.newSingleThreadExecutor();
        try (Connection connection = db.connect()) {
            Trap trap = db.proxy(1).trapReply(step);
            Future<?> running = threads.submit(() -> Sql.update(connection, statement));
            trap.await();
            db.proxy(1).down();
            trap.cut();
            assertThatThrownBy(running::get).hasCauseInstanceOf(SQLException.class);
        } finally {
            db.proxy(1).up();
            threads.shutdownNow();
        }
    }

    @Test
    void aUniqueKeyAddedJustBeforeAnInsertIsSentCoversItsRow() throws SQLException {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES);
                Connection writer = DriverManager.getConnection(Fixture.url(db.writeConfig("other.yaml", TABLES)))) {
            Sql.execute(db.sharded(), CREATE);
            AtomicBoolean added = new AtomicBoolean();
            // The node's driver asks for the value when the insert has been planned and has its connection.
            PGobject email = new PGobject() {
                @Override
                public String getValue() {
                    if (!added.getAndSet(true)) {
                        assertThatCode(() -> Sql.execute(db.sharded(), "ALTER TABLE t ADD UNIQUE (email)"))
                                .doesNotThrowAnyException();
                    }
                    return "a";
                }
            };
            email.setType("varchar");

            Sql.update(writer, "INSERT INTO t VALUES (1, ?)", email);

            db.assertFails("23505", "INSERT INTO t VALUES (2, 'a')");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aUniqueKeyAddedWhileAnotherProcessWritesMissesNoRow(Engine engine) throws Exception {
        ExecutorService threads = Executors.newSingleThreadExecutor();
        try (Fixture db = Fixture.create(engine, 2, TABLES);
                Connection writer = DriverManager.getConnection(
                        Fixture.url(db.writeConfig("other.yaml", TABLES + "\nlimits: {staged-rows: 999}")))) {
            Sql.execute(db.sharded(), CREATE);
            AtomicInteger written = new AtomicInteger();
            AtomicBoolean stop = new AtomicBoolean();
            Future<?> writing = threads.submit(() -> {
                while (!stop.get()) {
                    Sql.update(writer, "INSERT INTO t (id, email) VALUES (?, ?)", written.get(), "e" + written.get());
                    written.incrementAndGet();
                }
                return true;
            });
            Await.until("rows are being written", () -> written.get() > 10 || writing.isDone());
            Sql.execute(db.sharded(), "ALTER TABLE t ADD UNIQUE (email)");
            int before = written.get();
            Await.until("writing goes on", () -> written.get() > before + 10 || writing.isDone());
            stop.set(true);
            writing.get();

            String index = Physical.tables(db).stream()
                    .filter(table -> table.startsWith("shard_index"))
                    .findFirst()
                    .orElseThrow();
            String count = "SELECT COUNT(*) FROM " + index;
            assertThat(Sql.number(db.node(0), count) + Sql.number(db.node(1), count))
                    .isEqualTo(written.get());

            Sql.execute(db.sharded(), "ALTER TABLE t ADD COLUMN v INT DEFAULT 7");
            assertThat(Sql.rows(writer, "SELECT * FROM t ORDER BY id LIMIT 1")).containsExactly("0|e0|7");
        } finally {
            threads.shutdownNow();
        }
    }
}
