package io.shardjdbc.it.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A statement that needs a table's definition waits for a change that holds it, as on a plain database. */
class TableUnderChangeTest {
    @OnEngines({Engine.MARIADB, Engine.MYSQL})
    void aTableThatAChangeHoldsIsNotTakenForMissing(Engine engine) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Fixture db = Fixture.builder(engine)
                        .proxied()
                        .yaml("tables: {a: {key: paid, rule: {type: month, begin: 2020-01-01}}}")
                        .create();
                Connection holder = db.database(0).connect();
                Connection changer = db.database(0).connect()) {
            db.both(
                    "CREATE TABLE a (paid DATE)",
                    "INSERT INTO a VALUES ('2020-01-05')",
                    "CREATE TABLE b (id INT)",
                    "CREATE TABLE z (id INT)");
            String shard = Sql.column(holder, "SHOW TABLES LIKE 'a%2020%'").get(0);
            try (Connection other = DriverManager.getConnection(Fixture.url(db.writeConfig(
                    "other.yaml", "tables: {a: {key: paid, rule: {type: month, begin: 2020-01-01}}}")))) {
                for (Map.Entry<String, String> held : Map.of(
                                shard, "SELECT * FROM a WHERE paid = '2020-01-05'", "b", "SHOW INDEX FROM b")
                        .entrySet()) {
                    // The change takes its tables in the order of their names, and waits for the last.
                    Sql.execute(holder, "BEGIN", "SELECT * FROM z");
                    Future<Integer> change = threads.submit(() -> Sql.update(
                            changer, "RENAME TABLE %1$s TO y, y TO %1$s, z TO zz, zz TO z".formatted(held.getKey())));
                    String waiting =
                            "SELECT 1 FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND STATE = 'Waiting for table metadata lock' AND INFO LIKE ";
                    Await.until(
                            "the change waits",
                            () -> !Sql.rows(holder, waiting + "'RENAME%'").isEmpty());
                    long requests = db.proxy(0).requests();
                    Future<List<String>> rows = threads.submit(() -> Sql.rows(other, held.getValue()));
                    Await.until(
                            "the statement ends or waits",
                            () -> rows.isDone()
                                    || db.proxy(0).requests() > requests + 60
                                    || !Sql.rows(holder, waiting + "'SELECT * FROM%'")
                                            .isEmpty());
                    Sql.execute(holder, "COMMIT");
                    change.get();
                    assertThat(rows.get()).isEqualTo(Sql.rows(db.plain(), held.getValue()));
                }
            }
        } finally {
            threads.shutdownNow();
        }
    }
}
