package io.shardjdbc.it.statements;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import java.sql.Timestamp;

class RoutesTest {
    @OnEngines
    void eachStatementGetsTheCheapestPlanThatIsRight(Engine engine) throws SQLException {
        try (Fixture db = Small.create(engine)) {
            assertThat(Small.route(db, "SELECT 1")).containsExactly("untouched|db0");
            assertThat(Small.route(db, "SELECT * FROM t WHERE id = ?", 3)).containsExactly("direct|db1");
            assertThat(Small.route(db, "SELECT * FROM t JOIN m ON m.t_id = t.id WHERE m.t_id = 6"))
                    .containsExactly("direct|db0");
            assertThat(Small.route(db, "SELECT * FROM (SELECT * FROM t) s WHERE s.id = 1"))
                    .containsExactly("direct|db1");
            assertThat(Small.route(db, "SELECT * FROM m WHERE id = 3")).containsExactly("look up|db1", "direct|db0");
            assertThat(Small.route(db, "SELECT * FROM t WHERE id IN (1, 3) OR id = 5"))
                    .containsExactly("merge|db1");
            assertThat(Small.route(db, "SELECT * FROM t ORDER BY v LIMIT 3")).containsExactly("merge|db0", "merge|db1");
            assertThat(Small.route(db, "SELECT t_id, COUNT(*) FROM m GROUP BY t_id"))
                    .containsExactly("merge|db0", "merge|db1");
            assertThat(Small.route(db, "SELECT * FROM t ORDER BY g LIMIT 3"))
                    .hasSize(3)
                    .startsWith("fetch|db0", "fetch|db1")
                    .last()
                    .asString()
                    .startsWith("finish");
            assertThat(Small.route(db, "SELECT * FROM t JOIN w ON w.t_id = t.id"))
                    .containsExactly("fetch|db0", "fetch|db1", "gather|db1");
            assertThat(Small.route(db, "UPDATE t SET v = 0 WHERE id IN (1, 2)"))
                    .containsExactly("scatter|db0", "scatter|db1");
            assertThat(Small.route(db, "INSERT INTO t VALUES (9, 'z', 0)")).containsExactly("direct|db1");
            assertThat(Small.route(db, "DELETE FROM b")).containsExactly("scatter|db0", "scatter|db1");
            db.assertSameTables("t", "b");
        }
    }

    @OnEngines
    void aRangeOfDatesReadsOnlyItsMonths(Engine engine) throws SQLException {
        try (Fixture db =
                Fixture.create(engine, 2, "tables: {e: {key: at_time, rule: {type: month, begin: 2025-01-01}}}")) {
            db.both(
                    "CREATE TABLE e (id INT NOT NULL, at_time TIMESTAMP NOT NULL)",
                    "INSERT INTO e VALUES (1, '2025-01-31 23:59:59'), (2, '2025-02-01 00:00:00'), (3, '2025-03-01 00:00:00')");
            String february = "SELECT id FROM e WHERE at_time >= ? AND at_time < ?";
            Object[] bounds = {Timestamp.valueOf("2025-02-01 00:00:00"), Timestamp.valueOf("2025-03-01 00:00:00")};
            db.assertSame(february, bounds);
            assertThat(Small.route(db, february, bounds)).containsExactly("direct|db1");
            assertThat(Sql.rows(
                            db.sharded(),
                            "EXPLAIN ROUTE SELECT id FROM e WHERE at_time > CURRENT_TIMESTAMP - INTERVAL '1' DAY"))
                    .noneMatch(row -> row.contains("_2025"));
            db.assertSame("INSERT INTO e VALUES (4, CURRENT_TIMESTAMP)");
            db.assertSame("SELECT id FROM e WHERE at_time > CURRENT_TIMESTAMP - INTERVAL '1' DAY");
        }
    }

    @OnEngines
    void aRowWithNoShardIsNamedAndNothingIsWritten(Engine engine) throws SQLException {
        try (Fixture db =
                Fixture.create(engine, 2, "tables: {s: {key: city, rule: {type: enum, values: {oslo: 0, rome: 1}}}}")) {
            db.both("CREATE TABLE s (id INT, city VARCHAR(10))", "INSERT INTO s VALUES (1, 'oslo')");
            assertThat(db.assertFails("23514", "INSERT INTO s VALUES (2, 'rome'), (3, 'lima')")
                            .getMessage())
                    .containsIgnoringCase("city")
                    .contains("lima");

            assertThat(db.assertFails("23514", "UPDATE s SET city = ?", "lima").getMessage())
                    .contains("lima");
            db.assertSameTables("s");
        }
    }

    @OnEngines
    void requireKeyRefusesOnlyStatementsThatVisitEveryShard(Engine engine) throws SQLException {
        try (Fixture db =
                Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 4}, require-key: true}}")) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 1), (2, 2)");
            db.assertSame("SELECT v FROM t WHERE id IN (1, 2)");
            assertThat(db.assertRefused("SELECT COUNT(*) FROM t").getMessage()).contains("require-key");
            db.assertRefused("SELECT * FROM t WHERE id > 0");
            db.assertRefused("DELETE FROM t WHERE v = 1");
            db.assertRefused("SELECT * FROM t a JOIN t b ON b.v = a.v WHERE a.id = 1");
            db.assertSameTables("t WHERE id IN (1, 2)");
        }
    }
}
