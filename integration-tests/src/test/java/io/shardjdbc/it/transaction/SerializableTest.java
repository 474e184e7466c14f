package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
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
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** SERIALIZABLE transactions that span nodes have one order. */
class SerializableTest {
    private static final String COMMITTED = "committed";
    private static final String TOTAL = "SELECT SUM(balance) FROM account";

    private static Connection serializable(Fixture db) throws SQLException {
        Connection connection = db.connect();
        connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
        connection.setAutoCommit(false);
        return connection;
    }

    private static Future<String> withdraw(Connection connection, int account) {
        return Concurrently.start(() -> {
            try {
                Bank.add(connection, account, -150);
                connection.commit();
                return COMMITTED;
            } catch (SQLException e) {
                connection.rollback();
                return e.getSQLState();
            }
        });
    }

    @OnEngines
    void ofTwoThatEachWriteWhatTheOtherReadOnAnotherNodeOneFails(Engine engine) throws Exception {
        try (Fixture db = Bank.open(engine);
                Connection a = serializable(db);
                Connection b = serializable(db)) {
            // The second round finds the tickets that the first has made.
            for (int even = 0; even < 4; even += 2) {
                Bank.balance(a, even + 1);
                Bank.balance(b, even);
                Bank.balance(a, even + 10);
                Bank.balance(b, even + 11);
                Future<String> first = withdraw(a, even);
                Future<String> second = withdraw(b, even + 1);

                assertThat(List.of(Concurrently.get(first), Concurrently.get(second)))
                        .containsExactlyInAnyOrder(COMMITTED, "40001");
                assertThat(Bank.stored(db, even) + Bank.stored(db, even + 1)).isEqualTo(50);
            }
        }
    }

    @OnEngines
    void statementsAndReadOnlyTransactionsSpanNodes(Engine engine) throws Exception {
        try (Fixture db = Bank.open(engine);
                Connection connection = serializable(db)) {
            Bank.move(connection, 1, 0, 10);
            assertThat(Sql.number(connection, TOTAL)).isEqualTo(4000);
            connection.commit();
            connection.setAutoCommit(true);
            assertThat(Sql.update(connection, "UPDATE account SET balance = balance + 1"))
                    .isEqualTo(Bank.ACCOUNTS);
            connection.setAutoCommit(false);
            connection.setReadOnly(true);
            assertThat(Sql.number(connection, TOTAL)).isEqualTo(4040);
            connection.commit();

            Concurrently.threads(3, thread -> {
                try (Connection reader = serializable(db)) {
                    reader.setAutoCommit(true);
                    assertThat(Sql.number(reader, TOTAL)).isEqualTo(4040);
                    assertThat(Sql.column(reader, "SELECT balance FROM account WHERE id < 3 ORDER BY id"))
                            .containsExactly("111", "91", "101");
                }
            });
        }
    }

    @Test
    void twoReadersDoNotBothCommitHavingSeenTwoWritesInOppositeOrders() throws SQLException {
        try (Fixture db = Bank.open(POSTGRESQL);
                Connection a = serializable(db);
                Connection b = serializable(db);
                Connection writer = serializable(db)) {
            a.setReadOnly(true);
            b.setReadOnly(true);
            Bank.balance(a, 0);
            Bank.balance(b, 1);
            for (int account = 0; account < 2; account++) {
                Bank.add(writer, account, 1);
                writer.commit();
            }
            assertThat(List.of(Bank.balance(a, 1), Bank.balance(b, 0))).containsOnly(101L);
            a.commit();

            assertThatThrownBy(b::commit).hasFieldOrPropertyWithValue("SQLState", "40001");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aTransactionThatLostTheNodeWhereItOnlyReadDoesNotCommit(Engine engine) throws SQLException {
        try (Fixture db = Bank.open(Bank.proxied(engine));
                Connection connection = serializable(db)) {
            Bank.add(connection, 0, (int) Bank.balance(connection, 1));
            db.proxy(1).cut();

            assertThatThrownBy(connection::commit).hasMessageContaining("db1");
            assertThat(Bank.stored(db, 0)).isEqualTo(Bank.OPENING_BALANCE);
        }
    }
}
