package io.shardjdbc.it.statements;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ClockTest {
    private static final String TABLES = "tables: {t: {key: id, rule: {type: mod, count: 4}}}";
    private static final String ROWS = "INSERT INTO t (id, v) VALUES (1, 0), (2, 0), (3, 0), (4, 0)";
    private static final String TIMES = "SELECT COUNT(DISTINCT seen) FROM t";

    @ParameterizedTest
    @EnumSource(Engine.class)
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

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MARIADB_CONNECTOR_J"})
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
