package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Waits for locks and for connections all end. */
class WaitingTest {
    private static String addAndCommit(Connection connection, int account, int amount) {
        try {
            Bank.add(connection, account, amount);
            connection.commit();
            return "committed";
        } catch (SQLException e) {
            return e.getSQLState();
        }
    }

    @OnEngines
    void aDeadlockOnOneNodeRollsBackTheVictimsOtherNodes(Engine engine) throws Exception {
        try (Fixture db = Bank.open(engine);
                Connection a = db.connect();
                Connection b = db.connect()) {
            Bank.move(a, 0, 1, 10);
            Bank.move(b, 2, 3, 10);
            Future<String> first = Concurrently.start(() -> addAndCommit(a, 3, 0));
            List<String> answers = List.of(addAndCommit(b, 1, 0), Concurrently.get(first));

            assertThat(answers).containsOnlyOnce("committed").anyMatch(state -> state.startsWith("40"));
            a.commit();
            b.commit();
            assertThat(Sql.rows(a, "SELECT balance FROM account WHERE id < 4 ORDER BY balance"))
                    .containsExactly("90", "100", "100", "110");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void nowaitIsNotMistakenForADeadlock(Engine engine) throws SQLException {
        try (Fixture db = Bank.open(engine);
                Connection holder = db.connect()) {
            Bank.move(holder, 0, 2, 10);
            Bank.move(db.sharded(), 1, 3, 10);

            db.assertFails(
                    engine == Engine.POSTGRESQL ? "55P03" : engine == Engine.MARIADB_CONNECTOR_J ? "40001" : "HY000",
                    "SELECT * FROM account WHERE id = 0 FOR UPDATE NOWAIT");

            if (engine.isMySqlFamily()) {
                assertThat(Bank.balance(db.sharded(), 1)).isEqualTo(90);
            }
        }
    }

    @OnEngines
    void thirtyTwoThreadsShareFourConnectionsPerNode(Engine engine) throws Exception {
        String patient = engine == Engine.H2 ? ";LOCK_TIMEOUT=30000" : "";
        try (Fixture db =
                Bank.open(Bank.builder(engine).urlOptions(patient).nodeOptions("pool: {maximumPoolSize: 4}"))) {
            Concurrently.threads(32, thread -> {
                Random random = new Random(thread);
                try (Connection connection = db.connect()) {
                    for (int i = 0; i < 8; i++) {
                        // Rows are locked by rising id, which a plain database never deadlocks on; nodes in any order.
                        int from = random.nextInt(Bank.ACCOUNTS - 1);
                        Bank.move(connection, from, from + 1 + random.nextInt(Bank.ACCOUNTS - 1 - from), 1);
                        connection.setAutoCommit(true);
                        assertThat(Sql.rows(connection, "SELECT id FROM account"))
                                .hasSize(Bank.ACCOUNTS);
                    }
                }
            });
            assertThat(Sql.number(db.sharded(), "SELECT SUM(balance) FROM account"))
                    .isEqualTo(Bank.ACCOUNTS * Bank.OPENING_BALANCE);
        }
    }

    @Test
    void aPoolThatStaysFullSaysWhichSettingToRaise() throws SQLException {
        String pool = "pool: {maximumPoolSize: 1, connectionTimeout: 1000}";
        try (Fixture db = Bank.open(Bank.builder(Engine.H2).nodeOptions(pool));
                Connection holder = db.connect()) {
            Bank.move(holder, 1, 3, 10);

            assertThatThrownBy(() -> Bank.balance(db.sharded(), 5)).hasMessageContainingAll("db1", "maximumPoolSize");
        }
    }
}
