package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Strict;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** The driver locks the rows that one database would, and no others. */
class RowLocksTest {
    private static final String FREE = "SELECT id FROM job WHERE state = 'new' ";

    private static Fixture jobs(Engine engine) throws SQLException {
        Fixture db = Fixture.builder(engine)
                .nodes(2)
                .urlOptions(engine == H2 ? ";LOCK_TIMEOUT=30000" : "")
                .yaml("tables: {job: {key: queue, rule: {type: mod, count: 4}}}")
                .create();
        db.both(
                "CREATE TABLE job (name VARCHAR(9), id INT, queue INT NOT NULL, state VARCHAR(9), PRIMARY KEY (name, id))",
                "INSERT INTO job SELECT CASE WHEN seq < 5 THEN 'b' ELSE 'a' END, seq, seq, 'new' FROM "
                        + Sql.numbers(engine, 60));
        return db;
    }

    private static Connection begin(Fixture db) throws SQLException {
        Connection connection = db.connect();
        connection.setAutoCommit(false);
        return connection;
    }

    private static List<String> locked(Fixture db) throws SQLException {
        List<String> ids = new ArrayList<>(Sql.column(db.sharded(), "SELECT id FROM job ORDER BY id"));
        ids.removeAll(Sql.column(db.sharded(), "SELECT id FROM job FOR UPDATE SKIP LOCKED"));
        return ids;
    }

