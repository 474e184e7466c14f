package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.FixtureBuilder;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Strict;
import io.shardjdbc.testkit.Trap;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/** A row that changes its shard is found, followed and changed once, and a key that is known to exist can be read. */
class MovingRowsTest {
    private static final List<String> LOCKING_THE_FIRST_ITEM = List.of(
            "SELECT id FROM item WHERE tag = 7 FOR UPDATE",
            "UPDATE item SET n = n + 1 WHERE tag = 7",
            "UPDATE item SET place = place + 1 WHERE tag = 7",
            "DELETE FROM item WHERE tag = 7",
            "SELECT id FROM item WHERE tag = 7 ORDER BY n LIMIT 1 FOR UPDATE",
            "SELECT id FROM item WHERE id = 1 FOR UPDATE",
            "UPDATE item SET n = n + 1 WHERE id = 1",
            "DELETE FROM item WHERE id = 1");

    private static Fixture items(Engine engine) throws SQLException {
        FixtureBuilder builder = Fixture.builder(engine)
                .nodes(2)
                .yaml(
                        "tables: {item: {key: place, rule: {type: mod, count: 4}}, note: {key: id, rule: {type: mod, count: 2}}}");
        Fixture db = (engine == H2
                        ? builder.urlOptions(";LOCK_TIMEOUT=30000")
                        : builder.proxied().urlOptions(engine == POSTGRESQL ? "?prepareThreshold=0" : ""))
                .create();
        db.both(
                "CREATE TABLE item (id INT PRIMARY KEY, place INT NOT NULL, tag INT, n INT)",
                "INSERT INTO item VALUES (1, 3, 7, 0), (2, 3, 8, 0)");
        return db;
    }

    private static Connection begin(Fixture db, int isolation) throws SQLException {
        Connection connection = db.connect();
        connection.setTransactionIsolation(isolation);
        connection.setAutoCommit(false);
        return connection;
    }

    private static void move(Connection connection, int place) throws SQLException {
        assertThat(Sql.update(connection, "UPDATE item SET place = ? WHERE id = 1", place))
                .isOne();
    }

