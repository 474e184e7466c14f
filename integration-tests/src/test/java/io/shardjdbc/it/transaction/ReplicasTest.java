package io.shardjdbc.it.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Both nodes are on one primary server, which a real replica follows. */
class ReplicasTest {
    private static final String REPLICA = "/* shard: replica */ ";
    private static final String PRIMARY = "/* shard: primary */ ";

    private record Setup(Fixture db, PrivateServer primary, PrivateServer replica) {
        boolean servedByReplica(Connection connection, String hint) throws SQLException {
            String port = db.engine().isMySqlFamily() ? "@@port" : "inet_server_port()";
            return Sql.number(connection, hint + "SELECT " + port + " FROM account WHERE id = 1") == replica.port();
        }

        void awaitReplica(Connection connection, String hint) {
            Await.until("the replica serves reads", () -> servedByReplica(connection, hint));
        }
    }

    @Test
    void readsUseAReplicaOnlyWhileItIsFitForThem() throws InterruptedException {
        Concurrently.each(Bank.SERVERS, engine -> {
            try (PrivateServer primary = PrivateServer.startPrimary(engine);
                    PrivateServer replica = primary.startReplica();
                    Fixture db = Bank.open(Bank.builder(engine)
                            .on(primary, primary)
                            .nodeOptions((index, database) ->
                                    "replicas: [\"" + replica.server().url(database.name()) + "\"]")
                            .yaml(Bank.TABLES + "read-from: replicas"))) {
                Setup setup = new Setup(db, primary, replica);
                replica.catchUpWith(primary);
                eachKindOfReadGoesWhereItMay(setup);
                withoutReadFromOnlyHintsDo(setup);
                aProcessReadsItsOwnWrites(setup);
                replicasThatLagUnequallyShowNoHalfOfACommit(setup);
                aLaggingReplicaIsTakenOutAndBroughtBack(setup);
                aDeadReplicaFailsNoRead(setup);
            }
        });
    }

    private static void eachKindOfReadGoesWhereItMay(Setup setup) throws SQLException {
        Connection connection = setup.db().sharded();
        setup.awaitReplica(connection, "");
        assertThat(setup.servedByReplica(connection, PRIMARY)).isFalse();
        connection.setAutoCommit(false);
        assertThat(setup.servedByReplica(connection, "")).isFalse();
        assertThat(setup.servedByReplica(connection, REPLICA)).isFalse();
        connection.commit();
        connection.setReadOnly(true);
        assertThat(setup.servedByReplica(connection, "")).isTrue();
        assertThat(Sql.number(connection, "SELECT SUM(balance) FROM account")).isEqualTo(4000);
        connection.commit();
        connection.setReadOnly(false);
        connection.setAutoCommit(true);
    }

    private static void withoutReadFromOnlyHintsDo(Setup setup) throws SQLException {
        String url = Fixture.url(setup.db().writeConfig("primaries.yaml", Bank.TABLES));
        try (Connection connection = DriverManager.getConnection(url)) {
            assertThat(setup.servedByReplica(connection, "")).isFalse();
            setup.awaitReplica(connection, REPLICA);
        }
    }

    private static void aProcessReadsItsOwnWrites(Setup setup) throws SQLException {
        try (Connection writer = setup.db().connect();
                Connection reader = setup.db().connect()) {
            for (int i = 1; i <= 30; i++) {
                Bank.add(writer, 5, 1);
                assertThat(Bank.balance(reader, 5)).isEqualTo(100 + i);
            }
            setup.replica().catchUpWith(setup.primary());
            setup.replica().pauseReplication();
            Bank.move(writer, 0, 1, 10);
            assertThat(Bank.balance(writer, 1)).isEqualTo(110);
            writer.commit();

            assertThat(Bank.balance(reader, 0)).isEqualTo(90);
            assertThat(Bank.balance(reader, 1)).isEqualTo(110);
        }
    }

    /** The replica is paused before a transfer, and here it serves only db1. */
    private static void replicasThatLagUnequallyShowNoHalfOfACommit(Setup setup) throws Exception {
        Path config = setup.db().writeConfig("unequal.yaml", Bank.TABLES);
        Files.writeString(config, Files.readString(config).replaceFirst(", replicas: \\[[^]]*]", ""));
        try (Connection connection = DriverManager.getConnection(Fixture.url(config))) {
            for (int level : List.of(Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ)) {
                connection.setTransactionIsolation(level);
                assertThat(Sql.number(connection, REPLICA + "SELECT SUM(balance) FROM account"))
                        .isEqualTo(4030);
                connection.setAutoCommit(false);
                connection.setReadOnly(true);
                assertThat(setup.servedByReplica(connection, REPLICA)).isTrue();
                connection.rollback();
                assertThat(Sql.number(connection, REPLICA + "SELECT SUM(balance) FROM account"))
                        .isEqualTo(4030);
                connection.setAutoCommit(true);
                connection.setReadOnly(false);
            }
        }
    }

    private static void aLaggingReplicaIsTakenOutAndBroughtBack(Setup setup) throws SQLException {
        Connection connection = setup.db().sharded();
        Await.until("even a hint avoids it", () -> !setup.servedByReplica(connection, REPLICA));
        setup.replica().resumeReplication();
        setup.awaitReplica(connection, "");
        assertThat(Bank.balance(connection, 1)).isEqualTo(110);
    }

    private static void aDeadReplicaFailsNoRead(Setup setup) throws SQLException {
        Connection connection = setup.db().sharded();
        setup.replica().kill();
        assertThat(setup.servedByReplica(connection, "")).isFalse();
        assertThat(Sql.number(connection, REPLICA + "SELECT SUM(balance) FROM account"))
                .isEqualTo(4030);
        setup.replica().restart();
        setup.awaitReplica(connection, REPLICA);
    }

    /** The copy is on the primary's own server, which on MySQL would truly report the primary's GTIDs. */
    @OnEngines({Engine.MARIADB, Engine.MARIADB_CONNECTOR_J, Engine.POSTGRESQL, Engine.H2})
    void aReplicaWithoutReplicationStatusServesOnlyHintedReadsAfterAWrite(Engine engine) throws SQLException {
        try (Database copy = Server.shared(engine).createDatabase();
                Connection direct = copy.connect();
                Fixture db = Bank.open(Bank.builder(engine)
                        .nodeOptions((index, database) -> index == 1 ? "replicas: [\"" + copy.url() + "\"]" : "")
                        .yaml(Bank.TABLES + "read-from: replicas"))) {
            Sql.execute(
                    direct,
                    "CREATE TABLE account_1 (id INT PRIMARY KEY, balance INT)",
                    "INSERT INTO account_1 VALUES (1, 7)");
            Bank.add(db.sharded(), 3, 1);

            assertThat(Sql.number(db.sharded(), REPLICA + "SELECT balance FROM account WHERE id = 1"))
                    .isEqualTo(7);
            assertThat(Bank.balance(db.sharded(), 1)).isEqualTo(100);
        }
    }
}
