package io.shardjdbc.it.moving;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * An application with a pool, whose threads make transfers and audits, half of them through views, until it is closed. It reports each commit, and each
 * wrong answer or error other than {@code 40001}.
 */
public final class BankApplication implements AutoCloseable {
    static final String COMMITTED = "committed ";
    static final String FAULT = "fault ";

    private static final int ACCOUNTS = 120;
    private static final int THREADS = 2;

    private final HikariDataSource pool = new HikariDataSource();
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean closed;

    BankApplication(String url, Consumer<String> report) {
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(THREADS);
        for (int seed = 0; seed < THREADS; seed++) {
            Random random = new Random(seed);
            threads.add(new Thread(() -> work(random, report)));
            threads.get(seed).start();
        }
    }

    public static void main(String[] arguments) throws IOException {
        BankApplication bank = new BankApplication(arguments[0], System.out::println);
        // Ends with the test's JVM, if nothing kills it before.
        System.in.readAllBytes();
        bank.close();
    }

    /** Accounts by id and their entries by account, under one rule on all nodes. */
    static String yaml(int shards) {
        return """
                tables:
                  accounts: {key: id, rule: {type: mod, count: %1$d}}
                  entries: {key: account, rule: {type: mod, count: %1$d}}
                """.formatted(shards);
    }

    /** A trigger counts each account's updates, so that a copy which fires it, or a shard which lacks it, shows. */
    static void create(Connection connection, Engine engine) throws SQLException {
        String id = engine.isMySqlFamily() ? "BIGINT AUTO_INCREMENT" : "BIGSERIAL";
        Sql.execute(
                connection,
                "CREATE TABLE accounts (id " + id
                        + " PRIMARY KEY, owner VARCHAR(20) UNIQUE, balance BIGINT, updates INT)",
                "CREATE TABLE entries (id " + id
                        + " PRIMARY KEY, account BIGINT NOT NULL, transfer VARCHAR(40), amount BIGINT,"
                        + " CONSTRAINT booked_on FOREIGN KEY (account) REFERENCES accounts (id) ON DELETE CASCADE)",
                "INSERT INTO accounts (owner, balance, updates) VALUES "
                        + IntStream.rangeClosed(1, ACCOUNTS)
                                .mapToObj("('owner %d', 0, 0)"::formatted)
                                .collect(Collectors.joining(", ")),
                "CREATE VIEW balances AS SELECT id, balance FROM accounts",
                "CREATE VIEW totals AS SELECT COUNT(*) AS n, SUM(balance) AS total FROM balances");
        String trigger = "CREATE TRIGGER counted BEFORE UPDATE ON accounts FOR EACH ROW ";
        if (engine.isMySqlFamily()) {
            Sql.execute(connection, trigger + "SET NEW.updates = OLD.updates + 1");
        } else {
            Sql.execute(
                    connection,
                    "CREATE FUNCTION count_update() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.updates := OLD.updates + 1; RETURN NEW; END $$",
                    trigger + "EXECUTE FUNCTION count_update()");
        }
    }

    private void work(Random random, Consumer<String> report) {
        while (!closed) {
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                connection.setTransactionIsolation(
                        random.nextBoolean()
                                ? Connection.TRANSACTION_READ_COMMITTED
                                : Connection.TRANSACTION_REPEATABLE_READ);
                if (random.nextInt(4) > 0) {
                    report.accept(COMMITTED + transfer(connection, random));
                } else {
                    audit(connection, random, report);
                }
            } catch (SQLException | RuntimeException e) {
                if (!(e instanceof SQLException failure && "40001".equals(failure.getSQLState()))) {
                    report.accept(FAULT + e);
                }
            }
            LockSupport.parkNanos(20_000_000);
        }
    }

    private static String transfer(Connection connection, Random random) throws SQLException {
        String transfer = UUID.randomUUID().toString();
        int first = random.nextInt(1, ACCOUNTS);
        int amount = random.nextInt(1, 1000);
        for (int account : List.of(first, random.nextInt(first + 1, ACCOUNTS + 1))) {
            amount = -amount;
            String table = random.nextBoolean() ? "accounts" : "balances";
            if (Sql.update(connection, "UPDATE " + table + " SET balance = balance + ? WHERE id = ?", amount, account)
                    != 1) {
                throw new IllegalStateException("The account " + account + " is not there once");
            }
            Sql.update(
                    connection,
                    "INSERT INTO entries (account, transfer, amount) VALUES (?, ?, ?)",
                    account,
                    transfer,
                    amount);
        }
        connection.commit();
        return transfer;
    }

    private static void audit(Connection connection, Random random, Consumer<String> report) throws SQLException {
        List<String> seen = Sql.rows(
                connection,
                random.nextBoolean() ? "SELECT * FROM totals" : "SELECT COUNT(*), SUM(balance) FROM accounts");
        connection.commit();
        if (!seen.equals(List.of(ACCOUNTS + "|0"))) {
            report.accept(FAULT + "an audit saw " + seen);
        }
    }

    /** Asserts that the reports have no fault, that every committed transfer is there, and that each is whole. */
    static void assertNothingLost(Connection connection, List<String> reports) throws SQLException {
        assertThat(reports).filteredOn(line -> line.startsWith(FAULT)).isEmpty();
        assertThat(Sql.column(connection, "SELECT transfer FROM entries"))
                .containsAll(reports.stream()
                        .filter(line -> line.startsWith(COMMITTED))
                        .map(line -> line.substring(COMMITTED.length()))
                        .toList());
        assertThat(Sql.rows(
                        connection,
                        "SELECT transfer FROM entries GROUP BY transfer HAVING COUNT(*) <> 2 OR SUM(amount) <> 0"))
                .isEmpty();
        assertThat(Sql.rows(
                        connection,
                        "SELECT id, balance, updates FROM accounts WHERE updates > 0 OR balance <> 0 ORDER BY id"))
                .isEqualTo(Sql.rows(
                        connection,
                        "SELECT account, SUM(amount), COUNT(*) FROM entries GROUP BY account ORDER BY account"));
    }

    @Override
    public void close() {
        closed = true;
        Await.until("the bank's threads have ended", () -> threads.stream().noneMatch(Thread::isAlive));
        pool.close();
    }
}
