package io.shardjdbc.it.values;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Staging where MySQL and MariaDB restrict temporary tables, or write them to the binary log. */
class TemporaryTablesTest {
    private static final String TABLES = """
            tables:
              t: {key: id, rule: {type: mod, count: 2}}
              u: {key: id, rule: {type: mod, count: 2}}
              b: {broadcast: true}
            """;

    /** Its BIT column needs a table on both servers. */
    private static final String GATHER = "SELECT a.note, a.flag, c.e FROM t a JOIN t c ON c.id = a.id + 1";

    private static void fill(Fixture db) throws SQLException {
        db.both(
                "CREATE TABLE t (id INT PRIMARY KEY, e ENUM('z', 'a'), flag BIT(1), doc JSON, note VARCHAR(20))",
                "CREATE TABLE u (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE b (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE home (id INT PRIMARY KEY, e ENUM('z', 'a'), flag BIT(1), doc JSON)",
                "INSERT INTO b VALUES (1, 1), (2, 2)",
                "INSERT INTO t VALUES (1, 'a', 1, 'null', 'unread'), (2, 'z', 0, '[1]', 'two'), (3, 'z', 0, NULL, 'three')");
    }

    @OnEngines({MARIADB, MYSQL})
    void aTransactionOverNodesStagesAndSeesItsOwnWrites(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES);
                Differences plans = new Differences(db)) {
            fill(db);
            db.both("CREATE FUNCTION homes() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(*) FROM home)");
            plans.compare("""
                    UPDATE t SET id = id + homes() + 4 WHERE id = 3
                    UPDATE b SET n = (SELECT SUM(x.n) FROM (SELECT n FROM b LIMIT 9) x) + (SELECT MAX(id) FROM t)""");
            // The transaction begins away from the default node.
            db.both("BEGIN", "UPDATE t SET note = 'one' WHERE id = 1", "UPDATE b SET n = n + 1");
            plans.compare(GATHER);
            plans.compare("""
                    INSERT INTO home SELECT id, e, flag, doc FROM t
                    SELECT t.id, t.flag, t.doc, homes() AS n FROM t JOIN home h ON h.e = t.e ORDER BY t.e, t.id
                    INSERT INTO u SELECT t.id, b.n FROM t JOIN b ON b.id = t.id
                    INSERT INTO u SELECT id + 10, flag FROM home
                    UPDATE t JOIN home h ON h.id = t.id SET t.id = t.id + 101, t.note = h.e""");
            db.both("COMMIT");
            db.assertSameTables("t", "u", "b", "home");
        }
    }

    @OnEngines(MYSQL)
    void whatNeedsATemporaryTableInTheSessionWorksOrIsRefused(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            fill(db);
            db.both("CREATE FUNCTION homes() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(*) FROM home)");
            db.both("BEGIN", "UPDATE t SET note = 'one' WHERE id = 1");
            db.assertRefused("UPDATE t SET id = id + homes() + 10");
            db.assertRefused("CREATE TEMPORARY TABLE mine (id INT PRIMARY KEY)");
            db.both("COMMIT", "CREATE TEMPORARY TABLE mine (id INT PRIMARY KEY)");
            db.both("BEGIN", "UPDATE t SET note = 'uno' WHERE id = 1", "INSERT INTO mine SELECT id FROM t");
            db.assertSame("UPDATE t SET id = id + 11 WHERE id IN (SELECT id FROM mine)");
            db.both("COMMIT");
            db.assertSameTables("t", "mine");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aWithQueryCanBeReadTwice(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES);
                Differences plans = new Differences(db)) {
            fill(db);
            db.both("INSERT INTO u WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 600)"
                    + " SELECT n, n FROM s UNION ALL SELECT -n, n FROM s");
            plans.compare("""
                    WITH c AS (SELECT id, e FROM t) SELECT a.e, d.e FROM c a JOIN c d ON a.id = d.id + 1 ORDER BY a.id
                    WITH c AS (SELECT * FROM t), x AS (SELECT * FROM c) SELECT * FROM x a JOIN x d ON a.id = d.id + 1
                    WITH c AS (SELECT id, n FROM u) SELECT COUNT(*), SUM(d.n) FROM c a JOIN c d ON a.id = d.n + 1
                    INSERT INTO u WITH c AS (SELECT * FROM t) SELECT a.id + 900, d.flag FROM c a JOIN c d ON a.id = d.id + 1""");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void stagingHasKeysAndStaysOutOfTheBinaryLog(Engine engine) throws SQLException {
        String requireKeys = engine.isMySql() ? "--sql-require-primary-key=ON" : "--innodb-force-primary-key=ON";
        try (PrivateServer primary = PrivateServer.start(engine, "--log-bin=binlog", requireKeys);
                PrivateServer replica = primary.startReplica();
                Connection admin = primary.server().connect()) {
            for (String format : List.of("MIXED", "STATEMENT")) {
                primary.server().administer("SET GLOBAL binlog_format = " + format);
                try (Fixture db = Fixture.builder(engine)
                        // MariaDB's driver cannot otherwise send any batch of inserts under STATEMENT.
                        .urlOptions(engine.isMySql() ? "" : "?useBulkStmtsForInserts=false")
                        .on(primary, primary)
                        .yaml(TABLES)
                        .create()) {
                    fill(db);
                    Sql.execute(admin, "FLUSH BINARY LOGS");
                    db.assertSame(GATHER);
                    db.both("BEGIN", "INSERT INTO u VALUES (7, 7)");
                    db.assertSame(GATHER);
                    db.assertSame("INSERT INTO u SELECT id, flag + LENGTH(note) FROM t");
                    db.assertSame("UPDATE t SET id = id + 10 * (id - 1) * RAND(1) * 0");
                    db.both("COMMIT");
                    List<String> events = events(admin);
                    assertThat(events).anyMatch(event -> event.contains("u_1"));
                    assertThat(events.stream()
                                    .filter(event -> event.contains(format.equals("MIXED") ? "shard_stage" : "unread")))
                            .as(format)
                            .isEmpty();

                    db.assertSame("INSERT INTO home SELECT id, e, flag, doc FROM t");
                    db.assertSame("UPDATE t SET id = id + 11");
                    replica.catchUpWith(primary);
                    try (Connection copy = replica.server().connect()) {
                        for (String table : List.of("home", "t_0", "u_0")) {
                            String all = "SELECT * FROM " + db.database(0).name() + "." + table + " ORDER BY id";
                            assertThat(Sql.rows(copy, all)).isNotEmpty().isEqualTo(Sql.rows(admin, all));
                        }
                    }
                }
            }
        }
    }

    /** The events of the newest binary log. */
    private static List<String> events(Connection admin) throws SQLException {
        List<String> logs = Sql.column(admin, "SHOW BINARY LOGS");
        return Sql.rows(admin, "SHOW BINLOG EVENTS IN '" + logs.get(logs.size() - 1) + "'");
    }
}