    @OnEngines
    void workersThatSkipLockedRowsGetTheirsInOrderAndKeepNoOthers(Engine engine) throws SQLException {
        try (Fixture db = jobs(engine);
                Connection first = begin(db);
                Connection second = begin(db)) {
            String next = FREE + "ORDER BY id LIMIT ? FOR UPDATE SKIP LOCKED";
            assertThat(Sql.column(first, next, 1)).containsExactly("1");
            assertThat(Sql.column(second, next, 2)).containsExactly("2", "3");
            assertThat(Sql.column(first, FREE + "ORDER BY name, id DESC LIMIT 2 FOR UPDATE SKIP LOCKED"))
                    .containsExactly("60", "59");
            assertThat(locked(db)).containsExactly("1", "2", "3", "59", "60");

            // Past many locked rows, to one that is newer than the worker's first look, and to one of its own.
            assertThat(Sql.column(first, next, 50)).hasSize(50).endsWith("52");
            assertThat(Sql.column(second, next, 3)).containsExactly("2", "3", "53");
            first.rollback();
            second.rollback();
            if (!Strict.isolatesSnapshots(engine)) {
                Sql.column(first, FREE);
            }
            db.both("INSERT INTO job VALUES ('c', 0, 1, 'new')");
            Sql.execute(
                    first,
                    "INSERT INTO job VALUES ('c', -1, 2, 'new')",
                    "UPDATE job SET id = 99 WHERE queue = 1 AND id = 1 AND name = 'b'");
            assertThat(Sql.column(first, next, 3)).containsExactly("-1", "0", "2");
            first.rollback();

            try (Statement limited = first.createStatement()) {
                limited.setMaxRows(2);
                limited.executeQuery(FREE + "ORDER BY id DESC FOR UPDATE SKIP LOCKED")
                        .close();
            }
            assertThat(locked(db)).containsExactly("59", "60");
            first.rollback();

            List<String> any = Sql.column(first, FREE + "LIMIT 20 FOR UPDATE SKIP LOCKED");
            assertThat(locked(db)).hasSize(20).containsExactlyInAnyOrderElementsOf(any);
            first.rollback();
            db.both("INSERT INTO job SELECT 'z', seq, seq, 'old' FROM " + Sql.numbers(engine, engine.affordable(2000)));
            db.assertSame("SELECT * FROM job ORDER BY name, id LIMIT 2000 FOR UPDATE SKIP LOCKED");
            db.assertSame("SELECT * FROM job WHERE state = 'none' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED");
            db.assertSame("SELECT * FROM job j ORDER BY LOWER(j.name), 2 LIMIT 2 OFFSET 3 FOR UPDATE SKIP LOCKED");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aWriteLocksOnlyTheRowsThatItsLimitLeaves(Engine engine) throws SQLException {
        String pick =
                "SELECT name, id FROM job WHERE state = 'new' AND id > 2 ORDER BY id LIMIT 3 FOR UPDATE SKIP LOCKED";
        String set = "UPDATE job SET state = 'taken' ";
        List<String> writes = switch (engine) {
            case POSTGRESQL ->
                List.of(
                        set + "WHERE (name, id) IN (" + pick + ") RETURNING *",
                        "WITH p AS (" + pick + ") " + set + "FROM p WHERE job.name = p.name AND job.id = p.id",
                        "WITH p AS (" + pick + ") DELETE FROM job WHERE (id, name) IN (SELECT id, name FROM p)");
            case H2 -> List.of(set + "WHERE (name, id) IN (" + pick + ")");
            default ->
                List.of(
                        "UPDATE job JOIN (" + pick + ") p ON job.name = p.name AND job.id = p.id SET state = 'taken'",
                        set + "WHERE id > 2 ORDER BY id LIMIT 3",
                        "DELETE FROM job WHERE id > 2 ORDER BY id LIMIT 3");
        };
        try (Fixture db = jobs(engine);
                Connection worker = begin(db)) {
            // Mixtures of the names and ids that are picked.
            db.both("INSERT INTO job VALUES ('a', 4, 4, 'old'), ('b', 5, 5, 'old')");
            for (String write : writes) {
                Sql.execute(worker, write);
                assertThat(Sql.column(db.sharded(), "SELECT state FROM job FOR UPDATE SKIP LOCKED"))
                        .as(write)
                        .hasSize(59);
                assertThat(Sql.column(worker, FREE + "AND id < 7 ORDER BY id"))
                        .as(write)
                        .startsWith("1", "2")
                        .endsWith("6")
                        .doesNotContain("3");
                worker.rollback();
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aLimitThatWaitsLocksItsOwnRowsAndMovesOnFromOneThatWasTaken(Engine engine) throws Exception {
        try (Fixture db = jobs(engine);
                Connection first = begin(db);
                Connection second = begin(db)) {
            String next = FREE + "ORDER BY id LIMIT 1 FOR UPDATE";
            assertThat(Sql.column(first, next)).containsExactly("1");
            assertThat(locked(db)).containsExactly("1");
            assertThat(Sql.column(second, FREE + "ORDER BY id DESC LIMIT 1 FOR UPDATE NOWAIT"))
                    .containsExactly("60");
            second.rollback();

            Future<List<String>> waiting = Blocked.start(db, () -> Sql.column(second, next));
            Sql.execute(first, "UPDATE job SET state = 'done' WHERE name = 'b' AND id = 1");
            first.commit();
            assertThat(Concurrently.get(waiting)).containsExactly("2");
            second.rollback();

            if (engine.isMySqlFamily()) {
                String last = FREE + "ORDER BY id DESC LIMIT 1 FOR UPDATE";
                Sql.column(first, last);
                Sql.execute(first, "INSERT INTO job VALUES ('a', 61, 61, 'new')");
                waiting = Blocked.start(db, () -> Sql.column(second, last));
                first.commit();
                assertThat(Concurrently.get(waiting)).containsExactly("61");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void keyChecksOfSeparateTreesDoNotMeet(Engine engine) throws SQLException {
        String tables =
                "tables: {tree: {key: id, rule: {type: mod, count: 2}}, wood: {key: k, rule: {type: mod, count: 2}}}";
        try (Fixture db = Fixture.create(engine, 2, tables);
                Connection first = begin(db);
                Connection second = begin(db)) {
            for (String table : List.of("tree", "wood")) {
                db.both("CREATE TABLE %s (id INT PRIMARY KEY, k INT, up INT, FOREIGN KEY (up) REFERENCES %<s (id))"
                        .formatted(table));
                String insert = "INSERT INTO " + table
                        + " VALUES (%1$d1, 1, NULL), (%1$d2, 2, %1$d1), (%1$d3, 3, %1$d2), (%1$d4, 4, %1$d3), (%1$d5, 5, %1$d4)";
                Sql.execute(second, "SET innodb_lock_wait_timeout = 1");
                assertThat(Sql.update(first, insert.formatted(1))).isEqualTo(5);
                assertThat(Sql.update(second, insert.formatted(2))).isEqualTo(5);
                first.commit();
                second.commit();
                db.assertFails("23000", "INSERT INTO " + table + " VALUES (31, 1, 11), (32, 2, 12), (33, 3, 99)");
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void rowsNewerThanTheSnapshotFailAWriteAsInOneDatabase(Engine engine) throws SQLException {
        String tables =
                "tables: {parent: {key: id, rule: {type: mod, count: 2}}, child: {key: id, rule: {type: mod, count: 2}}}";
        try (Fixture db = Fixture.create(engine, 2, tables);
                Connection plain = db.plainDatabase().connect();
                Connection sharded = db.connect()) {
            db.both("CREATE TABLE parent (id INT PRIMARY KEY)", "INSERT INTO parent VALUES (1), (3)");
            db.both("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            for (String action : List.of("NO ACTION", "RESTRICT", "CASCADE", "SET NULL")) {
                db.both("CREATE TABLE child (id INT PRIMARY KEY, mail TEXT UNIQUE, up INT REFERENCES parent ON DELETE "
                        + action + ")");
                for (String write : List.of(
                        "DELETE FROM parent WHERE id = 1",
                        "INSERT INTO child VALUES (4, 'a', 3) ON CONFLICT DO NOTHING")) {
                    db.both("BEGIN", "SELECT * FROM child");
                    Sql.execute(plain, "INSERT INTO child VALUES (2, 'a', 1)");
                    Sql.execute(sharded, "INSERT INTO child VALUES (2, 'a', 1)");
                    db.assertSameError(write);
                    db.both("ROLLBACK", "DELETE FROM child");
                }
                db.both("DROP TABLE child");
            }
        }
    }
}
