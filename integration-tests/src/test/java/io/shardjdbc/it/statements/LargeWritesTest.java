package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.it.cli.Cli;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;

/** Writes of more rows than a page, and than a join may copy. */
class LargeWritesTest {
    private static final int ROWS = 1100;

    private static Fixture create(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 2, """
                limits: {staged-rows: 10}
                tables:
                  orders: {key: user_id, rule: {type: mod, count: 2}}
                  line: {key: id, rule: {type: mod, count: 2}}
                """);
        db.both(
                "CREATE TABLE orders (id INT PRIMARY KEY, user_id INT NOT NULL, note TEXT, CHECK (user_id < 1500))",
                "INSERT INTO orders SELECT seq, seq, CONCAT('note ', seq) FROM " + Sql.numbers(engine, ROWS));
        return db;
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void rowsAreCopiedMovedAndDeletedAllOrNone(Engine engine) throws SQLException {
        try (Fixture db = create(engine)) {
            db.both("CREATE TABLE line (id INT PRIMARY KEY, order_id INT,"
                    + " FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE)");
            db.assertSame("INSERT INTO line SELECT id + 1, id FROM orders");
            db.assertSame("UPDATE orders SET user_id = user_id + 1");
            Cli verify = Cli.run("verify", "--config", db.config().toString());
            assertThat(verify.code()).as("%s%s", verify.out(), verify.err()).isZero();
            db.assertSameError("UPDATE orders SET user_id = user_id + " + (1499 - ROWS));
            db.assertSameTables("orders", "line");
            db.assertSame("DELETE FROM orders WHERE id > 5");
            db.assertSameTables("orders", "line");
            db.assertSame("INSERT INTO orders VALUES (6, 1, NULL), (" + ROWS + ", 2, NULL)");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void keysThatTakeEachOthersPlaceChangeInOrder(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {broadcast: true}}")) {
            db.both(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, note TEXT)",
                    "CREATE TABLE child (t_id INT, FOREIGN KEY (t_id) REFERENCES t (id) ON UPDATE CASCADE)",
                    "INSERT INTO t SELECT seq, seq, REPEAT('x', 5000) FROM " + Sql.numbers(engine, 300),
                    "INSERT INTO child VALUES (1), (150), (300)");
            db.assertSame("UPDATE t SET id = id + 1 ORDER BY id DESC LIMIT 300");
            db.assertSameTables("t", "child");
        }
    }

    @OnEngines(MARIADB)
    void aBatchOfSeveralSlicesSucceedsAndFailsAsOne(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {t: {key: id, rule: {type: mod, count: 2}}}")) {
            db.both("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (-1)");
            for (int last : new int[] {-1, -2}) {
                assertThat(insertEndingIn(db.sharded(), last)).isEqualTo(insertEndingIn(db.plain(), last));
                db.assertSame("SELECT COUNT(*), SUM(id) FROM t");
            }
        }
    }

    /** How many entries went in, or the error's state. */
    private static String insertEndingIn(Connection connection, int last) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?)")) {
            for (int id = 33_000; id >= 0; id--) {
                insert.setInt(1, id == 0 ? last : id);
                insert.addBatch();
            }
            return Arrays.stream(insert.executeBatch())
                            .filter(count -> count != 0)
                            .count() + " rows";
        } catch (BatchUpdateException e) {
            return e.getSQLState();
        }
    }
}
