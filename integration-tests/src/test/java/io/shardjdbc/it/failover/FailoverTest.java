package io.shardjdbc.it.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Real replication, with a primary that is killed. */
class FailoverTest {
    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL})
    void processesFollowThePromotedHostAndShunTheOldPrimary(Engine engine) throws SQLException {
        try (PrivateServer primary = PrivateServer.startPrimary(engine);
                PrivateServer standby = primary.startReplica();
                TcpProxy first = TcpProxy.to(primary.port());
                Database db0 = Server.shared(engine).createDatabase()) {
            Database db1 = primary.server().createDatabase();
            standby.catchUpWith(primary);
            String hosts = "hosts: [\"%s\", \"%s\"]"
                    .formatted(
                            new Server(engine, first.port()).url(db1.name()),
                            standby.server().url(db1.name()));
            try (Bank bank = new Bank(engine, Bank.url(db0.url()), hosts)) {
                Connection other = bank.startProcess();
                Bank.transfer(other);
                first.down();
                standby.catchUpWith(primary);
                primary.kill();
                assertThat(Sql.number(other, "SELECT balance FROM account WHERE id = 0"))
                        .isEqualTo(90);
                assertThatThrownBy(() -> Sql.execute(other, "INSERT INTO memo VALUES (0)"))
                        .hasMessageContaining("node db1");
                assertThat(bank.command(1, "primary", "db1", "2")).contains("never promotes");

                standby.promote();
                for (Connection process : List.of(bank.first(), other)) {
                    Await.until(
                            "it follows",
                            () -> Sql.rows(process, "SELECT * FROM memo").isEmpty());
                    Bank.transfer(process);
                }

                primary.restart();
                first.up();
                Bank.transfer(other);
                Bank.transfer(bank.startProcess());
                assertThat(Sql.rows(other, "SELECT balance FROM account ORDER BY id"))
                        .containsExactly("50", "150");
                try (Connection old = db1.connect()) {
                    assertThat(Sql.number(old, "SELECT balance FROM account_1")).isEqualTo(110);
                }
                assertThat(bank.command(0, "status")).contains("is old primary", "not synchronous");

                bank.command(0, "primary", "db1", "1");
                Await.until(
                        "it finds what that host lacks",
                        () -> String.valueOf(
                                        Answer.of(other, "SELECT * FROM memo").failure())
                                .contains("Node db1 has lost commits"));
            }
        }
    }

    /** Two clusters use the server: one for its default node, and one for its other node. */
    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL})
    void aLaggingReplicaAtTheSameAddressStopsTablesUntilTheyAreRepaired(Engine engine) throws SQLException {
        try (PrivateServer primary = PrivateServer.startPrimary(engine);
                PrivateServer replica = primary.startReplica();
                TcpProxy address = TcpProxy.to(primary.port());
                Database steady1 = Server.shared(engine).createDatabase();
                Database steady0 = Server.shared(engine).createDatabase()) {
            String lossy0 = new Server(engine, address.port())
                    .url(primary.server().createDatabase().name());
            String lossy1 = new Server(engine, address.port())
                    .url(primary.server().createDatabase().name());
            replica.catchUpWith(primary);
            try (Bank busy = new Bank(engine, Bank.url(lossy0), Bank.url(steady1.url()));
                    Bank quiet = new Bank(engine, Bank.url(steady0.url()), Bank.url(lossy1))) {
                replica.catchUpWith(primary);
                replica.disconnectFromPrimary();
                writeUntilWitnessed(quiet.first(), steady0);
                long lastId = writeWhatWillBeLost(busy.first());
                quiet.endProcesses();
                primary.kill();
                replica.promote();
                address.redirect(replica.port());

                assertRepairs(busy, lastId);
                // Only the log's position tells of a commit on one node.
                assertThat(quiet.command(1, "status")).contains("memo is stopped", "its log ends before");
                Bank.assertStopped(quiet.startProcess(), "SELECT * FROM memo", "db1");
            }
        }
    }

    /** The first change of the record may be to a position that was read before this began. */
    private static void writeUntilWitnessed(Connection app, Database witness) throws SQLException {
        Set<List<String>> records = new HashSet<>();
        try (Connection node = witness.connect()) {
            Await.until("a later position is stored", () -> {
                Sql.execute(app, "INSERT INTO memo VALUES (1)");
                records.add(Sql.column(node, "SELECT content FROM shard_catalog WHERE kind = 'seen'"));
                return records.size() == 3;
            });
        }
    }

    private static long writeWhatWillBeLost(Connection app) throws SQLException {
        Bank.transfer(app);
        Sql.execute(
                app,
                "INSERT INTO account VALUES (2, 0, 'c'), (3, 0, 'd')",
                "INSERT INTO payment (account, payee) VALUES (1, 2)",
                "INSERT INTO country VALUES ('de', 'Germany')",
                "DELETE FROM country WHERE code = 'su'",
                "UPDATE country SET name = 'Turkiye' WHERE code = 'tr'");
        return Bank.pay(app, 0);
    }

    private static void assertRepairs(Bank bank, long lastId) throws SQLException {
        Connection app = bank.first();
        Bank.assertStopped(app, "INSERT INTO payment (account) VALUES (0)", "db0");
        Bank.assertStopped(bank.startProcess(), "SELECT SUM(balance) FROM account", "db0");
        Sql.execute(app, "INSERT INTO memo VALUES (1)");
        assertThat(bank.command(1, "check"))
                .contains("account is stopped", "payment is stopped")
                .doesNotContain("memo is");

        assertThat(bank.command(0, "repair"))
                .contains(
                        "node db0 has lost its part (account)",
                        "no parent in account",
                        "payee = 2",
                        "Back in service: account, country, payment.");
        assertThat(Bank.pay(app, 1)).isGreaterThan(lastId);
        assertThat(Sql.rows(app, "SELECT balance FROM account ORDER BY id")).containsExactly("100", "110", "0");
        assertThatThrownBy(() -> Sql.execute(app, "INSERT INTO account VALUES (4, 0, 'd')"))
                .hasMessageContaining("email");
        Sql.execute(app, "INSERT INTO account VALUES (5, 0, 'c')");
        assertThat(bank.command(1, "verify")).contains("payee = 2", ": 1 fault.");
        assertThat(Sql.rows(app, "SELECT name FROM country ORDER BY code"))
                .containsExactly("Germany", "France", "Turkiye");
        bank.command(0, "check");
    }
}
