package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.ShardConnection;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;

class PaymentsTest {
    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void eachPaymentThatTwoProcessesReplayThroughFaultsTakesEffectOnce(Engine engine) throws SQLException {
        try (Fixture db = Bank.open(Bank.builder(engine).proxied().nodeOptions("pool: {maximumPoolSize: 8}"))) {
            ShardConnection observer = db.sharded().unwrap(ShardConnection.class);
            try (ChildJvm victim = ChildJvm.start(Payer.class, db.url())) {
                assertThat(victim.awaitLine("locked")).isEqualTo("locked true");
                assertThat(observer.tryLock(Payer.LOCK, Duration.ZERO)).isNull();
                try (ChildJvm survivor = ChildJvm.start(Payer.class, db.url())) {
                    assertThat(survivor.awaitLine("locked")).isEqualTo("locked false");
                    awaitPayments(survivor, 100);
                    db.proxy(1).cut();
                    awaitPayments(survivor, 400);
                    victim.kill();
                    assertThat(observer.tryLock(Payer.LOCK, Await.PATIENCE))
                            .as("the lock of a process that died")
                            .isNotNull();
                    try (ChildJvm successor = ChildJvm.start(Payer.class, db.url())) {
                        awaitPayments(successor, 100);
                        db.proxy(0).cut();
                        survivor.awaitSuccess();
                        successor.awaitSuccess();
                    }
                }
            }
            Bank.awaitRecovery(db);
            Await.until("the cut connections are replaced", () -> db.sharded().isValid(1));
            assertThat(Sql.column(db.sharded(), "SELECT balance FROM account ORDER BY id"))
                    .containsExactly(expectedBalances());
        }
    }

    private static void awaitPayments(ChildJvm payer, int count) {
        Await.until(
                "payments are made",
                () -> payer.lines().stream()
                                .filter(line -> line.startsWith("paid"))
                                .count()
                        >= count);
    }

    private static String[] expectedBalances() {
        int[] balances = new int[Bank.ACCOUNTS];
        Arrays.fill(balances, Bank.OPENING_BALANCE);
        for (int payment = 0; payment < Payer.PAYMENTS; payment++) {
            balances[Payer.payee(payment)] += payment;
            if (Payer.isTransfer(payment)) {
                balances[Payer.payee(payment) - 1] -= payment;
            }
        }
        return Arrays.stream(balances).mapToObj(Integer::toString).toArray(String[]::new);
    }
}
