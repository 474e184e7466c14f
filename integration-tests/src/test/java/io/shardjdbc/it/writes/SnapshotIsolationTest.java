package io.shardjdbc.it.writes;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;

/** Under MariaDB's innodb_snapshot_isolation, the driver's own reads must not make a write fail that has waited. */
class SnapshotIsolationTest {
    @OnEngines(MARIADB)
    void aWriteThatWaitsForAnotherGoesOn(Engine engine) throws Exception {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}")) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, mail VARCHAR(9) UNIQUE, n INT)",
                    "INSERT INTO t VALUES (2, 'a', 0)",
                    "SET innodb_snapshot_isolation = ON");
            for (String sql : List.of(
                    "INSERT INTO t VALUES (3, 'a', 0) ON DUPLICATE KEY UPDATE n = n + 10",
                    "UPDATE t SET n = n + 100 WHERE mail = 'a'",
                    "UPDATE t SET n = n + 1000 ORDER BY id LIMIT 1")) {
                for (boolean autoCommit : new boolean[] {true, false}) {
                    db.both("SET autocommit = " + autoCommit);
                    try (Connection other = db.plainDatabase().connect()) {
                        waitBehind(other, db.plain(), sql, db.plainDatabase());
                    }
                    try (Connection other = db.connect()) {
                        waitBehind(other, db.sharded(), sql, db.database(0));
                    }
                    db.both("SET autocommit = 1");
                    db.assertSameTables("t");
                }
            }
        }
    }

    private static void waitBehind(Connection other, Connection writer, String sql, Database where) throws Exception {
        Sql.execute(other, "BEGIN", "UPDATE t SET n = n + 1 WHERE id = 2");
        FutureTask<Integer> write = new FutureTask<>(() -> Sql.update(writer, sql));
        new Thread(write).start();
        try (Connection watcher = where.connectAsAdministrator()) {
            Await.until("the write waits", () -> write.isDone() || isWaiting(watcher));
        }
        Sql.execute(other, "COMMIT");
        assertThat(write.get()).isPositive();
    }

    // The list of transactions is refreshed only when nobody has read it for a while, so this reads the engine's
    // status.
    private static boolean isWaiting(Connection watcher) throws SQLException {
        String status = Sql.rows(watcher, "SHOW ENGINE INNODB STATUS").get(0);
        return Pattern.compile("TRX HAS BEEN WAITING.*\\n.*`" + watcher.getCatalog() + "`")
                .matcher(status.substring(status.indexOf("LIST OF TRANSACTIONS")))
                .find();
    }
}
