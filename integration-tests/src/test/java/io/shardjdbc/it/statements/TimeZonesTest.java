package io.shardjdbc.it.statements;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.TimeZone;

class TimeZonesTest {
    private static final LocalDateTime LATE = LocalDateTime.of(2025, 1, 31, 23, 30);

    @OnEngines
    void theShardFollowsTheStoredTimeWhenTheServerIsInAnotherZone(Engine engine) throws SQLException {
        String tables = "tables: {ev: {key: ts, rule: {type: month, begin: 2024-12-01}}}";
        try (Fixture db = Fixture.create(engine, 2, tables)) {
            boolean mysql = engine.isMySqlFamily();
            db.both(
                    "CREATE TABLE ev (id INT, ts %s NOT NULL)".formatted(mysql ? "DATETIME" : "TIMESTAMP"),
                    mysql ? "SET time_zone = '+09:00'" : "SET TIME ZONE 'Asia/Tokyo'");
            for (Connection connection : List.of(db.plain(), db.sharded())) {
                insertEachWay(connection);
            }
            db.assertSame("SELECT id, ts FROM ev ORDER BY ts, id");
            db.assertSame("SELECT id FROM ev WHERE ts = ?", LATE);
            db.assertSame("SELECT id FROM ev WHERE ts = ?", Timestamp.valueOf(LATE));
            db.assertSame("SELECT id FROM ev WHERE ts BETWEEN '2025-01-05' AND '2025-01-31 23:59:00'");
            db.assertSame("SELECT id FROM ev WHERE ts BETWEEN '2025-02-01 00:01:00' AND '2025-02-20'");
        }
    }

    private static void insertEachWay(Connection connection) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO ev VALUES (?, ?)");
                PreparedStatement text =
                        connection.prepareStatement("INSERT INTO ev VALUES (0, '2025-01-31 23:30:00')")) {
            text.executeUpdate();
            insert.setInt(1, 1);
            insert.setObject(2, LATE);
            insert.executeUpdate();
            int id = 2;
            for (String zone : List.of("Pacific/Kiritimati", "Pacific/Honolulu")) {
                insert.setInt(1, id++);
                insert.setTimestamp(2, Timestamp.valueOf(LATE), new GregorianCalendar(TimeZone.getTimeZone(zone)));
                insert.executeUpdate();
            }
        }
    }
}
