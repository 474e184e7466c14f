package io.shardjdbc.it.transaction;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import org.h2.tools.Server;
import org.junit.jupiter.api.Test;

/** A cycle of waits across nodes costs one transaction, and a wait without a cycle costs none. */
class DeadlockTest {
    private static final String COMMITTED = "committed";
    private static final String FOUND = "while another waited for one of its own";

    private static Fixture open(Engine engine) throws SQLException {
        return Bank.open(Bank.builder(engine).urlOptions(engine == Engine.H2 ? ";LOCK_TIMEOUT=60000" : ""));
    }

    /** A second configuration shares nothing in memory with the first, as another process would not. */
    private static Connection otherProcess(Fixture db, String name) throws SQLException {
        return DriverManager.getConnection(Fixture.url(db.writeConfig(name + ".yaml", Bank.TABLES)));
    }

    private static String add(int account) {
        return "UPDATE account SET balance = balance + 1 WHERE id = " + account;
    }

    private static void begin(Connection connection, String... statements) throws SQLException {
        connection.setAutoCommit(false);
        Sql.execute(connection, statements);
    }

    /** Runs the statements and commits, on a thread of its own. The answer is the error, if there is one. */
    private static Future<String> finish(Connection connection, String... statements) {
        return Concurrently.start(() -> {
            try {
                Sql.execute(connection, statements);
                connection.commit();
                return COMMITTED;
            } catch (SQLException e) {
                connection.rollback();
                return e.getSQLState() + " " + e.getErrorCode() + " " + e.getMessage();
            }
        });
    }

    private static List<String> answers(List<Future<String>> transactions) throws Exception {
        List<String> answers = new ArrayList<>();
        for (Future<String> transaction : transactions) {
            answers.add(Concurrently.get(transaction));
        }
        return answers;
    }

    private static void assertOneVictim(List<String> answers, String error) {
        assertThat(answers)
                .filteredOn(answer -> !answer.equals(COMMITTED))
                .singleElement()
                .asString()
                .startsWith("40001")
                .contains(error);
    }

    private static List<String> cross(Connection older, Connection younger, int even) throws Exception {
        begin(older, add(even));
        begin(younger, add(even + 1));
        return answers(List.of(finish(older, add(even + 1)), finish(younger, add(even))));
    }

    @OnEngines
    void aCycleCostsItsYoungestTransactionWithinAProcessAndAcrossProcesses(Engine engine) throws Exception {
        try (Fixture db = open(engine);
                Connection a = db.connect();
                Connection b = db.connect();
                Connection far = otherProcess(db, "far")) {
            int code = engine.isMySqlFamily() ? 1213 : engine == Engine.H2 ? 40001 : 0;
            List<String> answers = cross(a, b, 0);
            assertThat(answers.get(0)).isEqualTo(COMMITTED);
            assertThat(answers.get(1)).startsWith("40001 " + code).contains(FOUND);
            assertOneVictim(cross(far, b, 2), FOUND);

            // The transaction in the middle is on one node, and nothing watches it.
            begin(a, add(4));
            begin(b, add(6));
            begin(far, add(5));
            assertOneVictim(answers(List.of(finish(b, add(4)), finish(far, add(6)), finish(a, add(5)))), FOUND);

            assertThat(Sql.number(db.sharded(), "SELECT SUM(balance) FROM account"))
                    .isEqualTo(Bank.ACCOUNTS * Bank.OPENING_BALANCE + 2 + 2 + 4);
        }
    }

    @Test
    void theVictimOnH2IsToldBeforeItsRivalEnds() throws Exception {
        try (Fixture db = open(Engine.H2);
                Connection a = db.connect();
                Connection b = db.connect()) {
            begin(a, add(0));
            begin(b, add(1));
            Future<String> victim = finish(b, add(0));
            Sql.execute(a, add(1));

            assertThat(Concurrently.get(victim)).contains(FOUND);
        }
    }

    @Test
    void anH2ServerLetsTheRivalThrough() throws Exception {
        Server server = Server.createTcpServer("-tcpPort", "0").start();
        try (Fixture db = open(Engine.H2)) {
            Path config = db.writeConfig("remote.yaml", Bank.TABLES);
            String remote = "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/";
            Files.writeString(config, Files.readString(config).replace("jdbc:h2:", remote));
            try (Connection a = db.connect();
                    Connection b = DriverManager.getConnection(Fixture.url(config))) {
                assertOneVictim(cross(a, b, 0), FOUND);
                assertThat(List.of(Bank.balance(b, 0), Bank.balance(b, 1))).containsOnly(101L);
            }
        } finally {
            server.stop();
        }
    }

