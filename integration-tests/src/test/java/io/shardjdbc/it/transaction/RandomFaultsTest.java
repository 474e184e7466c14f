package io.shardjdbc.it.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Transfers between two servers go on through kills and cuts. {@code -Dfaults=N} makes the run longer. */
class RandomFaultsTest {
    private static final int FAULTS = Integer.getInteger("faults", 3);

    @Test
    void everyAcknowledgedTransferIsThereAndTheTotalHolds() throws InterruptedException {
        Concurrently.each(Bank.SERVERS, engine -> {
            try (PrivateServer first = PrivateServer.start(engine);
                    PrivateServer second = PrivateServer.start(engine);
                    Fixture db = Bank.open(Bank.builder(engine).proxied().on(first, second))) {
                List<String> output = runWithFaults(db, List.of(first, second));
                Bank.awaitRecovery(db);
                audit(List.of(db.node(0), db.node(1)), output);
            }
        });
    }

    @Test
    void embeddedDatabasesThatDieWithTheirProcessAgreeAfterwards(@TempDir Path folder) throws Exception {
        List<String> urls = List.of("jdbc:h2:" + folder.resolve("a"), "jdbc:h2:" + folder.resolve("b"));
        String url = Fixture.url(Files.writeString(
                folder.resolve("shard.yaml"),
                "nodes: {db0: {url: '%s'}, db1: {url: '%s'}}\n%s".formatted(urls.get(0), urls.get(1), Bank.TABLES)));
        try (Connection connection = DriverManager.getConnection(url)) {
            Bank.fill(connection);
        }
        ShardDriver.shutdown(url);
        Random random = new Random(7);
        List<String> output = new ArrayList<>();
        for (int round = 0; round < FAULTS / 3; round++) {
            try (ChildJvm teller = ChildJvm.start(Teller.class, url, Integer.toString(round))) {
                awaitTransfers(teller, random);
                teller.kill();
                output.addAll(teller.lines());
            }
        }
        try (Connection recovering = DriverManager.getConnection(url);
                Connection first = DriverManager.getConnection(urls.get(0));
                Connection second = DriverManager.getConnection(urls.get(1))) {
            Await.until(
                    "nothing is prepared",
                    () -> Bank.prepared(Engine.H2, first).isEmpty()
                            && Bank.prepared(Engine.H2, second).isEmpty());
            audit(List.of(first, second), output);
            assertThat(Bank.add(recovering, 1, 1)).isEqualTo(1);
        } finally {
            ShardDriver.shutdown(url);
        }
    }

    private static List<String> runWithFaults(Fixture db, List<PrivateServer> servers) {
        Random random = new Random(7);
        List<String> output = new ArrayList<>();
        for (int round = 0; round < FAULTS / 3; round++) {
            try (ChildJvm teller = ChildJvm.start(Teller.class, db.url(), Integer.toString(round))) {
                awaitTransfers(teller, random);
                db.proxy(random.nextInt(2)).cut();
                awaitTransfers(teller, random);
                servers.get((round + 1) % 2).restart();
                awaitTransfers(teller, random);
                teller.kill();
                output.addAll(teller.lines());
            }
        }
        return output;
    }

    private static void awaitTransfers(ChildJvm teller, Random random) {
        int wanted = names(teller.lines(), Teller.ACKNOWLEDGED).size() + 20 + random.nextInt(40);
        Await.until(
                "transfers go on",
                () -> names(teller.lines(), Teller.ACKNOWLEDGED).size() >= wanted);
    }

    private static List<String> names(List<String> output, String prefix) {
        return output.stream()
                .filter(line -> line.startsWith(prefix) && line.endsWith("."))
                .map(line -> line.substring(prefix.length(), line.length() - 1))
                .toList();
    }

    private static void audit(List<Connection> nodes, List<String> output) throws SQLException {
        long total = 0;
        List<Set<String>> recorded = new ArrayList<>();
        for (int index = 0; index < 2; index++) {
            Connection node = nodes.get(index);
            long balances = Sql.number(node, "SELECT SUM(balance) FROM account_" + index);
            assertThat(balances - Sql.number(node, "SELECT SUM(amount) FROM ledger_" + index))
                    .isEqualTo(Bank.ACCOUNTS / 2 * Bank.OPENING_BALANCE);
            total += balances;
            recorded.add(new HashSet<>(Sql.column(node, "SELECT name FROM ledger_" + index)));
        }
        assertThat(total).isEqualTo(Bank.ACCOUNTS * Bank.OPENING_BALANCE);
        assertThat(recorded.get(0))
                .isEqualTo(recorded.get(1))
                .containsAll(names(output, Teller.ACKNOWLEDGED))
                .noneMatch(Set.copyOf(names(output, Teller.ROLLED_BACK))::contains);
    }
}
