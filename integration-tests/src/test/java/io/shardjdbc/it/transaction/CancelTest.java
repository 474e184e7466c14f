package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The statements here would run for an hour on every node. */
class CancelTest {
    private static String endless(Engine engine) {
        return switch (engine) {
            case MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER -> "SLEEP(3600) = 0";
            case POSTGRESQL -> "pg_sleep(3600) IS NOT NULL";
            case H2 -> "(SELECT SUM(X) FROM SYSTEM_RANGE(1, 100000000000)) > id";
        };
    }

    private static long running(Fixture db, int node) throws SQLException {
        return Sql.number(
                db.node(node),
                switch (db.engine()) {
                    case MARIADB, MARIADB_CONNECTOR_J, MYSQL, MYSQL_MARIADB_DRIVER ->
                        // The search for deadlocks sleeps too.
                        "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE()"
                                + " AND state = 'User sleep' AND info LIKE '%SLEEP(3600)%'";
                    case POSTGRESQL ->
                        "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
                    case H2 ->
                        "SELECT COUNT(*) FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID <> SESSION_ID()"
                                + " AND EXECUTING_STATEMENT LIKE '%SYSTEM_RANGE%'";
                });
    }

    @Test
    void aTimeoutStopsAWriteOnEveryNodeAndUndoesIt() throws InterruptedException {
        Concurrently.each(Bank.NETWORKED, engine -> {
            try (Fixture db = Bank.open(engine);
                    Connection holder = db.connect();
                    Statement statement = db.sharded().createStatement()) {
                Bank.move(holder, 1, 3, 10);
                statement.setQueryTimeout(1);

                assertThatThrownBy(() -> statement.executeUpdate("UPDATE account SET balance = 0"))
                        .isInstanceOf(SQLTimeoutException.class);

                holder.rollback();
                assertThat(Sql.number(db.sharded(), "SELECT MIN(balance) FROM account"))
                        .isEqualTo(100);
            }
        });
    }

    @OnEngines
    void cancelStopsAReadOnEveryNodeAndLeavesTheConnectionUsable(Engine engine) throws Exception {
        try (Fixture db = Bank.open(engine);
                Statement statement = db.sharded().createStatement()) {
            Future<Throwable> failure = Concurrently.start(() ->
                    catchThrowable(() -> statement.executeQuery("SELECT id FROM account WHERE " + endless(engine))));
            Await.until("it runs", () -> running(db, 0) + running(db, 1) > 0);

            statement.cancel();

            assertThat(Concurrently.get(failure))
                    .hasFieldOrPropertyWithValue("SQLState", engine.isMySqlFamily() ? "70100" : "57014");
            assertThat(running(db, 0) + running(db, 1)).isZero();
            assertThat(Sql.rows(db.sharded(), "SELECT id FROM account")).hasSize(Bank.ACCOUNTS);
        }
    }

    @Test
    void aTimeoutEndsTheWaitForANodeThatHasGoneSilent() throws InterruptedException {
        Concurrently.each(Bank.NETWORKED, engine -> {
            String impatient = engine == Engine.POSTGRESQL ? "?cancelSignalTimeout=4" : "";
            try (Fixture db = Bank.open(Bank.proxied(engine).urlOptions(impatient));
                    Statement statement = db.sharded().createStatement()) {
                Bank.move(db.sharded(), 1, 3, 10);
                statement.setQueryTimeout(1);
                db.proxy(1).hold();

                assertThatThrownBy(() -> statement.executeQuery("SELECT * FROM account WHERE id = 5"))
                        .hasMessageContaining("node db1");

                db.sharded().rollback();
                assertThat(Bank.balance(db.sharded(), 0)).isEqualTo(100);
                assertThatThrownBy(() -> Bank.balance(db.sharded(), 1)).hasMessageContaining("node db1");
                db.proxy(1).down();
                db.proxy(1).release();
            }
        });
    }

    @Test
    void aTimeoutEndsTheWaitForAConnection() throws SQLException {
        try (Fixture db = Bank.open(Bank.builder(Engine.H2).nodeOptions("pool: {maximumPoolSize: 1}"));
                Connection holder = db.connect();
                Statement statement = db.sharded().createStatement()) {
            Bank.move(holder, 1, 3, 10);
            statement.setQueryTimeout(1);

            assertThatThrownBy(() -> statement.executeQuery("SELECT * FROM account WHERE id = 5"))
                    .isInstanceOf(SQLTimeoutException.class);
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void abortEndsAStatementAndItsTransaction(Engine engine) throws Exception {
        try (Fixture db = Bank.open(Bank.builder(engine).nodeOptions("pool: {maximumPoolSize: 1}"));
                Connection doomed = db.connect()) {
            Bank.move(doomed, 0, 1, 10);
            Future<Throwable> failure = Concurrently.start(() -> catchThrowable(
                    () -> Sql.rows(doomed, "SELECT id FROM account WHERE id = 1 AND " + endless(engine))));
            Await.until("it runs", () -> running(db, 1) > 0);

            doomed.abort(Runnable::run);

            assertThat(Concurrently.get(failure)).isInstanceOf(SQLException.class);
            Bank.move(db.sharded(), 0, 1, 1);
            db.sharded().commit();
            assertThat(Bank.stored(db, 1)).isEqualTo(101);
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J})
    void abortNeedsNoAnswerFromTheNode(Engine engine) throws Exception {
        // Without a bound, a connection that is made to cancel the statement waits as long as the node is silent.
        String patient = "?connectTimeout=3600000";
        try (Fixture db = Bank.open(Bank.builder(engine).proxied().urlOptions(patient));
                Connection doomed = db.connect()) {
            Trap sent = db.proxy(1).trapRequest("4711");
            Future<Throwable> failure = Concurrently.start(
                    () -> catchThrowable(() -> Sql.rows(doomed, "SELECT 4711 FROM account WHERE id = 1")));
            sent.await();
            db.proxy(1).hold();
            try {
                Concurrently.get(Concurrently.start(() -> {
                    doomed.abort(Runnable::run);
                    return true;
                }));
                assertThat(Concurrently.get(failure)).isInstanceOf(SQLException.class);
            } finally {
                db.proxy(1).release();
                sent.cut();
            }
        }
    }
}
