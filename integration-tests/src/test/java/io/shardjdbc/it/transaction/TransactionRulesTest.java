package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** What fails, what follows a failure, and what a savepoint undoes, beside a plain database. */
class TransactionRulesTest {
    private static final String ALL = "SELECT id, v FROM t ORDER BY id";

    private static Fixture open(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 3, "tables: {t: {key: id, rule: {type: mod, count: 6}}}");
        db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT CHECK (v < 1000))");
        db.both("INSERT INTO t VALUES (1, 10), (2, 20), (3, 30)");
        return db;
    }

    /** Each statement must succeed or fail alike on both databases. */
    private static void play(Fixture db, String... script) throws SQLException {
        for (int i = 0; i < script.length; i++) {
            Answer expected = Answer.of(db.plain(), script[i]);
            Answer actual = Answer.of(db.sharded(), script[i]);
            assertThat(actual.differenceFrom(expected))
                    .as("the last of %s", List.of(script).subList(Math.max(0, i - 30), i + 1))
                    .isEmpty();
        }
    }

    @OnEngines
    void aStatementFailsAsAWhole(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            play(db, "INSERT INTO t VALUES (6, 0), (8, 0), (1, 0)", "UPDATE t SET v = v * 50", ALL);
            play(db, "BEGIN", "UPDATE t SET v = 11 WHERE id = 1", "INSERT INTO t VALUES (6, 0), (7, 0), (2, 0)");
            play(db, ALL, "INSERT INTO t VALUES (9, 0)", "COMMIT", ALL);
        }
    }

    @OnEngines
    void aRefusalLeavesTheTransactionAsItWas(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            play(db, "BEGIN", "UPDATE t SET v = 11 WHERE id = 1");
            db.assertRefused(engine.isMySqlFamily() ? "XA START 'x'" : "PREPARE TRANSACTION 'x'");
            play(db, "UPDATE t SET v = 21 WHERE id = 2", "COMMIT", ALL);
        }
    }

    @OnEngines
    void aSavepointCoversNodesThatJoinLater(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            for (Connection connection : List.of(db.plain(), db.sharded())) {
                connection.setAutoCommit(false);
                Sql.execute(connection, "UPDATE t SET v = 11 WHERE id = 1");
                Savepoint outer = connection.setSavepoint("outer'; --");
                Sql.execute(connection, "UPDATE t SET v = 21 WHERE id = 2");
                Savepoint inner = connection.setSavepoint();
                assertThatThrownBy(() -> Sql.execute(connection, "INSERT INTO t VALUES (3, 0)"))
                        .isInstanceOf(SQLException.class);
                connection.rollback(inner);
                connection.releaseSavepoint(inner);
                assertThat(Sql.rows(connection, ALL)).containsExactly("1|11", "2|21", "3|30");
                connection.rollback(outer);
                connection.commit();
                assertThat(Sql.rows(connection, ALL)).containsExactly("1|11", "2|20", "3|30");
                connection.rollback();
            }
        }
    }

    @OnEngines
    void randomTransactionsEndAsOnOneDatabase(Engine engine) throws SQLException {
        Random random = new Random(4);
        try (Fixture db = open(engine)) {
            db.plain().setAutoCommit(false);
            db.sharded().setAutoCommit(false);
            List<String> script = new ArrayList<>();
            while (script.size() < 300) {
                String savepoint = "SAVEPOINT s" + random.nextInt(3);
                int id = random.nextInt(12);
                // H2 neither releases savepoints nor forgets those that a rollback has passed.
                boolean h2 = engine == Engine.H2;
                script.addAll(
                        switch (random.nextInt(12)) {
                            case 0, 1, 2 -> List.of(h2 ? "SAVEPOINT s" : savepoint);
                            case 3, 4 -> List.of("ROLLBACK TO " + (h2 ? "SAVEPOINT s" : savepoint), ALL);
                            case 5 -> List.of(h2 ? ALL : "RELEASE " + savepoint);
                            case 6 -> List.of(random.nextInt(3) == 0 ? "ROLLBACK" : "COMMIT", ALL);
                            case 7 -> List.of("INSERT INTO t VALUES (" + id + ", 1), (" + (id + 1) + ", 2)");
                            case 8 -> List.of("DELETE FROM t WHERE id BETWEEN " + id + " AND " + (id + 4));
                            case 9 -> List.of("UPDATE t SET v = v * 3 + 1");
                            default -> List.of("UPDATE t SET v = v + 1 WHERE id = " + id);
                        });
            }
            script.add("COMMIT");
            play(db, script.toArray(String[]::new));
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void aReadOnlyTransactionCannotWriteOnAnyNode(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            for (int id = 1; id <= 3; id++) {
                String write = "UPDATE t SET v = 0 WHERE id = " + id;
                play(db, "START TRANSACTION READ ONLY", ALL, write, "COMMIT");
                for (Connection connection : List.of(db.plain(), db.sharded())) {
                    connection.setReadOnly(true);
                    connection.setAutoCommit(false);
                }
                play(db, ALL, write, "ROLLBACK");
                for (Connection connection : List.of(db.plain(), db.sharded())) {
                    connection.setReadOnly(false);
                }
                play(db, "SET TRANSACTION READ ONLY", write, "ROLLBACK", write, "COMMIT");
                db.plain().setAutoCommit(true);
                db.sharded().setAutoCommit(true);
            }
            play(db, "SET TRANSACTION READ ONLY", ALL, "UPDATE t SET v = 6", ALL);
            play(db, "SET TRANSACTION READ ONLY", "UPDATE t SET v = 5 WHERE id = 1");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, H2})
    void aSchemaChangeCommitsWhatCameBefore(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            play(db, "BEGIN", "UPDATE t SET v = 1", "CREATE TABLE other (id INT)", "ROLLBACK", ALL);
        }
    }

    @OnEngines
    void theIsolationLevelReachesEveryNode(Engine engine) throws SQLException {
        try (Fixture db = open(engine);
                Connection other = db.connect()) {
            Connection reader = db.sharded();
            reader.setAutoCommit(false);
            reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            List<String> before = Sql.rows(reader, ALL);
            Sql.execute(other, "UPDATE t SET v = v + 1");
            assertThat(Sql.rows(reader, ALL)).isEqualTo(before);
            reader.commit();

            reader.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            assertThat(Sql.rows(reader, ALL)).containsExactly("1|11", "2|21", "3|31");
            Sql.execute(other, "UPDATE t SET v = v + 1");
            assertThat(Sql.rows(reader, ALL)).containsExactly("1|12", "2|22", "3|32");
        }
    }

    @OnEngines
    void aTransactionSeesItsWritesOnEveryShardOfANode(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            play(
                    db,
                    "BEGIN",
                    "DELETE FROM t",
                    "INSERT INTO t VALUES (4, 0)",
                    "SELECT COUNT(*) FROM t",
                    "ROLLBACK",
                    ALL);
        }
    }

    @OnEngines
    void aStreamingResultOutlivesOtherStatementsAndACommit(Engine engine) throws SQLException {
        try (Fixture db = open(engine);
                Statement statement = db.sharded().createStatement()) {
            for (int id = 4; id <= 60; id++) {
                Sql.update(db.sharded(), "INSERT INTO t VALUES (?, 0)", id);
            }
            for (boolean autoCommit : List.of(true, false)) {
                db.sharded().setAutoCommit(autoCommit);
                statement.setFetchSize(2);
                int seen = 0;
                try (ResultSet rows = statement.executeQuery(ALL)) {
                    while (rows.next()) {
                        assertThat(rows.getInt(1)).isEqualTo(++seen);
                        Sql.update(db.sharded(), "UPDATE t SET v = 7 WHERE id = ?", seen);
                        Sql.execute(db.sharded(), "COMMIT");
                    }
                }
                assertThat(seen).isEqualTo(60);
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void aDeferredConstraintThatFailsOnOneNodeRollsBackAll(Engine engine) throws SQLException {
        try (Fixture db = open(engine)) {
            db.both("ALTER TABLE t DROP CONSTRAINT t_pkey", "ALTER TABLE t ADD UNIQUE (id) DEFERRABLE");
            for (int id = 1; id <= 3; id++) {
                play(db, "BEGIN", "SET CONSTRAINTS ALL DEFERRED", "UPDATE t SET v = 0");
                play(db, "INSERT INTO t VALUES (" + id + ", 0)", "COMMIT", ALL);
            }
        }
    }
}
