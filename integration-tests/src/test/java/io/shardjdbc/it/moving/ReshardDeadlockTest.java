package io.shardjdbc.it.moving;

import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

class ReshardDeadlockTest {
    private static String tables(int count) {
        return """
                tables:
                  parent: {key: id, rule: {type: mod, count: %1$d}}
                  child: {key: parent_id, rule: {type: mod, count: %1$d}}
                """.formatted(count);
    }

    private static void awaitWaiters(Fixture db, int count) {
        String waiters = "SELECT COUNT(*) FROM pg_locks WHERE NOT granted AND relation = 'child_0'::regclass";
        Await.until(count + " wait", () -> Sql.number(db.node(0), waiters) == count);
    }

    @OnEngines(POSTGRESQL)
    void aReshardOutlastsADeadlockWithATransactionThatWritesAParentAndThenItsChild(Engine engine) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Fixture db = Fixture.builder(engine).proxied().yaml(tables(2)).create();
                Connection application = db.database(0).connectAsAdministrator();
                Connection gate = db.database(0).connect()) {
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE parent (id INT PRIMARY KEY, v INT)",
                    "CREATE TABLE child (parent_id INT REFERENCES parent (id))",
                    "INSERT INTO parent VALUES (1, 0), (2, 0)");
            Path four = db.writeConfig("four.yaml", tables(4));
            Trap drop = db.proxy(0).trapRequest("DROP CONSTRAINT");
            Future<String> reshard = threads.submit(() -> Cli.run(0, "reshard", "-c", db.config(), "--to", four));
            drop.await();
            // The gate makes the command the last to wait, and the timeout makes it the one to notice.
            Sql.execute(application, "SET deadlock_timeout = '10min'", "BEGIN", "UPDATE parent_0 SET v = 1");
            Sql.execute(gate, "BEGIN", "LOCK TABLE child_0 IN ACCESS SHARE MODE");
            drop.pass();
            awaitWaiters(db, 1);
            Future<Integer> insert = threads.submit(() -> Sql.update(application, "INSERT INTO child_0 VALUES (2)"));
            awaitWaiters(db, 2);
            Sql.execute(gate, "COMMIT");

            assertThat(insert.get()).isEqualTo(1);
            Sql.execute(application, "COMMIT");

            assertThat(reshard.get()).contains("Resharded");
            try (Connection sharded = DriverManager.getConnection(Fixture.url(four))) {
                assertThat(Sql.rows(sharded, "SELECT id, v FROM parent JOIN child ON parent_id = id WHERE id = 2"))
                        .containsExactly("2|1");
            }
        } finally {
            threads.shutdownNow();
        }
    }
}
