package io.shardjdbc.it.keys;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A chain of three tables, {@code parent}, {@code child} and {@code leaf}, under several layouts and actions. */
class ForeignKeysTest {
    private static final String BY_ID = "{key: id, rule: {type: mod, count: 4}}";
    private static final String BY_UP = "{key: up, rule: {type: mod, count: 4}}";
    private static final String BY_K = "{key: k, rule: {type: mod, count: 3}}";
    private static final String CASCADE = "ON DELETE CASCADE ON UPDATE CASCADE";
    private static final int RACES = 40;

    static Stream<Arguments> layouts() {
        return Engine.tested(Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL, Engine.H2)
                .flatMap(engine -> Stream.of(
                        Arguments.of(
                                engine,
                                tables(BY_K, BY_ID, "{node: db1}"),
                                CASCADE,
                                "ON DELETE SET NULL ON UPDATE SET NULL"),
                        Arguments.of(engine, tables(BY_ID, BY_UP, BY_K), "ON DELETE CASCADE", ""),
                        Arguments.of(engine, tables("{broadcast: true}", BY_K, "{node: db0}"), CASCADE, CASCADE)));
    }

    private static String tables(String parent, String child, String leaf) {
        return "tables: {parent: " + parent + ", child: " + child + ", leaf: " + leaf + "}";
    }

    private static Fixture chain(Engine engine, String config, String childAction, String leafAction)
            throws SQLException {
        Fixture db = Fixture.create(engine, 2, config);
        db.both(
                "CREATE TABLE parent (id INT PRIMARY KEY, k INT NOT NULL)",
                "CREATE TABLE child (id INT PRIMARY KEY, k INT NOT NULL, up INT NOT NULL,"
                        + " CONSTRAINT has_parent FOREIGN KEY (up) REFERENCES parent (id) " + childAction + ")",
                "CREATE TABLE leaf (id INT PRIMARY KEY, k INT NOT NULL, up INT,"
                        + " CONSTRAINT has_child FOREIGN KEY (up) REFERENCES child (id) " + leafAction + ")");
        return db;
    }

    @ParameterizedTest
    @MethodSource("layouts")
    void randomWritesLeaveWhatOneDatabaseWould(Engine engine, String config, String childAction, String leafAction)
            throws SQLException {
        try (Fixture db = chain(engine, config, childAction, leafAction)) {
            RandomWrites.compare(
                    db,
                    List.of(
                            "INSERT INTO parent VALUES (#, #)",
                            "INSERT INTO parent VALUES (#, #)",
                            "INSERT INTO child SELECT COALESCE(MAX(id), 0) + 1, #, # FROM child",
                            "INSERT INTO child SELECT COALESCE(MAX(id), 0) + 1, #, # FROM child",
                            "INSERT INTO leaf SELECT COALESCE(MAX(id), 0) + 1, #, # FROM leaf",
                            "INSERT INTO leaf SELECT COALESCE(MAX(id), 0) + 1, #, # FROM leaf",
                            "UPDATE leaf SET up = # WHERE k = #",
                            "UPDATE child SET up = # WHERE id = #",
                            "UPDATE child SET k = # WHERE up = #",
                            "UPDATE parent SET k = # WHERE id = #",
                            "UPDATE parent SET id = 6 - id WHERE id = # AND 6 - id NOT IN (SELECT id FROM parent)",
                            "UPDATE child SET id = 6 - id WHERE id = # AND 6 - id NOT IN (SELECT id FROM child)",
                            "DELETE FROM parent WHERE id = #",
                            "DELETE FROM child WHERE k = # AND up = #",
                            "DELETE FROM leaf WHERE k = #"),
                    List.of(
                            "SELECT * FROM parent",
                            "SELECT * FROM child",
                            "SELECT * FROM leaf",
                            "SELECT * FROM child WHERE id = #"));
        }
    }

