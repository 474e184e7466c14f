package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;

/** Recovery, and a commit that lost its connection, act on what they can prove and not on how much time has passed. */
class RecoveryProofTest {
    private static Future<String> transfer(Connection connection) throws SQLException {
        Bank.move(connection, 0, 1, 10);
        return Concurrently.start(() -> {
            try {
                connection.commit();
                return "committed";
            } catch (SQLException e) {
                return e.getSQLState();
            }
        });
    }

    /** A new process begins with a pass of recovery. */
    private static void recover(Fixture db) throws SQLException {
        DriverManager.getConnection(Fixture.url(db.writeConfig(UUID.randomUUID() + ".yaml", Bank.TABLES)))
                .close();
    }

    private static void assertMoved(Fixture db) throws SQLException {
        Bank.awaitRecovery(db);
        assertThat(List.of(Bank.stored(db, 0), Bank.stored(db, 1))).containsExactly(90L, 110L);
    }

    @OnEngines(MARIADB)
    void aBranchIsNotTouchedWhileItsOwnConnectionHasIt(Engine engine) throws Exception {
        try (Fixture db = Bank.open(Bank.proxied(engine))) {
            Trap own = CommitStep.BEFORE_FOLLOWER_COMMITS.trap(db);
            Future<String> answer = transfer(db.sharded());
            own.await();
            Trap another = db.proxy(1).trapRequest("XA COMMIT").pass();
            for (int pass = 0; pass < 2; pass++) {
                Trap asked = db.proxy(1).trapReply("INNODB STATUS").pass();
                recover(db);
                asked.await();
            }
            assertThat(another.hasSprung()).isFalse();

            own.cut();

            assertThat(Concurrently.get(answer)).isEqualTo("committed");
            assertMoved(db);
            assertThat(another.hasSprung()).isTrue();
        }
    }

    @OnEngines(MARIADB)
    void withoutProofOfTheHandOverTheDecisionIsKept(Engine engine) throws Exception {
        try (Fixture db = Bank.open(Bank.proxied(engine))) {
            Account blind = db.createAccount();
            db.grantListedRights(blind);
            db.administer("REVOKE PROCESS ON *.* FROM " + blind.name());
            try (Connection connection = blind.connect()) {
                CommitStep.BEFORE_FOLLOWER_COMMITS.trap(db).cut();
                assertThat(Concurrently.get(transfer(connection))).isEqualTo("committed");
            }

            assertMoved(db);
            assertThat(Sql.number(db.node(0), "SELECT MAX(decided_at) FROM shard_decision"))
                    .isEqualTo(Long.MAX_VALUE);
        }
    }

    @OnEngines(POSTGRESQL)
    void aDecisionThatIsAlreadyDeletedIsNotTakenForARollback(Engine engine) throws Exception {
        try (Fixture db = Bank.open(Bank.proxied(engine))) {
            Trap reply = CommitStep.AFTER_DECIDER_COMMITS.trap(db);
            Future<String> answer = transfer(db.sharded());
            reply.await();
            Sql.update(db.node(0), "UPDATE shard_decision SET decided_at = decided_at - 60");
            recover(db);
            Await.until("it is deleted", () -> Sql.number(db.node(0), "SELECT COUNT(*) FROM shard_decision") == 0);

            reply.cut();

            assertThat(Concurrently.get(answer)).isEqualTo("08007");
            assertMoved(db);
        }
    }
}
