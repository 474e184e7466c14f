package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.cli.Main;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.dispatch.StatementDispatcher;
import io.shardjdbc.internal.error.SqlAction;
import io.shardjdbc.internal.execute.Cluster;
import io.shardjdbc.internal.session.Session;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Strict;
import io.shardjdbc.testkit.Trap;
import java.io.PrintWriter;
import java.io.Writer;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Index entries and counters are on all nodes, entries commit ahead of their rows, and keys hold all the same. */
class SpreadKeysTest {
    private static final int NODES = 3;
    private static final String TABLES = """
            tables:
              member: {key: id, rule: {type: mod, count: 3}}
              post: {key: author, rule: {type: mod, count: 3}}
              reply: {key: author, rule: {type: mod, count: 3}}
            """;

    private static Fixture forum(Engine engine) throws SQLException {
        Fixture db = Fixture.builder(engine)
                .nodes(NODES)
                .yaml(TABLES)
                .proxied()
                .urlOptions(engine == POSTGRESQL ? "?prepareThreshold=0" : "")
                .create();
        String id = engine == POSTGRESQL ? "id SERIAL PRIMARY KEY" : "id INT AUTO_INCREMENT PRIMARY KEY";
        db.both(
                "CREATE TABLE member (id INT PRIMARY KEY, email VARCHAR(40) UNIQUE, age INT CHECK (age > 0))",
                "CREATE TABLE post (" + id + ", author INT NOT NULL, likes INT)",
                "CREATE TABLE reply (" + id + ", author INT NOT NULL, post_id INT,"
                        + " FOREIGN KEY (post_id) REFERENCES post (id))");
        return db;
    }

    private static Connection anotherProcess(Fixture db) throws SQLException {
        return DriverManager.getConnection(Fixture.url(db.writeConfig("other.yaml", TABLES)));
    }

    /** How many of the table's entries each node has. */
    private static List<Long> entries(Fixture db, String table, String condition) throws SQLException {
        List<Long> counts = new ArrayList<>();
        for (int node = 0; node < NODES; node++) {
            String schema = db.engine().isMySqlFamily() ? db.database(node).name() : Strict.SCHEMA;
            List<String> parts = Sql.column(
                    db.node(node),
                    "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND table_name LIKE ?",
                    schema,
                    "shard_index_" + table + "%");
            counts.add(
                    parts.isEmpty()
                            ? 0
                            : Sql.number(
                                    db.node(node), "SELECT COUNT(*) FROM " + parts.get(0) + " WHERE " + condition));
        }
        return counts;
    }

    /** The least of several runs, since background work can only add to them. */
    private static long requests(Fixture db, SqlAction work) throws SQLException {
        long least = Long.MAX_VALUE;
        for (int run = 0; run < 20; run++) {
            long before = requests(db);
            work.run();
            least = Math.min(least, requests(db) - before);
        }
        return least;
    }

    private static long requests(Fixture db) {
        return IntStream.range(0, NODES)
                .mapToLong(node -> db.proxy(node).requests())
                .sum();
    }

