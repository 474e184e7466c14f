package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;

/** Corners of SQL that the random statements do not reach. */
class CornersTest {
    private static Fixture create(Engine engine) throws SQLException {
        return Fixture.create(engine, 2, """
                tables:
                  o: {key: id, rule: {type: mod, count: 2}}
                  i: {key: oid, rule: {type: mod, count: 2}}
                  c: {key: cid, rule: {type: mod, count: 3}}
                  b: {broadcast: true}
                """);
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aNameMeansWhatItMeansInOneDatabase(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            db.both(
                    "CREATE TABLE o (id INT PRIMARY KEY, cust INT, total INT, d DATE)",
                    "CREATE TABLE i (oid INT, qty INT)",
                    "CREATE TABLE c (cid INT PRIMARY KEY, name VARCHAR(9), score INT, doc JSON)",
                    "INSERT INTO o VALUES (1, 1, 9, '2024-01-01'), (2, 1, 10, '2024-01-02'), (3, 2, 100, '2025-01-01')",
                    "INSERT INTO i VALUES (1, 1), (2, 2), (3, 3)",
                    "INSERT INTO c VALUES (1, 'ann', 500, '{\"a\": 1}'), (2, 'bob', 1, '[2]'), (3, 'cy', 2, NULL)");
            db.assertSame(
                    "SELECT id, (SELECT score AS total FROM c ORDER BY total DESC LIMIT 1) AS s FROM o JOIN i ON oid = id");
            Small.assertSame(
                    db,
                    engine == Engine.POSTGRESQL
                            ? """
                    SELECT total::text FROM o ORDER BY total LIMIT 2
                    SELECT x.total FROM (SELECT DISTINCT CAST(total AS text) FROM o) x
                    SELECT cust, count(*) FROM o GROUP BY 1 ORDER BY count DESC
                    SELECT day, count(id) FROM generate_series(1, 4) AS day LEFT JOIN o ON o.cust = day GROUP BY day
                    SELECT c.*, count(o.id) FROM c LEFT JOIN o ON cust = cid GROUP BY cid"""
                            : """
                    SELECT cid, SUM(total) AS score FROM c JOIN o ON cid = cust GROUP BY cid HAVING score > 20
                    SELECT name, SUM(total) AS total FROM o JOIN i ON oid = id JOIN c ON cid = cust GROUP BY name HAVING total > 30
                    SELECT id, YEAR(d) AS year FROM o ORDER BY -year, id
                    SELECT name 'Customer' FROM o JOIN c ON cid = cust
                    SELECT JSON_ARRAYAGG(doc%s) FROM c%s""".formatted(
                                            engine.isMySql() ? "" : " ORDER BY cid",
                                            engine.isMySql() ? " WHERE score > 100" : ""));
            if (engine.isMySqlFamily()) {
                db.both("SELECT id FROM o ORDER BY total DESC LIMIT 1 INTO @top");
                db.assertSame("SELECT total FROM o WHERE id = @top");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aKeyHoldsWhateverGaveItItsValue(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            db.both(
                    "CREATE TABLE o (id INT PRIMARY KEY, email VARCHAR(9), gone INT DEFAULT 0, live VARCHAR(9)"
                            + " GENERATED ALWAYS AS (CASE WHEN gone = 0 THEN email END) STORED UNIQUE)",
                    "INSERT INTO o (id, email) VALUES (1, 'a')");
            db.assertSameError("INSERT INTO o (id, email) VALUES (2, 'a')");
            if (engine.isMySqlFamily()) {
                db.both(
                        "CREATE TABLE i (oid INT PRIMARY KEY, e CHAR(1), kind ENUM('x', 'y') NOT NULL, UNIQUE (e, kind))",
                        "INSERT INTO i (oid, e) VALUES (1, 'a'), (b'110101', 'b')",
                        "UPDATE o SET id = 6, id = id WHERE id = 1");
                db.assertSameError("INSERT INTO i (oid, e) VALUES (2, 'a')");
                db.assertSame("SELECT e FROM i WHERE oid = 53");
                db.assertSame("SELECT email FROM o WHERE id = 6");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aChainOfNewKeysCarriesEachChildOnce(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            db.both(
                    "CREATE TABLE o (id INT PRIMARY KEY)",
                    "CREATE TABLE c (cid INT PRIMARY KEY, oid INT, FOREIGN KEY (oid) REFERENCES o (id) ON UPDATE CASCADE)",
                    "INSERT INTO o VALUES (1), (5), (9)",
                    "INSERT INTO c VALUES (1, 1), (2, 5), (3, 9)");
            db.assertSame("UPDATE o SET id = id + 4 ORDER BY id DESC");
            db.assertSameTables("o", "c");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void oneStatementReadsTheClockOnce(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            String columns = " (id INT PRIMARY KEY, ts TIMESTAMP(6) DEFAULT CURRENT_TIMESTAMP(6))";
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE o" + columns,
                    "CREATE TABLE b" + columns,
                    "INSERT INTO b (id) VALUES (1)");
            Sql.execute(
                    db.sharded(),
                    "INSERT INTO o (id) VALUES (1), (2)",
                    "INSERT INTO o VALUES (3, LOCALTIMESTAMP(6)), (4, LOCALTIMESTAMP(6))");
            assertThat(Sql.number(db.sharded(), "SELECT COUNT(DISTINCT ts) FROM o"))
                    .isEqualTo(2);
            for (String write : engine == Engine.POSTGRESQL
                    ? new String[] {
                        "UPDATE b SET ts = 'now'",
                        "INSERT INTO b VALUES (1, NULL) ON CONFLICT (id) DO UPDATE SET ts = DEFAULT"
                    }
                    : new String[] {"INSERT INTO b VALUES (1, '2020-01-01') ON DUPLICATE KEY UPDATE ts = DEFAULT"}) {
                Sql.execute(db.sharded(), write);
                assertThat(Sql.rows(db.node(0), "SELECT * FROM b"))
                        .as(write)
                        .isEqualTo(Sql.rows(db.node(1), "SELECT * FROM b"));
            }
            if (engine.isMariaDb()) {
                Sql.execute(db.sharded(), "EXECUTE IMMEDIATE CONCAT('DELETE FROM ', 'b')");
                assertThat(Sql.rows(db.node(1), "SELECT * FROM b")).isEmpty();
                db.assertSame("EXECUTE IMMEDIATE 'SELECT 1'");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void anUpdateThatRereadsItsTableNeverUsesAColumnThatItAssigned(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 4}}}")) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)", "INSERT INTO t VALUES (1, 10, 0), (2, 20, 0)");
            if (engine.isMySql()) {
                db.assertSameError("UPDATE t SET a = 0, b = a WHERE EXISTS (SELECT 1 FROM t other)");
            } else {
                db.assertRefused("UPDATE t SET a = 0, b = a WHERE EXISTS (SELECT 1 FROM t other)");
                db.assertSame("UPDATE t SET b = a, a = 0 WHERE EXISTS (SELECT 1 FROM t other)");
            }
            db.assertSame("UPDATE t SET a = b + 1, b = a ORDER BY id LIMIT 1");
            db.assertSame("SELECT * FROM t");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void theServersOwnTablesCanBeRead(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 4}}}")) {
            db.administer("GRANT SELECT ON performance_schema.* TO " + Server.USER);
            db.assertSame("SELECT COUNT(*) FROM performance_schema.user_variables_by_thread WHERE variable_name = 't'");
            db.assertSame("SELECT timer_name FROM performance_schema.performance_timers");
        }
    }
}