    /** How many rows the statement met, or the SQLState with which it failed. */
    private static String rowsOrState(Connection connection, String sql) {
        try {
            return "" + (sql.startsWith("SELECT") ? Sql.rows(connection, sql).size() : Sql.update(connection, sql));
        } catch (SQLException e) {
            return e.getSQLState();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aRowThatMovesAfterItsEntryWasReadIsFound(Engine engine) throws Exception {
        try (Fixture db = items(engine);
                Connection reader = db.connect()) {
            db.assertSame("SELECT tag FROM item WHERE id = 1");
            for (String query : List.of(
                    "SELECT tag FROM item WHERE id = 1",
                    "SELECT tag FROM item WHERE id = 1 FOR UPDATE",
                    "SELECT MAX(tag) FROM item WHERE id = 1",
                    "SELECT tag FROM item WHERE id IN (1, 2) ORDER BY tag LIMIT 1",
                    "SELECT (SELECT tag FROM item WHERE id = 1)")) {
                Trap entry = db.proxy(0).trapReply("shard_index_");
                Future<List<String>> read = Concurrently.start(() -> Sql.rows(reader, query));
                entry.await();
                move(db.sharded(), 0);
                entry.pass();
                assertThat(Concurrently.get(read)).as(query).containsExactly("7");
                move(db.sharded(), 3);
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void whoeverWaitsForARowFollowsItToAShardThatWasPassed(Engine engine) throws Exception {
        try (Fixture db = items(engine);
                Connection mover = begin(db, Connection.TRANSACTION_READ_COMMITTED);
                Connection follower = begin(db, Connection.TRANSACTION_READ_COMMITTED)) {
            db.both("CREATE TABLE note (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES item (id))");
            long updates = 0;
            // To another node, and to another shard of the same.
            for (int place : new int[] {0, 1}) {
                for (String sql : List.of(
                        "UPDATE item SET n = n + 1 WHERE tag = 7",
                        "UPDATE item SET n = n + 1 WHERE id = 1",
                        "UPDATE item SET n = n + 1, place = place + 4 WHERE tag = 7",
                        "SELECT id FROM item WHERE tag = 7 FOR UPDATE",
                        "SELECT id FROM item WHERE id = 1 FOR UPDATE",
                        "SELECT id FROM item ORDER BY tag LIMIT 1 FOR UPDATE")) {
                    boolean reads = sql.startsWith("SELECT");
                    Sql.rows(mover, "SELECT 1 FROM item WHERE place = 3 AND id = 1 FOR UPDATE");
                    Future<Long> one =
                            Blocked.start(db, () -> reads ? Sql.number(follower, sql) : Sql.update(follower, sql));
                    move(mover, place);
                    mover.commit();
                    assertThat(Concurrently.get(one)).as(sql).isOne();
                    move(follower, 3);
                    follower.commit();
                    updates += reads ? 0 : 1;
                }
            }
            assertThat(Sql.rows(db.sharded(), "SELECT n FROM item ORDER BY id")).containsExactly("" + updates, "0");

            move(mover, 0);
            Future<Integer> child = Blocked.start(db, () -> Sql.update(follower, "INSERT INTO note VALUES (1, 1)"));
            mover.commit();
            assertThat(Concurrently.get(child)).isOne();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aRowThatHasLeftAndNotYetArrivedIsWaitedFor(Engine engine) throws Exception {
        try (Fixture db = items(engine);
                Connection mover = db.connect()) {
            for (int isolation :
                    new int[] {Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ}) {
                for (String sql : LOCKING_THE_FIRST_ITEM) {
                    // The shard that the entry names is tried first, which fixes its snapshot before the row has come.
                    boolean mayLose = engine == POSTGRESQL
                            && isolation == Connection.TRANSACTION_REPEATABLE_READ
                            && sql.contains("id = 1");
                    try (Connection follower = begin(db, isolation)) {
                        move(mover, 0);
                        Trap arrival = CommitStep.BEFORE_FOLLOWER_COMMITS.trap(db);
                        Future<Integer> moved =
                                Concurrently.start(() -> Sql.update(mover, "UPDATE item SET place = 3 WHERE id = 1"));
                        arrival.await();
                        long requests = db.proxy(1).requests();
                        Future<String> met = Concurrently.start(() -> rowsOrState(follower, sql));
                        Blocked.await(db, () -> met.isDone() || db.proxy(1).requests() > requests + 30);
                        arrival.pass();
                        assertThat(Concurrently.get(moved)).isOne();
                        assertThat(Concurrently.get(met))
                                .as("%s at level %d", sql, isolation)
                                .isIn(mayLose ? List.of("1", "40001") : List.of("1"));
                        follower.rollback();
                    }
                }
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aRowIsFollowedToAShardThatWasCreatedAfterTheStatementBegan(Engine engine) throws Exception {
        try (Fixture db = Fixture.builder(engine)
                        .nodes(2)
                        .yaml("tables: {visit: {key: paid, rule: {type: month, begin: 2020-01-01}}}")
                        .proxied()
                        .urlOptions(engine == POSTGRESQL ? "?prepareThreshold=0" : "")
                        .create();
                Connection follower = db.connect()) {
            db.both(
                    "CREATE TABLE visit (paid DATE PRIMARY KEY, tag INT, n INT)",
                    "INSERT INTO visit VALUES ('2020-01-05', 7, 0)");
            LocalDate paid = LocalDate.of(2020, 1, 5);
            for (int isolation :
                    List.of(Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ)) {
                follower.setTransactionIsolation(isolation);
                for (String sql : List.of(
                        "SELECT n FROM visit WHERE paid > '%s'",
                        "SELECT n FROM visit WHERE paid > '%s' FOR UPDATE",
                        "UPDATE visit SET n = n + 1 WHERE paid > '%s'")) {
                    // The row's shard is the only one in the range, and the next but one is on the same node.
                    String ranged = sql.formatted(paid.minusDays(1));
                    Trap query = db.proxy(0).trapRequest("paid > ");
                    paid = paid.plusMonths(2);
                    Future<String> met = Concurrently.start(() -> rowsOrState(follower, ranged));
                    query.await();
                    Sql.execute(db.sharded(), "UPDATE visit SET paid = '" + paid + "'");
                    query.pass();
                    boolean mayLose = engine == POSTGRESQL
                            && isolation == Connection.TRANSACTION_REPEATABLE_READ
                            && sql.contains("UPDATE");
                    assertThat(Concurrently.get(met))
                            .as("%s at level %d", sql, isolation)
                            .isIn(mayLose ? List.of("1", "40001") : List.of("1"));
                }
            }
        }
    }

    @OnEngines({POSTGRESQL, H2})
    void locksOnOneShardEachDoNotMissARowOnBothSidesOfItsMove(Engine engine) throws SQLException {
        try (Fixture db = items(engine);
                Connection follower = begin(db, Connection.TRANSACTION_REPEATABLE_READ)) {
            db.both(
                    "CREATE TABLE note (id INT PRIMARY KEY, n INT)",
                    "INSERT INTO note VALUES (0, 0), (1, 0), (2, 0), (3, 0)");
            for (String sql : List.of(
                    "UPDATE item SET n = 1 WHERE tag = 7 AND place = %d",
                    "SELECT n FROM item WHERE tag = 7 AND place = %d FOR UPDATE")) {
                assertThat(rowsOrState(follower, sql.formatted(0))).isEqualTo("0");
                move(db.sharded(), 0);
                assertThat(rowsOrState(follower, sql.formatted(3))).as(sql).isEqualTo("40001");
                follower.rollback();
                move(db.sharded(), 3);
            }

            try (PreparedStatement batch =
                    follower.prepareStatement("UPDATE item SET n = 1 WHERE tag = 7 AND place = ?")) {
                batch.setInt(1, 0);
                batch.addBatch();
                assertThat(batch.executeBatch()).containsExactly(0);
                move(db.sharded(), 0);
                batch.setInt(1, 3);
                batch.addBatch();
                assertThatThrownBy(batch::executeBatch).hasFieldOrPropertyWithValue("SQLState", "40001");
                follower.rollback();
            }

            // Rows that are found by their keys are as they are now, whatever was committed between.
            String lock = "UPDATE note SET n = 1 WHERE id = ";
            assertThat(rowsOrState(follower, lock + 0)).isEqualTo("1");
            Sql.execute(db.sharded(), "UPDATE note SET n = 2 WHERE id IN (2, 3)");
            assertThat(rowsOrState(follower, lock + 1)).isEqualTo("1");
            assertThat(rowsOrState(follower, lock + 5)).isEqualTo("40001");
        }
    }

    @OnEngines({POSTGRESQL, H2})
    void aRowThatMovesBehindASnapshotFailsWhoeverWouldLockIt(Engine engine) throws SQLException {
        try (Fixture db = items(engine);
                Connection follower = begin(db, Connection.TRANSACTION_REPEATABLE_READ)) {
            for (String sql : LOCKING_THE_FIRST_ITEM) {
                Sql.execute(follower, "UPDATE item SET n = 1 WHERE place = 2");
                move(db.sharded(), 0);
                assertThat(rowsOrState(follower, sql)).as(sql).isEqualTo("40001");
                follower.rollback();
                move(db.sharded(), 3);
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aRowThatOnlyGetsAnotherKeyIsNotPassedOver(Engine engine) throws Exception {
        try (Fixture db = items(engine);
                Connection shifter = begin(db, Connection.TRANSACTION_READ_COMMITTED)) {
            db.both("CREATE UNIQUE INDEX tags ON item (tag)");
            Sql.execute(shifter, "UPDATE item SET tag = tag - 1");
            Future<Integer> both =
                    Blocked.start(db, () -> Sql.update(db.sharded(), "UPDATE item SET n = 1 WHERE place = 3"));
            shifter.commit();
            assertThat(Concurrently.get(both)).isEqualTo(2);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aRowThatIsBackInItsShardByTheCommitIsNotPassedOver(Engine engine) throws Exception {
        try (Fixture db = items(engine);
                Connection mover = begin(db, Connection.TRANSACTION_READ_COMMITTED)) {
            Callable<Integer> byShardKey = () -> Sql.update(db.sharded(), "UPDATE item SET n = n + 1 WHERE place = 3");
            List<String> returns = new ArrayList<>(
                    List.of(
                            "UPDATE item SET place = 0 WHERE id = 1; UPDATE item SET place = 1 WHERE id = 1; UPDATE item SET place = 3 WHERE id = 1"));
            if (engine == POSTGRESQL) {
                db.both("CREATE UNIQUE INDEX tags ON item (tag) WHERE n >= 0");
                returns.addAll(List.of("UPDATE item SET tag = tag + 10", "UPDATE item SET tag = tag - 1"));
            }
            for (String statements : returns) {
                Sql.execute(mover, statements.split("; "));
                Future<Integer> both = Blocked.start(db, byShardKey);
                mover.commit();
                assertThat(Concurrently.get(both)).as(statements).isEqualTo(2);
            }

            // It is waiting already when the row comes back.
            move(mover, 0);
            Future<String> early =
                    Blocked.start(db, () -> rowsOrState(db.sharded(), "UPDATE item SET n = 0 WHERE place = 3"));
            String back = rowsOrState(mover, "UPDATE item SET place = 3 WHERE id = 1");
            mover.commit();
            assertThat(List.of(back, Concurrently.get(early)))
                    .isIn(
                            List.of("1", "2"),
                            List.of("40P01", "2"),
                            List.of("40001", "2"),
                            List.of("1", "40P01"),
                            List.of("1", "40001"));

            // Two rows that trade places keep nobody else out.
            move(db.sharded(), 0);
            move(mover, 3);
            Sql.execute(mover, "UPDATE item SET place = 0 WHERE id = 2");
            assertThat(Sql.update(db.sharded(), "INSERT INTO item VALUES (3, 0, 0, 0)"))
                    .isOne();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void whoeverWaitsForARowLeavesItsEntryToItsHolder(Engine engine) throws Exception {
        String upsert = switch (engine) {
            case POSTGRESQL -> "INSERT INTO item VALUES (1, 3, 7, 0) ON CONFLICT (id) DO UPDATE SET n = 1";
            case H2 -> "MERGE INTO item KEY (id) VALUES (1, 3, 7, 1)";
            default -> "INSERT INTO item VALUES (1, 3, 7, 0) ON DUPLICATE KEY UPDATE n = 1";
        };
        try (Fixture db = items(engine);
                Connection holder = begin(db, Connection.TRANSACTION_READ_COMMITTED)) {
            for (String sql :
                    List.of("UPDATE item SET place = 3 WHERE id = 1", upsert, "DELETE FROM item WHERE id IN (1, 9)")) {
                Sql.rows(holder, "SELECT 1 FROM item WHERE id = 1 FOR UPDATE");
                Future<Integer> waiting = Blocked.start(db, () -> Sql.update(db.sharded(), sql));
                Sql.execute(holder, "UPDATE item SET place = place + 1 WHERE id = 1");
                holder.commit();
                assertThat(Concurrently.get(waiting)).as(sql).isPositive();
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aSnapshotKeepsARowWhoseEntryHasGoneOrChanged(Engine engine) throws SQLException {
        try (Fixture db = items(engine);
                Connection reader = begin(db, Connection.TRANSACTION_REPEATABLE_READ)) {
            assertThat(Sql.rows(reader, "SELECT id FROM item WHERE place = 3")).hasSize(2);
            move(db.sharded(), 1);
            Sql.execute(db.sharded(), "DELETE FROM item WHERE id = 2");

            assertThat(Sql.rows(reader, "SELECT place FROM item WHERE id = 1")).containsExactly("3");
            assertThat(Sql.rows(reader, "SELECT place FROM item WHERE id = 2")).containsExactly("3");
            assertThat(Sql.number(reader, "SELECT COUNT(*) FROM item WHERE id IN (1, 2)"))
                    .isEqualTo(2);
            String update = "UPDATE item SET n = 1 WHERE id = 1";
            if (Strict.isolatesSnapshots(engine)) {
                assertThatThrownBy(() -> Sql.update(reader, update)).hasMessageContaining("Record has changed");
            } else if (engine.isMySqlFamily()) {
                assertThat(Sql.update(reader, update)).isOne();
            } else {
                assertThatThrownBy(() -> Sql.update(reader, update))
                        .isInstanceOfSatisfying(
                                SQLException.class,
                                e -> assertThat(e.getSQLState()).isEqualTo("40001"));
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void whoeverIsToldThatAKeyExistsCanReadItsRow(Engine engine) throws Exception {
        String insert = "INSERT INTO item VALUES (%d, 1, 0, 0)";
        List<String> rivals = engine == POSTGRESQL
                ? List.of(insert, insert + " ON CONFLICT DO NOTHING", insert + " ON CONFLICT (id) DO UPDATE SET n = 0")
                : List.of(insert, insert.replace("INTO", "IGNORE"), insert + " ON DUPLICATE KEY UPDATE n = 0");
        try (Fixture db = items(engine);
                Connection rival = db.connect();
                Connection writer = db.connect()) {
            // Their entries are on db0, and in a transaction those commit with the rows, which are on db1.
            List<Integer> ids = List.of(13, 15, 17);
            writer.setAutoCommit(false);
            for (String sql : rivals) {
                int id = ids.get(rivals.indexOf(sql));
                Trap row = CommitStep.BEFORE_FOLLOWER_COMMITS.trap(db);
                Future<Integer> written = Concurrently.start(() -> {
                    int count = Sql.update(writer, insert.formatted(id));
                    writer.commit();
                    return count;
                });
                row.await();
                long requests = db.proxy(1).requests();
                Future<List<String>> read = Concurrently.start(() -> {
                    Answer.of(rival, sql.formatted(id));
                    return Sql.rows(rival, "SELECT tag FROM item WHERE place = 1 AND id = " + id);
                });
                // Until the rival has answered, or has come to wait for the row's node in one way or the other.
                Blocked.await(db, () -> read.isDone() || db.proxy(1).requests() > requests + 30);
                row.pass();
                assertThat(Concurrently.get(read)).as(sql).containsExactly("0");
                assertThat(Concurrently.get(written)).isOne();
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aWriteByAnotherKeyTakesNoSnapshot(Engine engine) throws SQLException {
        try (Fixture db = items(engine);
                Connection writer = begin(db, Connection.TRANSACTION_REPEATABLE_READ)) {
            Sql.execute(writer, "UPDATE item SET n = 1 WHERE id = 1", "INSERT IGNORE INTO item VALUES (5, 0, 0, 0)");
            Sql.execute(db.sharded(), "INSERT INTO item VALUES (6, 4, 0, 0)");
            assertThat(Sql.rows(writer, "SELECT id FROM item WHERE place = 4")).containsExactly("6");
        }
    }
}