    /** Under execute, Connector/J would add a question of its own. */
    private static void update(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.executeUpdate();
        }
    }

    /** Not on MySQL, which may be emulated, and then too slow to fit an insert between two polls. */
    @OnEngines({MARIADB, POSTGRESQL})
    void anInsertTakesThreeRequestsAndItsEntriesAreSpread(Engine engine) throws SQLException {
        try (Fixture db = forum(engine);
                Connection writer = db.connect()) {
            AtomicInteger next = new AtomicInteger();
            assertThat(requests(db, () -> update(writer, "INSERT INTO post (author) VALUES (1)")))
                    .isEqualTo(3);
            String member = "INSERT INTO member VALUES (%d, 'm%1$d', 1)";
            assertThat(requests(db, () -> update(writer, member.formatted(next.incrementAndGet()))))
                    .isEqualTo(2);
            assertThat(entries(db, "member", "1 = 1")).allMatch(count -> count > 2);
            // The node that draws the ids has none.
            assertThat(entries(db, "post", "1 = 1"))
                    .filteredOn(count -> count > 4)
                    .hasSize(2);
            if (engine.isMySqlFamily()) {
                assertThat(Sql.column(db.node(0), "SELECT content FROM shard_catalog WHERE kind = 'counter'"))
                        .filteredOn(record -> record.contains("used=true"))
                        .hasSize(2)
                        .doesNotHaveDuplicates();
            }

            if (engine.isMariaDb()) {
                Sql.execute(writer, "SET innodb_snapshot_isolation = ON");
            }
            // A parent that the transaction has locked or inserted costs nothing more.
            writer.setAutoCommit(false);
            assertThat(requests(db, () -> update(writer, "INSERT INTO reply (author, post_id) VALUES (2, 1)")))
                    .isEqualTo(3);
            next.set(20);
            assertThat(Sql.number(writer, "SELECT COUNT(*) FROM post")).isEqualTo(20);
            assertThat(requests(db, () -> update(writer, "INSERT INTO post (author) VALUES (2)")))
                    .isEqualTo(3);
            String reply = "INSERT INTO reply (author, post_id) VALUES (2, %d)";
            assertThat(requests(db, () -> update(writer, reply.formatted(next.incrementAndGet()))))
                    .isEqualTo(3);
            assertThat(Sql.rows(writer, "SELECT author FROM post WHERE id = 40"))
                    .containsExactly("2");
            // Their entries are newer than the snapshots.
            assertThat(Sql.update(writer, "UPDATE reply SET author = 1 WHERE id > 30"))
                    .isEqualTo(10);
            assertThat(Sql.update(writer, "DELETE FROM reply WHERE id IN (1, 2, 3, 40)"))
                    .isEqualTo(4);
            writer.rollback();
            assertThat(entries(db, "reply", "1 = 1")).containsOnly(0L);

            List<String> earlier = decisions(db);
            update(writer, "INSERT INTO post (author) VALUES (2)");
            update(writer, "INSERT INTO reply (author, post_id) VALUES (2, 41)");
            writer.commit();
            assertThat(decisions(db)).isSubsetOf(earlier);
            assertParentsThatGoAreForgotten(writer);
        }
    }

    /** Each commit in two phases leaves one for a while. */
    private static List<String> decisions(Fixture db) throws SQLException {
        List<String> ids = new ArrayList<>();
        for (int node = 0; node < NODES; node++) {
            ids.addAll(Sql.column(db.node(node), "SELECT id FROM shard_decision"));
        }
        return ids;
    }

    private static void assertParentsThatGoAreForgotten(Connection writer) throws SQLException {
        for (String removal : List.of("ROLLBACK TO SAVEPOINT early", "DELETE FROM post WHERE id = 99")) {
            Sql.execute(writer, "SAVEPOINT early", "INSERT INTO post (id, author) VALUES (99, 0)", removal);
            assertThatThrownBy(() -> update(writer, "INSERT INTO reply (author, post_id) VALUES (2, 99)"))
                    .hasMessageContaining("foreign key");
            writer.rollback();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aKeyHoldsWhateverBecomesOfAnInsertBetweenItsEntryAndItsRow(Engine engine) throws Exception {
        try (Fixture db = forum(engine);
                Connection other = anotherProcess(db)) {
            // It fails.
            db.assertSameError("INSERT INTO member VALUES (1, 'ann', -1)");
            assertThat(entries(db, "member", "1 = 1")).containsOnly(0L);

            // Its connection is lost.
            db.proxy(1).trapRequest("'ann', 4711").cut();
            assertThatThrownBy(() -> Sql.update(other, "INSERT INTO member VALUES (1, 'ann', 4711)"))
                    .isInstanceOf(SQLException.class);
            assertThat(entries(db, "member", "1 = 1")).contains(1L);
            db.assertSame("SELECT id FROM member WHERE email = 'ann'");
            db.assertSameError("INSERT INTO member VALUES (2, 'ann', 1), (3, 'bob', 1), (5, 'ann', 1)");
            db.both("INSERT INTO member VALUES (2, 'ann', 1)");

            // It is slow, and its rival is told of the row once that is there.
            Trap slow = db.proxy(1).trapRequest("'bob', 4712");
            Future<Integer> first =
                    Concurrently.start(() -> Sql.update(other, "INSERT INTO member VALUES (4, 'bob', 4712)"));
            slow.await();
            Trap looked = db.proxy(1).trapReply("member_1").pass();
            Future<Answer> second =
                    Concurrently.start(() -> Answer.of(db.sharded(), "INSERT INTO member VALUES (3, 'bob', 1)"));
            looked.await();
            slow.pass();
            Concurrently.get(second);
            Await.until("the first insert has ended", first::isDone);
            assertThat(Sql.rows(db.sharded(), "SELECT email FROM member WHERE age > 0 ORDER BY email"))
                    .containsExactly("ann", "bob");
        }
    }

    @OnEngines(MARIADB)
    void anInsertThatIsFrozenAfterItsEntryLosesTheKeyForGood(Engine engine) throws Exception {
        try (Fixture db = forum(engine);
                Connection other = anotherProcess(db)) {
            Sql.execute(db.sharded(), "INSERT INTO member VALUES (30, 'cy', 1)");
            int part = entries(db, "member", "email = 'cy'").indexOf(1L);
            Sql.execute(db.sharded(), "DELETE FROM member WHERE id = 30");
            Trap frozen = db.proxy(part).trapReply("'cy'");
            Future<Integer> late = Concurrently.start(
                    () -> Sql.update(other, "INSERT INTO member VALUES (%d, 'cy', 1)".formatted(31 + part)));
            frozen.await();
            assertThat(Sql.update(db.sharded(), "INSERT INTO member VALUES (%d, 'cy', 2)".formatted(32 + part)))
                    .isOne();
            frozen.pass();
            assertThatThrownBy(() -> Concurrently.get(late)).hasCauseInstanceOf(SQLException.class);
            assertThat(Sql.rows(db.sharded(), "SELECT age FROM member WHERE email LIKE 'c%'"))
                    .containsExactly("2");
        }
    }

    @OnEngines(MARIADB)
    void keysHoldForRowsThatAProcedureCommitsAndNumbersThatAreClipped(Engine engine) throws SQLException {
        try (Fixture db = forum(engine)) {
            db.both("CREATE PROCEDURE settle() COMMIT", "ALTER TABLE member ADD rate DECIMAL(3, 1) UNSIGNED UNIQUE");
            db.both("BEGIN", "INSERT INTO post (author) VALUES (0)", "CALL settle()", "ROLLBACK");
            db.assertSame("SELECT author FROM post WHERE id = 1");
            db.assertSameError("INSERT INTO post (id, author) VALUES (1, 1)");

            db.both("SET sql_mode = ''", "INSERT INTO member (id, rate) VALUES (0, 99.9), (3, 0)");
            for (int rate : List.of(100, 101, 102, 103, -1, -2, -3, -4)) {
                db.assertSameError("INSERT INTO member (id, rate) VALUES (1, " + rate + ")");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void codeCannotEndOneNodesPartOfATransaction(Engine engine) throws SQLException {
        try (Fixture db = forum(engine)) {
            db.both(
                    "CREATE PROCEDURE settle() BEGIN DO 'it''s'; COMMIT; END",
                    "CREATE PROCEDURE finish() CALL settle()",
                    "CREATE PROCEDURE give_up() ROLLBACK",
                    "CREATE PROCEDURE rebuild() CREATE TABLE made (v INT)",
                    "CREATE PROCEDURE look(n INT) BEGIN DROP TEMPORARY TABLE IF EXISTS t; DO TRUNCATE(n, 0), 'COMMIT';"
                            + " IF n > 0 THEN CALL look(0); END IF; END",
                    "PREPARE ending FROM 'COMMIT'",
                    "PREPARE harmless FROM 'DO 1'",
                    "BEGIN",
                    "UPDATE member SET age = 1 WHERE id = 0",
                    "INSERT INTO member VALUES (0, 'a', 1), (3, 'b', 1), (6, 'c', 1), (9, 'd', 1)",
                    "CALL look(0)",
                    "EXECUTE harmless");
            List<String> endings = new ArrayList<>(
                    List.of("CALL settle()", "CALL finish", "CALL give_up()", "CALL rebuild()", "EXECUTE ending"));
            if (engine.isMariaDb()) {
                endings.addAll(List.of("EXECUTE IMMEDIATE 'CALL settle()'", "BEGIN NOT ATOMIC COMMIT; END"));
            }
            for (String sql : endings) {
                assertThat(db.assertRefused(sql).getMessage()).contains("Commit first");
            }
            try (CallableStatement call = db.sharded().prepareCall("{call settle()}")) {
                assertThatThrownBy(call::execute).hasMessageContaining("COMMIT in the procedure settle");
                db.both("COMMIT");
                call.execute();
            }
            db.assertSameTables("member");
            for (String email : List.of("a", "b", "c", "d")) {
                db.assertSameError("INSERT INTO member VALUES (1, ?, 1)", email);
            }

            db.both("BEGIN", "INSERT INTO post (author) VALUES (0)", "CALL give_up()");
            db.assertSameError("INSERT INTO reply (author, post_id) VALUES (0, 1)");
        }
    }

    @OnEngines(MARIADB)
    void aBlockFromACounterThatHasMovedServesNoLaterInsert(Engine engine) throws SQLException {
        String yaml = "tables: {event: {key: id, rule: {type: mod, count: 2}, id-block: 10}}";
        try (Fixture db = Fixture.create(engine, 2, yaml)) {
            Sql.execute(db.sharded(), "CREATE TABLE event (id INT AUTO_INCREMENT PRIMARY KEY)");
            Cluster cluster = db.sharded().unwrap(Cluster.class);
            Session session = db.sharded().unwrap(StatementDispatcher.class).session();
            Table outdated = cluster.catalog().table("event", session);
            String from = outdated.identity().node().name();
            Sql.update(
                    db.node(0),
                    "UPDATE shard_catalog SET content = REPLACE(content, ?, ?) WHERE kind = 'counter'",
                    "node=" + from,
                    from.equals("db0") ? "node=db1" : "node=db0");
            cluster.catalog().announce();
            // As a statement does that was planned before the move, and has yet to be told to start again.
            cluster.ids().draw(outdated, 1, session);

            try (Connection other = DriverManager.getConnection(Fixture.url(db.writeConfig("other.yaml", yaml)))) {
                Sql.execute(other, "INSERT INTO event VALUES (), (), ()");
            }
            Sql.execute(db.sharded(), "INSERT INTO event VALUES ()");
            assertThat(Sql.column(db.sharded(), "SELECT id FROM event ORDER BY id"))
                    .containsExactly("1", "2", "3", "11");
        }
    }

    /** Adds 30 members on one node, and returns the emails of those whose entries are on another. */
    private static List<String> members(Fixture db, int rowNode, int entryNode) throws SQLException {
        db.both(IntStream.range(0, 30)
                .mapToObj(n -> "(%d, 'm%1$d', 1)".formatted(n * NODES + rowNode))
                .collect(Collectors.joining(", ", "INSERT INTO member VALUES ", "")));
        String part = Sql.column(db.node(0), "SELECT name FROM shard_catalog WHERE name LIKE 'shard_index_member%'")
                .get(0);
        return Sql.column(db.node(entryNode), "SELECT email FROM " + part + " ORDER BY id");
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void rowsAreReadChangedAndDeletedWhileTheDefaultNodeIsDownWithTheirEntries(Engine engine) throws SQLException {
        try (Fixture db = forum(engine)) {
            List<String> emails = members(db, 1, 0);
            db.proxy(0).down();
            for (boolean autoCommit : List.of(false, true)) {
                db.sharded().setAutoCommit(autoCommit);
                String email = emails.get(autoCommit ? 0 : 1);
                db.assertSame("DELETE FROM member WHERE id = "
                        + emails.get(autoCommit ? 2 : 3).substring(1));
                db.assertSame("SELECT id FROM member WHERE email = ?", email);
                db.assertSame("SELECT id FROM member WHERE email = ? FOR UPDATE", email);
                db.assertSame("UPDATE member SET age = 2 WHERE email = ?", email);
                db.assertSame("DELETE FROM member WHERE email = ?", email);
            }
            // For all that is known, that row is on the lost node.
            assertThatThrownBy(() -> Sql.rows(db.sharded(), "SELECT id FROM member WHERE email = ?", emails.get(0)))
                    .hasMessageContaining("db0");
            db.proxy(0).up();

            try (Connection later = anotherProcess(db)) {
                assertThat(Sql.number(later, "SELECT COUNT(*) FROM member")).isEqualTo(26);
                String query = "SELECT id FROM member WHERE email = ?";
                assertThat(Sql.rows(later, query, emails.get(0))).isEmpty();
                Sql.update(later, "INSERT INTO member VALUES (0, ?, 1)", emails.get(0));
                assertThat(Sql.rows(later, query, emails.get(0))).containsExactly("0");
                assertThatThrownBy(() -> Sql.update(later, "INSERT INTO member VALUES (2, ?, 1)", emails.get(0)))
                        .hasMessageContaining("email");
            }
            // Three spare entries are left.
            assertThat(Main.commandLine()
                            .setOut(new PrintWriter(Writer.nullWriter()))
                            .setErr(new PrintWriter(Writer.nullWriter()))
                            .execute("verify", "--config", db.config().toString()))
                    .isZero();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aRowIsFoundWhileItsEntryIsOnlyPrepared(Engine engine) throws Exception {
        try (Fixture db = forum(engine);
                Connection writer = db.connect()) {
            String email = members(db, 0, 2).get(0);
            String row = " WHERE id = " + email.substring(1);
            Sql.execute(writer, "UPDATE member SET email = NULL" + row);
            writer.setAutoCommit(false);
            Sql.execute(writer, "UPDATE member SET age = 2" + row, "UPDATE member SET email = '" + email + "'" + row);
            Trap entry = db.proxy(2).trapRequest(engine == POSTGRESQL ? "COMMIT PREPARED" : "XA COMMIT");
            Future<Boolean> commit = Concurrently.start(() -> {
                writer.commit();
                return true;
            });
            entry.await();
            assertThat(Sql.rows(db.sharded(), "SELECT age FROM member WHERE email = ?", email))
                    .containsExactly("2");
            entry.pass();
            Concurrently.get(commit);
        }
    }
}
