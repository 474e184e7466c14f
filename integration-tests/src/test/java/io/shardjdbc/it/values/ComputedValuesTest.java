package io.shardjdbc.it.values;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.MYSQL_MARIADB_DRIVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import java.util.List;

/** Values that MySQL and MariaDB describe wrongly, or store only under some settings. */
class ComputedValuesTest {
    private static final String TABLES = """
            tables:
              t: {key: id, rule: {type: mod, count: 4}}
              u: {key: id, rule: {type: mod, count: 3}}
            """;

    private static Fixture create(Engine engine) throws SQLException {
        return Fixture.create(engine, 2, TABLES);
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER})
    void noValueIsCutToADeclaredLength(Engine engine) throws SQLException {
        try (Fixture db = create(engine);
                Differences plans = new Differences(db)) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9), j JSON, r DECIMAL(4,4), b LONGBLOB, d DOUBLE, big DECIMAL(65,0))",
                    "CREATE TABLE u (id INT PRIMARY KEY, v LONGTEXT)",
                    """
                    INSERT INTO t VALUES
                    (1, 'one', '{"c": "Lyon"}', -0.1234, x'010203', -1.2345678901234567e-300, REPEAT('9', 65)),
                    (2, 'two', '{"c": "Lille"}', -0.9876, x'7f00', 1e300, REPEAT('9', 65)),
                    (3, 'three', '{"c": "Lyon"}', 0.5, '', -0.000000000000012345678901234567, 1),
                    (5, 'five', JSON_OBJECT('c', REPEAT('L', 400)), NULL, NULL, NULL, REPEAT('9', 65))""");
            for (String expression : """
                    JSON_VALUE(j, '$.c')
                    JSON_UNQUOTE(JSON_EXTRACT(j, '$.c'))
                    REGEXP_REPLACE(s, '(.)', '<o>')
                    CONCAT(r)
                    CAST(d AS CHAR)
                    UNHEX(HEX(b))
                    FORMAT(12345678901234567890.123 + id, 3, 'en_IN')
                    ROUND(d, 2)
                    -r""".lines().toList()) {
                plans.compare("""
                        SELECT id, # AS x FROM t
                        SELECT # AS x FROM t ORDER BY id DESC LIMIT 3
                        SELECT # AS x FROM t ORDER BY s
                        SELECT MAX(#) AS x, COUNT(*) + 1 AS n FROM t
                        INSERT INTO u SELECT id, # FROM t ORDER BY s LIMIT 9
                        SELECT * FROM u
                        DELETE FROM u""".replace("#", expression));
            }
            plans.compare("""
                    SELECT JSON_VALUE(j, '$.c') c, COUNT(*) FROM t GROUP BY c
                    SELECT DISTINCT JSON_UNQUOTE(JSON_EXTRACT(j, '$.c')) c FROM t
                    SELECT id, LEFT(GROUP_CONCAT(r, s), 20) AS x FROM t GROUP BY id, s ORDER BY s
                    SELECT GROUP_CONCAT(r ORDER BY id) AS x FROM t
                    SELECT id, big * 10 AS x FROM t
                    SELECT SUM(big) FROM t
                    SELECT AVG (r) AS x FROM t""");
            db.assertRefused("SELECT big * 10 FROM t ORDER BY s");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void expressionsKeepTheirTypes(Engine engine) throws SQLException {
        try (Fixture db = create(engine);
                Differences plans = new Differences(db)) {
            db.both(
                    "SET sql_mode = 'ANSI_QUOTES'",
                    "CREATE TABLE t (id INT PRIMARY KEY, d DATE, doc JSON)",
                    "INSERT INTO t VALUES (1, '2024-01-31', '[1]'), (2, '2024-02-01', '{}'), (5, '2023-02-02', 'null')");
            plans.compare("""
                    SELECT JSON_OBJECT('d', a.doc) AS x FROM t a JOIN t b ON b.id = a.id + 1
                    SELECT JSON_OBJECT('any', MAX(id = 5), 'all', MIN(id = 5)) AS x FROM t
                    SELECT JSON_ARRAY(MAX(a.id = 1)) AS x FROM t a JOIN t b ON b.d > a.d GROUP BY b.id
                    SELECT JSON_ARRAY(id > 1) AS x, COUNT(*) FROM t GROUP BY id > 1
                    SELECT JSON_ARRAY(MAX(doc)) AS x FROM t WHERE id < 3
                    SELECT EXTRACT(MONTH FROM d) AS m, COUNT(*) FROM t GROUP BY EXTRACT(MONTH FROM d)
                    SELECT DISTINCT EXTRACT(MONTH FROM d) AS m FROM t
                    SELECT DISTINCT NULLIF(id, 5) AS m FROM t
                    SELECT COALESCE(id, 0) AS m, MIN(id) AS least FROM t GROUP BY COALESCE(id, 0)
                    SELECT id, LAG(id) OVER (ORDER BY d) AS m FROM t
                    SELECT EXTRACT(MONTH FROM d) AS m FROM t ORDER BY CONCAT(id)""");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER})
    void textMovesWholeThroughANarrowConnection(Engine engine) throws SQLException {
        for (String options : List.of("", "?useServerPrepStmts=true")) {
            try (Fixture db = Fixture.builder(engine)
                            .urlOptions(options)
                            .yaml(TABLES)
                            .create();
                    Differences plans = new Differences(db)) {
                db.both(
                        "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9), j JSON, e ENUM('ü', 'é'), l CHAR(1) CHARSET latin1)",
                        "INSERT INTO t VALUES (1, '😀ж', '[\"😀\"]', 'ü', 'ß'), (2, '😀ж', '1', 'é', 'a')");
                for (String narrowing : List.of("SET NAMES utf8mb3", "SET collation_connection = latin1_bin")) {
                    db.both(narrowing);
                    plans.compare("""
                            SELECT a.id, b.id, HEX(a.s), HEX(b.l) FROM t a JOIN t b ON b.s = a.s
                            UPDATE t SET id = id + 5
                            SELECT id, HEX(s), HEX(j), HEX(e), HEX(l) FROM t""");
                }
            }
        }
    }

    /** The drivers have no object for most of these values, so they are compared as text. */
    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void valuesFromALenientSessionSurviveAStrictOne(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            db.both(
                    "SET sql_mode = 'ALLOW_INVALID_DATES'",
                    "CREATE TABLE t (id INT PRIMARY KEY, z DATETIME NOT NULL, d DATE, y YEAR, e ENUM('a'), k TIME)",
                    "CREATE TABLE u (id INT PRIMARY KEY, e ENUM('a', '', 'b'))",
                    "INSERT INTO u VALUES (1, ''), (2, 'x'), (3, 'b')",
                    "UPDATE u SET id = id + 5",
                    """
                    INSERT INTO t VALUES (1, 0, '2020-02-00', 1999, 'a', '-838:59:59'), (2, '2020-01-01', '2020-02-31', 0, 'x', '838:59:59'),
                    (3, 0, 0, 1901, NULL, '-00:00:01'), (4, '2021-01-01', NULL, 2000, 'a', NULL)""",
                    "SET sql_mode = 'STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE'");
            for (String sql : """
                    SELECT id FROM t ORDER BY y
                    SELECT id FROM t ORDER BY d DESC
                    SELECT id FROM t ORDER BY k
                    SELECT id, e + 0 FROM u ORDER BY id
                    SELECT a.e + 0, b.id FROM u a JOIN u b ON b.id = a.id + 1 ORDER BY a.id
                    SELECT id FROM (SELECT id, z FROM t ORDER BY id LIMIT 2) x WHERE z IS NULL
                    SELECT z IS NULL, COUNT(*) FROM t GROUP BY z HAVING z IS NULL
                    SELECT d, z FROM t ORDER BY id
                    SELECT CONCAT(MIN(y)), CONCAT(MAX(y)), CONCAT(MIN(d)), CONCAT(MAX(d)) FROM t
                    SELECT a.id, b.id FROM t a LEFT JOIN t b ON b.id = a.id + 1 WHERE b.z IS NULL ORDER BY 1
                    SELECT a.id FROM t a JOIN t b ON b.id = a.id + 1 WHERE a.z IS NULL OR b.id = 9 ORDER BY 1
                    SELECT CONCAT(a.d), CONCAT(b.z) FROM t a JOIN t b ON b.id = 5 - a.id ORDER BY a.id
                    SELECT a.e + 0, CONCAT(b.y), CONCAT(b.k) FROM t a JOIN t b ON b.id = 5 - a.id ORDER BY a.id
                    SELECT a.y, b.e FROM t a JOIN t b ON b.id = 5 - a.id ORDER BY a.id""".lines().toList()) {
                assertThat(Sql.rows(db.sharded(), sql)).as(sql).isEqualTo(Sql.rows(db.plain(), sql));
            }
        }
    }
}
