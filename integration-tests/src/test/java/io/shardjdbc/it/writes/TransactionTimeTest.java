package io.shardjdbc.it.writes;

import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

class TransactionTimeTest {
    private static final String TABLES = "tables: {t: {key: id, rule: {type: mod, count: 4}}, b: {broadcast: true}}";

    @OnEngines(POSTGRESQL)
    void aTransactionHasOneTimeOnEveryNode(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            String columns = " (id INT PRIMARY KEY, seen TIMESTAMPTZ DEFAULT now(), code INT)";
            db.both("CREATE TABLE t" + columns, "CREATE TABLE b" + columns, "CREATE TABLE whole" + columns);
            for (int first : new int[] {1, 2}) {
                db.both("BEGIN", "INSERT INTO t VALUES (" + first + ", now())");
                db.assertSame("INSERT INTO t VALUES (?, CURRENT_TIMESTAMP)", 3 - first);
                db.both(
                        "INSERT INTO t (id) VALUES (3)",
                        "INSERT INTO t VALUES (4)",
                        "INSERT INTO t VALUES (5, DEFAULT)",
                        "INSERT INTO t VALUES (6, DEFAULT)",
                        "INSERT INTO t (id) VALUES (7), (8)",
                        "INSERT INTO t (id) SELECT 9",
                        "INSERT INTO t VALUES (10, NULL), (11, NULL)",
                        "UPDATE t SET seen = DEFAULT WHERE seen IS NULL",
                        "UPDATE t SET id = id + 11, seen = transaction_timestamp() WHERE id = 9",
                        "INSERT INTO t VALUES (40, 'now')",
                        "INSERT INTO t VALUES (41, 'NOW')",
                        "INSERT INTO t (seen, id) VALUES ('now'::timestamptz, 42), (timestamp with time zone 'now', 43)",
                        "UPDATE t SET seen = 'now' WHERE id IN (3, 4)",
                        "INSERT INTO b VALUES (2, 'now')",
                        "UPDATE b SET seen = 'now'",
                        "INSERT INTO whole VALUES (3, 'now')",
                        "INSERT INTO b (id) VALUES (1)",
                        "INSERT INTO whole (id) VALUES (1)",
                        "INSERT INTO whole VALUES (2, now())",
                        "INSERT INTO whole (id) SELECT id + 10 FROM t");
                for (Connection connection : List.of(db.sharded(), db.plain())) {
                    try (PreparedStatement batch = connection.prepareStatement("INSERT INTO t (id) VALUES (?)")) {
                        for (int id = 30; id < 34; id++) {
                            batch.setInt(1, id);
                            batch.addBatch();
                        }
                        batch.executeBatch();
                    }
                }
                for (String table : List.of("t", "b", "whole")) {
                    db.assertSame(
                            "SELECT id, seen = now(), seen::timestamp(2) = LOCALTIMESTAMP(2), current_date - seen::date FROM "
                                    + table);
                }
                db.assertSame("SELECT now() - seen, COUNT(*) FROM t WHERE id = 1 GROUP BY now() - seen");
                db.assertSame("SELECT now() - seen, COUNT(*) FROM t WHERE id = 2 GROUP BY now() - seen");
                db.assertSame("SELECT id, 'now', 'now'::text, date 'now', CAST('now' AS date), seen::time = time 'now',"
                        + " seen::timestamp(2) = timestamp(2) without time zone 'now' FROM t");
                String time = Sql.column(db.sharded(), "SELECT now()").get(0);
                assertThat(Sql.column(db.sharded(), "SELECT DISTINCT seen FROM t"))
                        .containsExactly(time);
                db.both("ROLLBACK");
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void theNodeOnWhichItBeganGetsTheTextAsWritten(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY, seen TIMESTAMPTZ, text TEXT DEFAULT current_query())");
            Sql.execute(
                    db.sharded(),
                    "BEGIN",
                    "INSERT INTO t VALUES (1, now())",
                    "INSERT INTO t VALUES (3, now())",
                    "COMMIT");
            assertThat(Sql.column(db.sharded(), "SELECT text FROM t"))
                    .hasSize(2)
                    .allMatch(text -> text.contains("now()"));
        }
    }
}
