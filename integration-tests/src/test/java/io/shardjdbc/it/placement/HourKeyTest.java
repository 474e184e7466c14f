package io.shardjdbc.it.placement;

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

class HourKeyTest {
    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aWholeNumberIsPlacedByItsDayAndHour(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: stamp, rule: {type: hour, per-day: 1}}}")) {
            db.both("CREATE TABLE t (stamp BIGINT)", "INSERT INTO t VALUES (2026010100), (2026010223), (2026023108)");

            assertThat(Sql.column(db.node(1), "SELECT stamp FROM t_1")).containsExactly("2026010223");
            db.assertSame("SELECT stamp FROM t WHERE stamp = ?", 2026010223L);
            db.assertSame("SELECT stamp FROM t WHERE stamp BETWEEN 2026010105 AND 2026030100");
        }
    }
}
