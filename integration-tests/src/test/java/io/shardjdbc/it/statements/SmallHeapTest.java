package io.shardjdbc.it.statements;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

class SmallHeapTest {
    @OnEngines(Engine.POSTGRESQL)
    void hugeStatementsWorkOrAreRefused(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 8}}}")) {
            Sql.execute(db.sharded(), "CREATE TABLE t (id INT PRIMARY KEY, s TEXT, at TIMESTAMP DEFAULT now())");
            try (ChildJvm child = ChildJvm.start(List.of("-Xmx40m"), Client.class, db.url())) {
                assertThat(child.awaitSuccess().lines().filter(line -> line.startsWith("= ")))
                        .containsExactly(
                                "= 40000",
                                "= 20000",
                                "= 5000",
                                "= 1",
                                "= 40",
                                "= 54000",
                                "= 54000",
                                "= 54000",
                                "= [40000|1|" + (40 + 3) * 1_000_000 + "]");
            }
        }
    }

    static final class Client {
        private Client() {}

        public static void main(String[] arguments) throws Exception {
            try (Connection db = DriverManager.getConnection(arguments[0])) {
                print(() ->
                        Sql.update(db, "INSERT INTO t (id, s) VALUES " + list(40_000, ", ", i -> "(" + i + ", '')")));
                print(() -> Sql.number(
                        db, "SELECT COUNT(*) FROM t WHERE id IN (" + list(120_000, ", ", i -> "" + 2 * i) + ")"));
                print(() -> Sql.number(db, "SELECT COUNT(*) FROM t WHERE " + list(5000, " OR ", i -> "id = " + 8 * i)));
                Sql.update(
                        db,
                        "UPDATE t SET s = REPEAT('x', CASE id WHEN 41 THEN 3000000 ELSE 1000000 END) WHERE id <= 41");
                print(() -> Sql.update(db, "UPDATE t SET id = 50000 WHERE id = 41"));
                print(() -> Sql.update(db, "UPDATE t SET id = id + 60001 WHERE id <= 40"));
                print(() -> Sql.update(db, "INSERT INTO t (id) VALUES (0)" + ",(0)".repeat(600_000)));
                print(() -> Sql.update(db, "DELETE FROM t WHERE id > 0" + " AND id > 0".repeat(80_000)));
                print(() -> fillBatch(db));
                print(() -> Sql.rows(db, "SELECT COUNT(*), COUNT(DISTINCT at), SUM(LENGTH(s)) FROM t"));
            }
        }

        private static int fillBatch(Connection db) throws SQLException {
            try (PreparedStatement insert = db.prepareStatement("INSERT INTO t (id, s) VALUES (0, ?)")) {
                for (int i = 0; i < 1000; i++) {
                    insert.setString(1, "x".repeat(100_000));
                    insert.addBatch();
                }
                return insert.executeBatch().length;
            }
        }

        private static String list(int count, String separator, IntFunction<String> part) {
            return IntStream.rangeClosed(1, count).mapToObj(part).collect(joining(separator));
        }

        private static void print(Callable<Object> work) throws Exception {
            try {
                System.out.println("= " + work.call());
            } catch (SQLException e) {
                System.out.println("= " + e.getSQLState());
            }
        }
    }
}
