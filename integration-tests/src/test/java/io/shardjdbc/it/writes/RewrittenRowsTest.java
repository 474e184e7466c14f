package io.shardjdbc.it.writes;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Writes that run on a scratch copy, and reach the real rows as other statements. */
class RewrittenRowsTest {
    private static final String TABLES = """
            tables:
              t: {key: id, rule: {type: mod, count: 4}}
              u: {key: id, rule: {type: mod, count: 3}}
              b: {broadcast: true}""";

    @OnEngines({MARIADB, MYSQL})
    void anIdOfZeroIsKeptByAnUpdateAndDrawnByAnInsert(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v INT UNIQUE)",
                    "CREATE TABLE u (n INT AUTO_INCREMENT PRIMARY KEY, id INT)",
                    "CREATE TABLE b (n INT AUTO_INCREMENT PRIMARY KEY)",
                    "INSERT INTO t (v) VALUES (1), (2)",
                    "INSERT INTO u (id) VALUES (1), (2)",
                    "INSERT INTO b VALUES (1), (2)");
            for (String sql : List.of(
                    "UPDATE t SET id = 0 WHERE id = 2",
                    "INSERT INTO t VALUES (0, 3)",
                    "UPDATE t SET v = v + 10",
                    "UPDATE t SET id = 9 WHERE id = 0",
                    "INSERT INTO t VALUES (1, 50) ON DUPLICATE KEY UPDATE id = 0",
                    "UPDATE t SET id = 12 WHERE id = 0",
                    "UPDATE t SET id = DEFAULT WHERE id = 9",
                    "UPDATE u SET n = n - 1 ORDER BY n",
                    "UPDATE u SET id = id + 1",
                    "UPDATE b SET n = n - 1 ORDER BY n LIMIT 2",
                    "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
                    "REPLACE INTO t VALUES (0, 4)",
                    "UPDATE u SET id = id + 1")) {
                db.assertSame(sql);
                db.assertSameTables("t", "u", "b");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void generatedColumnsAndDefaultsKeepTheirTexts(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, doc JSON, x VARCHAR(9) AS (JSON_UNQUOTE(JSON_EXTRACT(doc, '$.x'))),"
                            + " y VARCHAR(30) AS (CONCAT(x, 'it''s \\\\ é')) UNIQUE, d VARCHAR(30) DEFAULT (CONCAT('o''\\\\', 'é')))",
                    "INSERT INTO t (id, doc, d) VALUES (1, '{\"x\": \"p\"}', ''), (2, '{\"x\": \"q\"}', '')");
            db.assertSame("UPDATE t SET id = id + 2, d = DEFAULT");
            db.assertSame("SELECT id FROM t WHERE y = ?", "pit's \\ é");
            db.assertSame("SELECT id, x, y, d FROM t");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aDefaultThatTheModeRejectsMattersOnlyWhenItIsUsed(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "SET sql_mode = ''",
                    "CREATE TABLE t (id INT PRIMARY KEY, day DATE NOT NULL DEFAULT '0000-00-00')",
                    "INSERT INTO t SELECT 7, '2020-01-01'",
                    "INSERT INTO t (id) SELECT 20",
                    "SET sql_mode = TRADITIONAL");
            db.assertSame("UPDATE t SET id = id + 1");
            db.assertSame("INSERT INTO t SELECT 9, '2020-01-02'");
            db.assertSame("SELECT id, CONCAT(day) FROM t");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void whatTheDatabaseRejectsIsRejectedOnCopiesToo(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT)", "CREATE TABLE u (id INT PRIMARY KEY, v INT, w INT)",
                    "INSERT INTO t VALUES (1, 1), (2, 2)", "INSERT INTO u VALUES (1, 5, 5), (3, 6, 6)");
            db.assertSameError("INSERT INTO t SELECT id, v FROM u ON DUPLICATE KEY UPDATE v = v + 1");
            db.assertSameError("INSERT INTO t SELECT id, w FROM u ON DUPLICATE KEY UPDATE v = VALUES(w)");
            db.assertSameError("INSERT INTO t SELECT id, v FROM t ON DUPLICATE KEY UPDATE v = t.v + 1");
            db.assertSame("INSERT INTO t SELECT id, v FROM t ON DUPLICATE KEY UPDATE t.v = VALUES(t.v) + 1");
            db.assertSameError("DELETE t FROM t JOIN u ON u.id = t.id WHERE t.v < (SELECT MAX(v) FROM t)");
            db.assertSame("INSERT INTO t SELECT id, w FROM u WHERE id > ? ON DUPLICATE KEY UPDATE v = t.v + 1", 0);
            db.assertSame("INSERT IGNORE INTO t VALUES (1, 0) ON DUPLICATE KEY UPDATE id = 2");
            db.assertSameTables("t");
        }
    }

    @OnEngines(MARIADB)
    void ignoreIsAValueAndSkipsNoRowOfACopy(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT DEFAULT 5 CHECK (id < 9), v INT)");
            db.assertSame("INSERT INTO t VALUES (IGNORE, 1), (1, IGNORE)");
            db.assertRefused("UPDATE IGNORE t SET v = 2, id = id + 5");
            db.assertSameTables("t");
        }
    }

    @OnEngines(POSTGRESQL)
    void anAccountThatMayCreateNothingCanMoveRowsByAFunction(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE)",
                    "INSERT INTO t VALUES (1, 1), (2, 2)",
                    "CREATE FUNCTION f(n INT) RETURNS INT LANGUAGE sql AS 'SELECT n + 5'");
            Account account = db.createAccount();
            db.grantListedRights(account);
            db.administer(
                    "REVOKE CREATE ON SCHEMA public FROM PUBLIC, " + account.name(),
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO " + account.name());
            try (Connection sharded = account.connect();
                    Connection plain = account.connectPlain()) {
                for (Connection connection : List.of(sharded, plain)) {
                    Sql.execute(
                            connection,
                            "UPDATE t SET id = f(id)",
                            "BEGIN",
                            "UPDATE t SET v = 0 WHERE id = 7",
                            "INSERT INTO t SELECT f(id), f(v) FROM t",
                            "INSERT INTO t VALUES (1, 1) ON CONFLICT (v) DO UPDATE SET id = f(t.id) + 10",
                            "COMMIT");
                }
            }
            db.assertSameTables("t");
        }
    }

    /** Only PostgreSQL 18 would run these, so the text for the scratch table is checked, which has a column more. */
    @OnEngines(POSTGRESQL)
    void theOldAndTheNewRowAreReturnedByTheirColumns(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
            String move = "UPDATE t SET id = id + 1 RETURNING ";
            assertThat(Sql.rows(db.sharded(), "EXPLAIN ROUTE " + move + "old.*, new.v")
                            .toString())
                    .containsIgnoringWhitespaces("\"old\".\"id\", \"old\".\"v\", new.v");
            assertThat(Sql.rows(db.sharded(), "EXPLAIN ROUTE " + move + "WITH (NEW AS n) n.*")
                            .toString())
                    .containsIgnoringWhitespaces("WITH (NEW AS n) \"n\".\"id\", \"n\".\"v\"");
            db.assertRefused(move + "to_json(old)");
        }
    }

    @OnEngines(MARIADB)
    void aReturnedSubqueryKeepsItsLabel(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY)", "CREATE TABLE u (id INT PRIMARY KEY)",
                    "INSERT INTO t VALUES (1), (2)", "INSERT INTO u VALUES (2), (3)");
            db.assertSame("DELETE FROM t RETURNING id, (SELECT MIN(u.id) FROM u WHERE u.id > t.id)");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void triggersFireAsForTheStatementOrItIsRefused(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, code INT UNIQUE, v INT, fired INT DEFAULT 0)",
                    "INSERT INTO t (id, code, v) VALUES (1, 1, 0), (2, 2, 5), (3, 3, 0)");
            createTrigger(db, "UPDATE", "OLD.fired + 1");
            assertThat(db.assertRefused("UPDATE t SET id = 4 WHERE id = 1").getMessage())
                    .contains("triggers");
            String upsert = "INSERT INTO t (id, code, v) VALUES (9, 2, 5) "
                    + (engine == POSTGRESQL
                            ? "ON CONFLICT (code) DO UPDATE SET v = 5"
                            : "ON DUPLICATE KEY UPDATE v = 5");
            for (String sql : List.of(
                    "UPDATE t SET id = id + 4 WHERE id = 1",
                    "UPDATE t SET code = code + v * 10",
                    "UPDATE t SET code = code - v * 10")) {
                db.assertSame(sql);
                db.assertSameTables("t");
            }
            db.both(upsert);
            db.assertSameTables("t");
            createTrigger(db, "INSERT", "100");
            db.assertRefused(upsert);
            db.assertSame(upsert.replace("(9, 2, 5)", "(9, 9, 5)"));
            db.assertSameTables("t");
        }
    }

    private static void createTrigger(Fixture db, String event, String fired) throws SQLException {
        String head = "CREATE TRIGGER on_%s BEFORE %s ON t FOR EACH ROW ".formatted(event, event);
        if (db.engine() == POSTGRESQL) {
            db.both(
                    "CREATE FUNCTION on_%s() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.fired = %s; RETURN NEW; END'"
                            .formatted(event, fired),
                    head + "EXECUTE FUNCTION on_" + event + "()");
        } else {
            db.both(head + "SET NEW.fired = " + fired);
        }
    }
}