    @OnEngines
    void aViolationGetsTheDatabasesOwnErrorAndTheUsersName(Engine engine) throws SQLException {
        try (Fixture db = chain(engine, "tables: {parent: " + BY_K + ", child: " + BY_ID + "}", "", CASCADE)) {
            db.both("INSERT INTO parent VALUES (1, 1), (2, 2)", "INSERT INTO child VALUES (1, 1, 1), (2, 2, 1)");
            db.both("INSERT INTO leaf VALUES (1, 1, 1), (2, 2, NULL)");

            for (String sql : List.of(
                    "INSERT INTO child VALUES (3, 3, 2), (4, 4, 9)",
                    "UPDATE child SET up = 9",
                    "DELETE FROM parent",
                    "UPDATE parent SET id = 5 WHERE id = 1")) {
                assertThat(db.assertSameError(sql).getMessage()).as(sql).containsIgnoringCase("has_parent");
            }
            db.assertSameError("INSERT INTO leaf VALUES (3, 3, 9)");
            db.assertSame("UPDATE child SET id = 7 WHERE id = 1");
            db.assertSameTables("parent", "child", "leaf");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aCascadeFollowsATreeWithinOneTable(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, "tables: {tree: " + BY_ID + "}")) {
            db.both(
                    "CREATE TABLE tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES tree (id) ON DELETE CASCADE)");

            db.assertSame("INSERT INTO tree VALUES (1, 1), (2, 1), (3, 2), (4, 3), (5, 2), (6, NULL), (7, 6)");
            db.assertSame("DELETE FROM tree WHERE id = 1");
            db.assertSameTables("tree");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aChildRacingItsParentsDeleteIsNeverOrphaned(Engine engine) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try (Fixture db = chain(engine, tables(BY_ID, BY_K, BY_K), "", "");
                Connection inserter = db.connect();
                Connection deleter = db.connect()) {
            for (int id = 0; id < RACES; id++) {
                Sql.update(db.sharded(), "INSERT INTO parent VALUES (?, 0)", id);
                List<Future<Integer>> outcomes = threads.invokeAll(List.of(
                        orViolation(inserter, "INSERT INTO child VALUES (%d, %1$d, %1$d)".formatted(id)),
                        orViolation(deleter, "DELETE FROM parent WHERE id = " + id)));

                assertThat(outcomes.get(0).get() + outcomes.get(1).get())
                        .as("winners for %d", id)
                        .isOne();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    /** The parent's lock goes with the first node's commit, while the child is only prepared on the second. */
    @Test
    void aChildThatIsHalfCommittedStillProtectsItsParent() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try (Fixture db = Fixture.builder(Engine.POSTGRESQL)
                        .nodes(2)
                        .proxied()
                        .yaml(tables(BY_ID, BY_K, BY_K))
                        .create();
                Connection deleter = db.connect()) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE parent (id INT PRIMARY KEY)",
                    "CREATE TABLE child (id INT PRIMARY KEY, k INT NOT NULL, up INT REFERENCES parent)",
                    "INSERT INTO parent VALUES (2), (4)",
                    "DELETE FROM parent WHERE id = 4");
            var secondCommit = db.proxy(1).trapRequest("COMMIT PREPARED");
            Future<Integer> insert = threads.submit(orViolation(db.sharded(), "INSERT INTO child VALUES (1, 1, 2)"));
            secondCommit.await();

            Future<Integer> delete = threads.submit(orViolation(deleter, "DELETE FROM parent WHERE id = 2"));
            threads.shutdown();
            threads.awaitTermination(500, TimeUnit.MILLISECONDS);
            secondCommit.pass();

            assertThat(insert.get()).isOne();
            assertThat(delete.get()).as("parents deleted").isZero();
        } finally {
            threads.shutdownNow();
        }
    }

    private static Callable<Integer> orViolation(Connection connection, String sql) {
        return () -> {
            try {
                return Sql.update(connection, sql);
            } catch (SQLException e) {
                assertThat(e.getSQLState()).as(e.toString()).startsWith("23");
                return 0;
            }
        };
    }
}
