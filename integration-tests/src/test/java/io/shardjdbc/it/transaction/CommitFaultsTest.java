package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** A transfer between two nodes is cut short at each step of its commit. It must end on both or on neither. */
class CommitFaultsTest {
    private static final String COMMITTED = "committed";

    /** The steps that leave a branch prepared. */
    private static final List<CommitStep> IN_DOUBT = List.of(
            CommitStep.AFTER_PREPARE,
            CommitStep.BEFORE_DECIDER_COMMITS,
            CommitStep.AFTER_DECIDER_COMMITS,
            CommitStep.BEFORE_FOLLOWER_COMMITS);

    /** The SQLState of the failure, if there is one. */
    private static String commit(Connection connection) {
        try {
            connection.commit();
            return COMMITTED;
        } catch (SQLException e) {
            return e.getSQLState();
        }
    }

    private static void assertMoved(Fixture db, int from, CommitStep step) throws SQLException {
        Bank.awaitRecovery(db);
        long moved = step.isDecided() ? 10 : 0;
        assertThat(List.of(Bank.stored(db, from), Bank.stored(db, from + 1)))
                .as("after a fault %s", step)
                .containsExactly(100 - moved, 100 + moved);
    }

    /** Another configuration file makes another cluster object, which knows only what the nodes know. */
    private static Connection stranger(Fixture db) throws SQLException {
        return DriverManager.getConnection(
                Fixture.url(db.writeConfig("other.yaml", Bank.TABLES + "limits: {staged-rows: 5}")));
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void aCutConnectionIsSettledBeforeCommitReturns(Engine engine) throws SQLException {
        try (Fixture db = Bank.open(Bank.proxied(engine))) {
            for (CommitStep step : CommitStep.values()) {
                int from = step.account();
                Bank.move(db.sharded(), from, from + 1, 10);
                Trap trap = step.trap(db).cut();

                assertThat(commit(db.sharded())).as("%s", step).isEqualTo(step.isDecided() ? COMMITTED : "08006");

                assertThat(trap.hasSprung()).as("%s", step).isTrue();
                assertMoved(db, from, step);
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aProcessSeesItsOwnCommitAsSoonAsTheNodeIsBack(Engine engine) throws Exception {
        try (Fixture db = Bank.open(Bank.proxied(engine));
                Connection writer = db.connect()) {
            Bank.move(writer, 0, 1, 10);
            Trap trap = CommitStep.BEFORE_FOLLOWER_COMMITS.trap(db);
            Future<String> answer = Concurrently.start(() -> commit(writer));
            trap.await();
            db.proxy(1).down();
            trap.cut();
            assertThat(Concurrently.get(answer)).isEqualTo(COMMITTED);
            assertThat(Bank.balance(db.sharded(), 0)).isEqualTo(90);
            assertThat(Bank.stored(db, 1)).isEqualTo(100);

            db.proxy(1).up();

            AtomicLong first = new AtomicLong();
            Await.until("db1 answers", () -> {
                first.set(Bank.balance(db.sharded(), 1));
                return true;
            });
            assertThat(first).hasValue(110);
        }
    }

    @Test
    void aKilledServerComesBackToTheSameOutcome() throws InterruptedException {
        Concurrently.each(Bank.SERVERS, engine -> {
            try (PrivateServer decider = PrivateServer.start(engine);
                    PrivateServer follower = PrivateServer.start(engine);
                    Fixture db = Bank.open(Bank.proxied(engine).on(decider, follower))) {
                for (CommitStep step : IN_DOUBT) {
                    killAt(step, step.node() == 0 ? decider : follower, db);
                }
            }
        });
    }

    private static void killAt(CommitStep step, PrivateServer victim, Fixture db) throws Exception {
        int from = step.account();
        try (Connection connection = db.connect()) {
            Bank.move(connection, from, from + 1, 10);
            Trap trap = step.trap(db);
            Future<String> answer = Concurrently.start(() -> commit(connection));
            trap.await();
            victim.kill();
            trap.cut();
            String expected = step.node() == 0 ? "08007" : step.isDecided() ? COMMITTED : "08006";
            assertThat(Concurrently.get(answer)).as("%s", step).isEqualTo(expected);
        }
        victim.restart();
        assertMoved(db, from, step);
    }

    @Test
    void anotherProcessFinishesWhatAKilledOneLeft() throws InterruptedException {
        Concurrently.each(Bank.SERVERS, engine -> {
            for (CommitStep step : IN_DOUBT) {
                try (Fixture db = Bank.open(Bank.proxied(engine))) {
                    db.sharded().close();
                    try (ChildJvm child = ChildJvm.start(OneTransfer.class, db.url())) {
                        child.awaitLine("ready");
                        Trap trap = step.trap(db);
                        child.send("commit");
                        trap.await();
                        assertThat(Bank.prepared(db)).hasSize(1);
                        child.kill();
                        trap.cut();
                    }
                    try (Connection next = stranger(db)) {
                        assertMoved(db, 0, step);
                        assertThat(Bank.add(next, 1, 1)).isEqualTo(1);
                    }
                }
            }
        });
    }

    @Test
    void recoveryLeavesALiveCommitAndOtherSoftwareAlone() throws InterruptedException {
        Concurrently.each(Bank.NETWORKED, engine -> {
            try (Fixture db = Bank.open(Bank.proxied(engine))) {
                String foreign = "'app-" + db.database(1).name() + "'";
                try (Connection software = db.database(1).connect()) {
                    String write = "UPDATE account_1 SET balance = 0 WHERE id = 3";
                    if (engine.isMySqlFamily()) {
                        Sql.execute(
                                software, "XA START " + foreign, write, "XA END " + foreign, "XA PREPARE " + foreign);
                    } else {
                        Sql.execute(software, "BEGIN", write, "PREPARE TRANSACTION " + foreign);
                    }
                }
                Connection live = db.sharded();
                Bank.move(live, 0, 1, 10);
                Trap trap = CommitStep.AFTER_PREPARE.trap(db);
                Future<String> answer = Concurrently.start(() -> commit(live));
                trap.await();

                stranger(db).close();

                assertThat(Bank.prepared(db)).hasSize(1);
                trap.pass();
                assertThat(Concurrently.get(answer)).isEqualTo(COMMITTED);
                Sql.execute(db.node(1), (engine.isMySqlFamily() ? "XA COMMIT " : "COMMIT PREPARED ") + foreign);
                assertThat(List.of(Bank.stored(db, 0), Bank.stored(db, 1), Bank.stored(db, 3)))
                        .containsExactly(90L, 110L, 0L);
            }
        });
    }

    @Test
    void decisionsAreDeletedOnceTheyAreOld() throws InterruptedException {
        Concurrently.each(Bank.ALL, engine -> {
            try (Fixture db = Bank.open(engine)) {
                Bank.move(db.sharded(), 0, 1, 10);
                db.sharded().commit();
                assertThat(Sql.update(db.node(0), "UPDATE shard_decision SET decided_at = decided_at - 60"))
                        .isPositive();
                Bank.move(db.sharded(), 0, 1, 10);
                db.sharded().commit();

                Await.until("one is left", () -> Sql.number(db.node(0), "SELECT COUNT(*) FROM shard_decision") == 1);
            }
        });
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void aTransactionThatLostANodeCannotCommitTheRest(Engine engine) throws SQLException {
        try (Fixture db = Bank.open(Bank.proxied(engine))) {
            Connection connection = db.sharded();
            Bank.move(connection, 0, 1, 10);
            db.proxy(1).cut();

            assertThatThrownBy(() -> Bank.add(connection, 3, 1)).hasMessageContaining("db1");
            assertThatThrownBy(() -> Bank.add(connection, 2, 1)).hasMessageContaining("must be rolled back");
            assertThat(commit(connection)).startsWith("08");

            assertThat(List.of(Bank.balance(connection, 0), Bank.balance(connection, 1)))
                    .containsOnly(100L);
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void aLoneWriterThatLosesTheAnswerSaysSo(Engine engine) throws SQLException {
        try (Fixture db = Bank.open(Bank.proxied(engine))) {
            Bank.move(db.sharded(), 0, 2, 10);
            CommitStep.AFTER_DECIDER_COMMITS.trap(db).cut();

            assertThat(commit(db.sharded())).isEqualTo("08007");
        }
    }

    @Test
    void aServerThatCannotPrepareRefusesOnlyWritesToTwoNodes() throws SQLException {
        try (PrivateServer server = PrivateServer.start(Engine.POSTGRESQL, "--max_prepared_transactions=0");
                Fixture db = Bank.open(Bank.builder(Engine.POSTGRESQL).on(server, server))) {
            Connection connection = db.sharded();
            Bank.move(connection, 1, 3, 10);
            Bank.balance(connection, 0);
            connection.commit();
            Bank.move(connection, 0, 1, 10);

            assertThatThrownBy(connection::commit)
                    .hasMessageContainingAll("max_prepared_transactions", "commit: per-node")
                    .hasFieldOrPropertyWithValue("SQLState", "0AS00");
            assertThat(List.of(Bank.stored(db, 0), Bank.stored(db, 1))).containsExactly(100L, 90L);

            String perNode = Fixture.url(db.writeConfig("per-node.yaml", Bank.TABLES + "commit: per-node"));
            try (Connection relaxed = DriverManager.getConnection(perNode)) {
                Bank.move(relaxed, 0, 1, 10);
                relaxed.commit();
            }
            assertThat(List.of(Bank.stored(db, 0), Bank.stored(db, 1))).containsExactly(90L, 100L);
        }
    }
}