    @Test
    void aCycleMayPassThroughAPreparedBranch() throws Exception {
        try (Fixture db = open(POSTGRESQL);
                Connection a = db.connect();
                Connection b = otherProcess(db, "far")) {
            // Such a key is waited for in the commit.
            for (int node = 0; node < 2; node++) {
                db.database(node)
                        .administer("ALTER TABLE ledger_" + node
                                + " ADD UNIQUE (account, amount) DEFERRABLE INITIALLY DEFERRED");
            }
            begin(a, "INSERT INTO ledger VALUES (0, 'a', 5)");
            begin(b, "INSERT INTO ledger VALUES (1, 'b', 5)", "INSERT INTO ledger VALUES (0, 'b', 5)");
            Sql.execute(a, "INSERT INTO ledger VALUES (1, 'a', 5)");

            assertOneVictim(answers(List.of(finish(a), finish(b))), FOUND);
            assertThat(Sql.column(db.sharded(), "SELECT name FROM ledger")).containsExactly("a", "a");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void sharedLocksCloseACycleToo(Engine engine) throws Exception {
        try (Fixture db = open(engine);
                Connection a = db.connect();
                Connection b = otherProcess(db, "far")) {
            begin(a, "SELECT * FROM account WHERE id = 0 LOCK IN SHARE MODE");
            begin(b, "SELECT * FROM account WHERE id = 1 LOCK IN SHARE MODE");

            assertOneVictim(answers(List.of(finish(a, add(1)), finish(b, add(0)))), FOUND);
        }
    }

    @Test
    void anAdvisoryLockClosesACycleOnPostgres() throws Exception {
        try (Fixture db = open(POSTGRESQL);
                Connection a = db.connect();
                Connection b = otherProcess(db, "far")) {
            begin(a, "SELECT pg_advisory_xact_lock(7)");
            begin(b, add(1));
            assertOneVictim(answers(List.of(finish(a, add(1)), finish(b, "SELECT pg_advisory_xact_lock(7)"))), FOUND);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aWaitWithNoCycleIsLookedAtAndLeftAlone(Engine engine) throws Exception {
        try (Fixture db = Bank.open(Bank.proxied(engine));
                Connection holder = db.connect();
                Connection waiter = db.connect()) {
            begin(holder, add(0), add(3));
            begin(waiter, add(1));
            String timeout = engine == POSTGRESQL
                    ? "extract(epoch FROM current_setting('lock_timeout')::interval)::int"
                    : "@@innodb_lock_wait_timeout";
            Future<String> waiting = finish(waiter, "UPDATE account SET balance = " + timeout + " WHERE id = 0");
            for (int look = 0; look < 4; look++) {
                db.proxy(0)
                        .trapReply(engine == POSTGRESQL ? "pg_blocking_pids" : "innodb_trx")
                        .pass()
                        .await();
            }
            holder.commit();

            assertThat(Concurrently.get(waiting)).isEqualTo(COMMITTED);
            assertThat(Bank.stored(db, 0)).isEqualTo(Sql.number(db.node(0), "SELECT " + timeout));
        }
    }

    @OnEngines({MARIADB, POSTGRESQL, Engine.H2})
    void hotRowsInAnyOrderAllGetThrough(Engine engine) throws Exception {
        try (Fixture db = open(engine)) {
            String far = Fixture.url(db.writeConfig("far.yaml", Bank.TABLES));
            Concurrently.threads(8, thread -> {
                Random random = new Random(thread);
                try (Connection connection = DriverManager.getConnection(thread % 2 == 0 ? db.url() : far)) {
                    connection.setAutoCommit(false);
                    for (int done = 0; done < 5; ) {
                        int from = random.nextInt(10);
                        int to = (from + 1 + 2 * random.nextInt(5)) % 10;
                        String answer = Concurrently.get(finish(connection, add(from), add(to)));
                        assertThat(answer).containsAnyOf(COMMITTED, FOUND);
                        done += answer.equals(COMMITTED) ? 1 : 0;
                    }
                }
            });
            assertThat(Sql.number(db.sharded(), "SELECT SUM(balance) FROM account"))
                    .isEqualTo(Bank.ACCOUNTS * Bank.OPENING_BALANCE + 8 * 5 * 2);
        }
    }

    /** Both cases wait out the bound, side by side. */
    @OnEngines(MARIADB)
    void whereTheWaitsCannotBeSeenACycleStillEnds(Engine engine) throws Exception {
        try (PrivateServer server = PrivateServer.start(engine);
                Fixture db = Bank.open(Bank.builder(engine).on(server, server).plainBesideNodes());
                Connection a = db.connect();
                Connection b = db.connect();
                Connection monitor = db.database(0).connect()) {
            Account blind = db.createAccount();
            db.grantListedRights(blind);
            db.administer("REVOKE PROCESS ON *.* FROM " + blind.name());
            Future<List<String>> withoutRight = Concurrently.start(() -> {
                try (Connection c = blind.connect();
                        Connection d = blind.connect()) {
                    return cross(c, d, 2);
                }
            });
            String keepOld = "SELECT COUNT(*), SLEEP(0.005) FROM information_schema.innodb_trx";
            Sql.rows(monitor, keepOld);
            Future<List<String>> withOldList = Concurrently.start(() -> cross(a, b, 0));
            while (!withOldList.isDone()) {
                Sql.rows(monitor, keepOld);
            }

            assertOneVictim(Concurrently.get(withoutRight), "waited too long for a lock");
            assertOneVictim(Concurrently.get(withOldList), "Deadlock across nodes");
        }
    }
}
