package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;

class ReadsTest {
    @OnEngines
    void aggregatesSeeAllShardsAtOnce(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            Small.assertSame(db, """
                    SELECT AVG(v) FROM t
                    SELECT COUNT(*), COUNT(v), SUM(v), MIN(v), MAX(g) FROM t
                    SELECT COUNT(*), SUM(v), AVG(v), MIN(id) FROM t WHERE v < 0
                    SELECT COUNT(DISTINCT v), AVG(DISTINCT v) FROM t
                    SELECT g, COUNT(DISTINCT v), AVG(DISTINCT v), COUNT(*) FROM t GROUP BY g
                    SELECT SUM(v) - COUNT(*) FROM t
                    SELECT AVG(v) * 3, SUM(v / 3) FROM t
                    SELECT g FROM t GROUP BY g HAVING COUNT(*) = 2
                    SELECT id % 2 AS odd, SUM(v) FROM t GROUP BY id % 2 ORDER BY odd
                    SELECT g, SUM(COUNT(*)) OVER (ORDER BY g) AS running FROM t GROUP BY g
                    SELECT b.g, COUNT(*) FROM t JOIN b ON b.g = t.g GROUP BY b.g ORDER BY 2 DESC""");
            db.assertSame("SELECT g FROM t GROUP BY g HAVING COUNT(*) = ?", 2);
            db.assertSame(
                    engine.isMySqlFamily()
                            ? "SELECT GROUP_CONCAT(id ORDER BY id) FROM t"
                            : "SELECT STRING_AGG(CAST(id AS VARCHAR), ',' ORDER BY id) AS ids FROM t");
            String order = engine.isMySqlFamily() ? "`order`" : "\"order\"";
            db.assertSame("SELECT g AS " + order + ", SUM(v) FROM t GROUP BY " + order);
        }
    }

    @OnEngines
    void orderAndGroupsAreTheDatabasesOwn(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            db.assertSame("SELECT id FROM t ORDER BY v, id");
            db.assertSame("SELECT id FROM t ORDER BY v DESC, id");
            db.assertSame("SELECT g FROM t ORDER BY v, id");
            if (!engine.isMySqlFamily()) {
                db.assertSame("SELECT id FROM t ORDER BY v NULLS FIRST, id");
                db.assertSame("SELECT id FROM t ORDER BY v DESC NULLS LAST, id");
            }
            db.both("DELETE FROM t", "INSERT INTO t (id, g) VALUES (1, 'ab'), (2, 'AB '), (3, 'áb'), (4, 'B')");
            db.assertSame("SELECT id, g FROM t ORDER BY g, id");
            db.assertSame("SELECT COUNT(*), MIN(id) FROM t GROUP BY g ORDER BY g");
            db.assertSame("SELECT COUNT(DISTINCT g) FROM t");
        }
    }

    @OnEngines
    void pagesHoldWhenShardsAreUneven(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            assertThat(Sql.column(db.sharded(), "SELECT id FROM t ORDER BY id LIMIT 2 OFFSET 2"))
                    .containsExactly("3", "4");
            db.assertSame("SELECT id FROM t ORDER BY g DESC, id LIMIT ? OFFSET ?", 2, 1);
            db.both("DELETE FROM t WHERE id IN (1, 3)");
            assertThat(Sql.column(db.sharded(), "SELECT id FROM t ORDER BY id LIMIT ? OFFSET ?", 2, 2))
                    .containsExactly("6");
            if (!engine.isMySql()) {
                db.assertSame("SELECT id FROM t ORDER BY id OFFSET 1 ROWS FETCH FIRST ROW ONLY");
            }
        }
    }

    @OnEngines
    void joinsAndSubqueriesFindRowsThatLiveApart(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            Small.assertSame(db, """
                    SELECT COUNT(*) FROM (SELECT g FROM t GROUP BY g) s
                    SELECT id FROM t WHERE v = (SELECT MAX(v) FROM t)
                    SELECT * FROM t JOIN u ON u.t_id = t.id
                    SELECT * FROM t JOIN w ON w.t_id = t.id
                    SELECT * FROM t JOIN m ON m.t_id = t.id
                    SELECT * FROM b LEFT JOIN t ON t.g = b.g
                    SELECT * FROM t LEFT JOIN u ON u.t_id = t.id AND t.v = 10 WHERE u.id IS NULL
                    SELECT t.g, SUM(m.id) FROM t JOIN m ON m.t_id = t.id JOIN u ON u.id = m.id GROUP BY t.g
                    SELECT t.id, t.g, COUNT(u.id) FROM t LEFT JOIN u ON u.t_id = t.id GROUP BY t.id
                    SELECT * FROM u JOIN m USING (id)
                    SELECT * FROM u NATURAL JOIN w
                    SELECT id FROM t WHERE id NOT IN (SELECT v FROM t)
                    SELECT g FROM t WHERE id = 1 UNION SELECT g FROM t WHERE id = 2
                    SELECT id, ROW_NUMBER() OVER (ORDER BY id) AS n FROM t
                    SELECT u.id FROM t u WHERE u.id = 4
                    WITH t AS (SELECT id + 1 AS id FROM u) SELECT * FROM t WHERE id = 2
                    SELECT id AS t FROM u t WHERE t.t_id = 2""");
        }
    }

    @OnEngines
    void onlyConditionsThatConfineTheKeySkipShards(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            Small.assertSame(db, """
                    SELECT id FROM t WHERE id = 1 OR v = 40
                    SELECT id FROM t WHERE id NOT IN (2)
                    SELECT id FROM t WHERE NOT id = 2
                    SELECT id FROM t WHERE id = 1 AND v IN (10) OR id = 4
                    SELECT id FROM t WHERE (id = 1 AND v IN (10) OR v = 40)
                    SELECT id FROM t WHERE v BETWEEN 1 AND 10 AND id = 2
                    SELECT id FROM t WHERE (id = 1) IS NOT TRUE
                    SELECT id FROM t WHERE id = 1 + 1
                    SELECT id FROM t WHERE CASE WHEN v = 10 AND id = 1 THEN 0 ELSE 1 END = 1
                    SELECT t.id FROM t LEFT JOIN m ON m.t_id = t.id AND t.id = 2
                    SELECT id FROM t -- WHERE id = 1""");
            db.assertSame("SELECT id FROM t WHERE id = ? OR v = ?", 1, 40);
            db.assertSame("SELECT id FROM t\n\n\nWHERE id = 1");
            if (engine.isMySqlFamily()) {
                Small.assertSame(db, """
                        SELECT id FROM t WHERE id = 1 || v = 40
                        SELECT id FROM t WHERE id = 1 AND v = 10 XOR v = 40
                        SELECT id FROM t WHERE id = '4abc'
                        SELECT id FROM t WHERE id = 1 /*!50000 OR id = 4 */
                        SELECT id FROM t WHERE id = 1--1
                        SELECT id FROM t WHERE id = 1 IS FALSE""");
            }
        }
    }

    @OnEngines
    void syntaxThatTheDriverDoesNotKnowStillRuns(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            db.both("CREATE TABLE plain (id INT PRIMARY KEY, t INT, output INT)", "INSERT INTO plain VALUES (1, 2, 3)");
            db.assertSame("SELECT t, output FROM plain");
            Small.assertSame(
                    db,
                    switch (engine) {
                        case POSTGRESQL -> """
                        SELECT id FROM t WHERE id = 1 AND to_jsonb(g) @> '"x"'
                        SELECT id FROM t WHERE to_jsonb(g) ? 'x' AND g <> E'a\\'b'
                        SELECT id FROM t WHERE id OPERATOR(pg_catalog.=) 2
                        SELECT g FROM t WHERE to_jsonb(g) ? 'x' AND id IN (SELECT t_id FROM u)
                        TABLE plain
                        TABLE t""";
                        case H2 -> """
                        SELECT TOP 2 id FROM t ORDER BY id
                        SELECT id FROM t QUALIFY ROW_NUMBER() OVER (ORDER BY id) = 2
                        TABLE plain""";
                        default -> """
                        SELECT id FROM t WHERE id MOD 2 = 0 AND BINARY g = 'x' LOCK IN SHARE MODE
                        SELECT SQL_NO_CACHE id FROM t USE INDEX (PRIMARY) IGNORE INDEX FOR ORDER BY (PRIMARY) ORDER BY id
                        SELECT 'a' 'b', "a\\"b", id FROM t WHERE g SOUNDS LIKE 'x'
                        SELECT (SELECT COUNT(*) FROM t WHERE id = 1)""";
                    });
        }
    }

    @OnEngines
    void invalidStatementsGetTheDatabasesOwnError(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            for (String sql : """
                    SELECT nothing FROM t
                    SELECT nothing FROM t WHERE id = 1 AND id = 2
                    SELECT id FROM t JOIN u ON u.t_id = t.id
                    SELECT id FROM t ORDER BY 7
                    SELECT id FROM t WHERE id = (SELECT t_id FROM u)
                    SELECT * FROM t JOIN nowhere ON 1 = 1
                    SELECT id FROM t WHERE g = 'open
                    UPDATE t SET nothing = 1
                    UPDATE t SET id = nothing
                    INSERT INTO t (id, nothing) VALUES (9, 1)
                    INSERT INTO t (id, g) VALUES (9)
                    INSERT INTO t VALUES (9, 'far too long a value', 1)""".lines().toList()) {
                db.assertSameError(sql);
            }
            db.assertSameTables("t");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void whatBelongsToOnePhysicalTableIsRefused(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            db.assertRefused("SELECT * FROM t JOIN u ON u.t_id = t.id FOR UPDATE");
            if (engine == Engine.POSTGRESQL) {
                db.assertRefused("DELETE FROM t WHERE ctid = '(0,1)'");
                db.assertRefused("SELECT t.xmin FROM t JOIN u ON u.t_id = t.id");
                db.assertRefused("COPY t TO STDOUT");
            }
            db.assertSameTables("t");
        }
    }

    @OnEngines(H2)
    void textPastTheLimitsIsRefused(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            db.assertFails("54000", "SELECT id FROM t WHERE " + "(".repeat(501) + "id = 1" + ")".repeat(501));
            db.assertFails("54000", "SELECT id FROM t WHERE g = '" + "x".repeat(17 << 20) + "'");
            db.assertSame("SELECT id FROM t WHERE " + "(".repeat(100) + "id = 1" + ")".repeat(100));
            db.assertSame("SELECT id FROM t WHERE id = 1" + " OR id = 2".repeat(3000));
            assertThat(db.assertFails("42000", "/* shard: replcia */ SELECT id FROM t")
                            .getMessage())
                    .contains("replcia");
        }
    }
}
