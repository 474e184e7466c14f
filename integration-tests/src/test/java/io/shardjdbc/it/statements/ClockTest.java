package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class ClockTest {
    private static final String TABLES = "tables: {t: {key: id, rule: {type: mod, count: 4}}}";
    private static final String ROWS = "INSERT INTO t (id, v) VALUES (1, 0), (2, 0), (3, 0), (4, 0)";
    private static final String TIMES = "SELECT COUNT(DISTINCT seen) FROM t";

    @OnEngines
    void allShardsOfAnUpdateGetOneTime(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT, seen TIMESTAMP(6) NULL, seen_on DATE)", ROWS);
            for (String now : new String[] {"CURRENT_TIMESTAMP(6)", "LOCALTIMESTAMP(6) - INTERVAL '1' MINUTE"}) {
                db.assertSame("UPDATE t SET v = ?, seen=" + now + ", seen_on = CURRENT_DATE WHERE v < ?", 1, 5);
                db.assertSame(TIMES);
                db.assertSame("SELECT id, v FROM t WHERE seen_on <= CURRENT_DATE AND seen <= LOCALTIMESTAMP(6)"
                        + " AND seen > LOCALTIMESTAMP(6) - INTERVAL '10' MINUTE");
            }
        }
    }

    @OnEngines
    void theClockMayBeReadThroughAnEscape(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, v INT, seen TIMESTAMP(6) NULL, seen_on DATE)", ROWS);
            db.assertSame("UPDATE t SET seen = {fn now()}, seen_on = {fn curdate()}");
            assertThat(Sql.number(db.sharded(), TIMES)).isEqualTo(1);
        }
    }

    @Test
    void theTimeKeepsItsValueAndItsNameInEveryClause() throws SQLException {
        try (Fixture db = Fixture.create(Engine.POSTGRESQL, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, seen TIMESTAMPTZ, utc_time INT)",
                    "CREATE FUNCTION unix_timestamp(INT) RETURNS INT IMMUTABLE LANGUAGE sql AS 'SELECT $1'",
                    ROWS);
            for (String update : new String[] {
                "UPDATE t SET seen = now() RETURNING id, seen = now(), current_date, now()::date",
                "UPDATE t SET seen = pg_catalog.now()",
                "UPDATE t SET seen = n FROM now() AS n",
                "UPDATE t SET seen = x.now FROM (SELECT now()) x",
                "UPDATE t SET seen = now(), v = (SELECT 1 AS localtime)",
                "UPDATE t SET seen = now(), utc_time = unix_timestamp(id)"
            }) {
                db.assertSame(update);
                assertThat(Sql.number(db.sharded(), TIMES)).as(update).isEqualTo(1);
            }
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void aDefaultIsOneTimeAndAFailureDoesNotStopTheClock(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, v TINYINT, seen DATETIME(6) DEFAULT NOW(6))", ROWS);
            for (String start : new String[] {"SET autocommit = 1", "BEGIN"}) {
                db.both(start, "UPDATE t SET seen = DEFAULT");
                assertThat(Sql.number(db.sharded(), TIMES)).isEqualTo(1);
                db.assertSameError("UPDATE t SET seen = NOW(6), v = id * 50");
                for (int id = 1; id <= 4; id++) {
                    db.both("UPDATE t SET seen = NOW(6) WHERE id = " + id);
                }
                db.both("COMMIT");
                assertThat(Sql.number(db.sharded(), TIMES)).isEqualTo(4);
            }
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void soDoColumnsThatStampThemselvesAndThenTheClockRunsOn(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, seen DATETIME(6) ON UPDATE CURRENT_TIMESTAMP(6))",
                    ROWS);
            for (String start : new String[] {"SET autocommit = 1", "BEGIN"}) {
                db.both(start, "UPDATE t SET v = v + 1");
                assertThat(Sql.number(db.sharded(), TIMES)).isEqualTo(1);
                db.both("UPDATE t SET v = v + 1 WHERE id = 1", "UPDATE t SET v = v + 1 WHERE id = 2", "COMMIT");
                assertThat(Sql.number(db.sharded(), TIMES)).isEqualTo(3);
            }
        }
    }
}
