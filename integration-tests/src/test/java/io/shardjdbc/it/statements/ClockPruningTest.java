package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;

/** Shards that are chosen by the clock are searched at the same time as they were chosen at. */
class ClockPruningTest {
    private static final String TABLES =
            "tables: {e: {key: k, rule: {type: date, begin: 2020-01-01, days: 1, count: 2}}}";

    @OnEngines({MARIADB, MYSQL})
    void nodesWhoseClocksDifferAgreeOnToday(Engine engine) throws SQLException, IOException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE e (k DATE, v INT)",
                    "INSERT INTO e VALUES ('2020-01-02', 0), ('2020-01-03', 0)");
            // Each node's today is on the other.
            Path skewed = db.writeConfig("skewed.yaml", TABLES);
            String yaml = Files.readString(skewed);
            for (int node = 0; node < 2; node++) {
                long noon =
                        Instant.parse("2020-01-0" + (2 + node) + "T12:00:00Z").getEpochSecond();
                yaml = yaml.replace(db.nodeUrl(node), db.nodeUrl(node) + "?sessionVariables=timestamp=" + noon);
            }
            Files.writeString(skewed, yaml);

            try (Connection connection = DriverManager.getConnection(Fixture.url(skewed));
                    PreparedStatement batch = connection.prepareStatement("UPDATE e SET v = ? WHERE k = CURDATE()")) {
                assertThat(Sql.rows(connection, "SELECT v FROM e WHERE k = CURRENT_DATE"))
                        .hasSize(1);
                assertThat(Sql.update(connection, "UPDATE e SET v = 1 WHERE k BETWEEN CURDATE() AND NOW()"))
                        .isEqualTo(1);
                for (int v = 2; v < 4; v++) {
                    batch.setInt(1, v);
                    batch.addBatch();
                }
                assertThat(batch.executeBatch()).containsExactly(1, 1);
            }
        }
    }

    @OnEngines
    void aStoppedClockGivesTheSameRows(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE e (k DATE, v INT)",
                    "INSERT INTO e VALUES ('2020-01-02', 1), ('2020-01-03', 2), ('2999-01-01', 3)");
            for (boolean autoCommit : new boolean[] {true, false}) {
                db.plain().setAutoCommit(autoCommit);
                db.sharded().setAutoCommit(autoCommit);
                db.assertSame(
                        "SELECT v, k < CURRENT_DATE AS past FROM e WHERE k < CURRENT_DATE - INTERVAL '1' DAY AND v > ?",
                        0);
                db.assertSame("UPDATE e SET v = v + 1 WHERE k > CURRENT_DATE");
                db.assertSame("INSERT INTO e SELECT k, v + 10 FROM e WHERE k > CURRENT_DATE");
            }
            db.assertSameTables("e");
        }
    }
}
