package io.shardjdbc.it.transaction;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.FixtureBuilder;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/** No statement, and no REPEATABLE READ transaction, sees part of another transaction. Even keys are on db0. */
class OneStateTest {
    private static final String TABLES = """
            tables:
              account: {key: id, rule: {type: mod, count: 4}}
              person: {key: town, rule: {type: mod, count: 2}}
              note: {key: id, rule: {type: mod, count: 2}}
              rate: {broadcast: true}
            """;
    private static final String SUM = "SELECT SUM(balance) FROM account";
    private static final String JOIN =
            "SELECT p.visits, a.balance FROM person p JOIN account a ON a.id = p.account WHERE p.town = 0";

    private static Fixture open(Engine engine) throws SQLException {
        FixtureBuilder builder = Fixture.builder(engine).yaml(TABLES);
        Fixture db = (engine == Engine.H2 ? builder : builder.proxied())
                .urlOptions(engine == Engine.POSTGRESQL ? "?prepareThreshold=0" : "")
                .create();
        db.both(
                "CREATE TABLE account (id INT PRIMARY KEY, balance INT NOT NULL)",
                "CREATE TABLE person (id INT PRIMARY KEY, town INT NOT NULL, account INT, visits INT)",
                "CREATE TABLE note (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE rate (id INT PRIMARY KEY, v INT)",
                "INSERT INTO account VALUES (0, 100), (1, 100), (2, 100), (3, 100), (4, 100), (5, 100)",
                "INSERT INTO person VALUES (1, 0, 1, 0), (2, 0, 2, 0), (3, 2, 3, 0)",
                "INSERT INTO note VALUES (0, 0), (1, 0)",
                "INSERT INTO rate VALUES (1, 1)");
        return db;
    }

    private static Connection otherProcess(Fixture db, String more) throws SQLException {
        return DriverManager.getConnection(
                Fixture.url(db.writeConfig("other" + more.length() + ".yaml", TABLES + more)));
    }

    private static void commit(Connection connection, String... statements) throws SQLException {
        connection.setAutoCommit(false);
        Sql.execute(connection, statements);
        connection.setAutoCommit(true);
    }

    private static String[] transfer(int from, int to) {
        return new String[] {
            "UPDATE account SET balance = balance - 1 WHERE id = " + from,
            "UPDATE account SET balance = balance + 1 WHERE id = " + to
        };
    }

    private static void commitOnBoth(Fixture db, String... statements) throws SQLException {
        commit(db.plain(), statements);
        commit(db.sharded(), statements);
    }

    private static long balance(Connection connection, int id) throws SQLException {
        return Sql.number(connection, "SELECT balance FROM account WHERE id = " + id);
    }

    /** Begins the read when a commit is on db0 and not on db1, which gets it once the reader has kept asking. */
    private static <T> T duringHalfACommit(Fixture db, List<String> writes, Callable<T> read) throws Exception {
        commit(db.plain(), writes.toArray(String[]::new));
        Trap follower = CommitStep.BEFORE_FOLLOWER_COMMITS.trap(db);
        Future<Boolean> writer = Concurrently.start(() -> {
            commit(db.sharded(), writes.toArray(String[]::new));
            return true;
        });
        follower.await();
        long requests = db.proxy(1).requests();
        Future<T> reader = Concurrently.start(read);
        Await.until(
                "the read ends or waits", () -> reader.isDone() || db.proxy(1).requests() > requests + 20);
        follower.pass();
        Concurrently.get(writer);
        return Concurrently.get(reader);
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL})
    void noReadSeesHalfACommit(Engine engine) throws Exception {
        List<String> writes = List.of(
                transfer(0, 1)[0],
                transfer(0, 1)[1],
                "UPDATE person SET visits = visits + 1 WHERE town = 0",
                "UPDATE person SET town = 5 - town WHERE id = 3",
                "UPDATE rate SET v = v + 1");
        try (Fixture db = open(engine);
                Connection reader = otherProcess(db, "")) {
            for (String query : List.of(
                    SUM,
                    "SELECT COUNT(*) FROM person",
                    "SELECT id, town FROM person ORDER BY id",
                    "SELECT id % 2, SUM(balance) FROM account GROUP BY id % 2 ORDER BY 1",
                    JOIN + " ORDER BY p.id",
                    "SELECT a.balance, r.v FROM account a, rate r WHERE a.id < 2 ORDER BY a.id",
                    "SELECT (SELECT SUM(visits) FROM person), SUM(balance) FROM account")) {
                Sql.rows(reader, query);
                assertThat(duringHalfACommit(db, writes, () -> Sql.rows(reader, query)))
                        .as(query)
                        .isEqualTo(Sql.rows(db.plain(), query));
            }
            duringHalfACommit(
                    db, writes, () -> Sql.update(reader, "INSERT INTO note SELECT 2, SUM(balance) FROM account"));
            assertThat(Sql.number(reader, "SELECT v FROM note WHERE id = 2")).isEqualTo(600);

            reader.setAutoCommit(false);
            for (int level : List.of(TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ)) {
                reader.setTransactionIsolation(level);
                assertThat(duringHalfACommit(db, writes, () -> Sql.number(reader, SUM)))
                        .isEqualTo(600);
                reader.rollback();
            }
            // A transaction that has written must read on its own connections. PostgreSQL has taken its snapshot by
            // then.
            for (int level : engine.isMySqlFamily()
                    ? List.of(TRANSACTION_READ_COMMITTED, TRANSACTION_REPEATABLE_READ)
                    : List.of(TRANSACTION_READ_COMMITTED)) {
                reader.setTransactionIsolation(level);
                Sql.update(reader, "UPDATE account SET balance = balance + 10 WHERE id IN (4, 5)");
                assertThat(duringHalfACommit(db, writes, () -> Sql.number(reader, SUM)))
                        .isEqualTo(620);
                reader.rollback();
            }

            try (Connection careless = otherProcess(db, "snapshot: per-node")) {
                Sql.number(careless, SUM);
                assertThat(duringHalfACommit(db, writes, () -> Sql.number(careless, SUM)))
                        .isEqualTo(599);
            }
        }
    }

    /** Runs something else while the read's first query that has this text is on its way to the node. */
    private static List<String> interrupted(
            Fixture db, Connection reader, String query, int node, String text, Concurrently.Task<Fixture> between)
            throws Exception {
        Trap trap = db.proxy(node).trapRequest(text);
        Future<List<String>> rows = Concurrently.start(() -> Sql.rows(reader, query));
        trap.await();
        between.run(db);
        trap.pass();
        return Concurrently.get(rows);
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL})
    void aCommitBetweenTheQueriesOfAStatementIsSeenByAllOrNone(Engine engine) throws Exception {
        String visit = "UPDATE person SET visits = visits + 1 WHERE town = 0";
        String difference = JOIN.replace("p.visits, a.balance", "p.visits, a.balance, a.id") + " AND p.id = 2";
        try (Fixture db = open(engine);
                Connection reader = otherProcess(db, "")) {
            for (int i = 0; i < 2; i++) {
                Sql.number(reader, SUM);
            }
            Trap first = db.proxy(0).trapReply("SUM(balance)");
            assertThat(interrupted(db, reader, SUM, 1, "SUM(balance)", same -> {
                        first.await().pass();
                        commitOnBoth(db, transfer(0, 1));
                    }))
                    .containsExactly("600");

            // This transaction is on one node, and so leaves no mark in the sums.
            reader.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            for (boolean autoCommit : List.of(true, false)) {
                reader.setAutoCommit(autoCommit);
                Sql.update(reader, "UPDATE note SET v = 1 WHERE id = 0");
                List<String> before = Sql.rows(reader, difference);
                assertThat(interrupted(
                                db,
                                reader,
                                difference,
                                0,
                                "account_2",
                                same -> commitOnBoth(db, visit, transfer(2, 0)[0])))
                        .isEqualTo(before);
                assertThat(Sql.rows(reader, difference))
                        .isEqualTo(Sql.rows(db.plain(), difference))
                        .isNotEqualTo(before);
            }
            reader.setAutoCommit(true);

            assertThat(acrossARebuild(db, reader, difference)).isEqualTo(Sql.rows(db.plain(), difference));
        }
    }

    /** A table that is rebuilt after a snapshot was taken is an error to it on MySQL, and empty on PostgreSQL. */
    private static List<String> acrossARebuild(Fixture db, Connection reader, String query) throws Exception {
        if (db.engine().isMySqlFamily()) {
            return interrupted(
                    db, reader, query, 0, "account_2", same -> Sql.execute(db.node(0), "ALTER TABLE account_2 FORCE"));
        }
        Connection node = db.node(0);
        node.setAutoCommit(false);
        for (int shard : List.of(0, 2)) {
            Sql.execute(node, "ALTER TABLE account_" + shard + " ALTER balance TYPE INT USING balance + 0");
        }
        Future<List<String>> rows = Concurrently.start(() -> Sql.rows(reader, query));
        String waiting =
                "SELECT COUNT(*) FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))";
        Await.until("the read waits for the table", () -> Sql.number(node, waiting) > 0);
        node.commit();
        return Concurrently.get(rows);
    }

    @OnEngines({Engine.MARIADB_CONNECTOR_J, Engine.MYSQL, Engine.POSTGRESQL, Engine.H2})
    void aRepeatableReadHasOneStateOrFails(Engine engine) throws Exception {
        try (Fixture db = open(engine);
                Connection reader = db.connect()) {
            reader.setTransactionIsolation(TRANSACTION_REPEATABLE_READ);
            reader.setAutoCommit(false);
            assertThat(reader.getTransactionIsolation()).isEqualTo(TRANSACTION_REPEATABLE_READ);

            // Commits to other tables do not matter.
            assertThat(balance(reader, 0)).isEqualTo(100);
            commitOnBoth(db, "UPDATE note SET v = v + 1");
            assertThat(balance(reader, 1)).isEqualTo(100);
            assertThat(Sql.number(reader, "SELECT v FROM note WHERE id = 0")).isZero();
            assertFailsToSerialize(() -> Sql.number(reader, "SELECT v FROM note WHERE id = 1"));
            reader.rollback();

            String first = "SELECT balance + 0 FROM account WHERE id = 0";
            assertThat(Sql.number(reader, first)).isEqualTo(100);
            commitOnBoth(db, transfer(0, 1));
            assertFailsToSerialize(() -> balance(reader, 1));
            reader.rollback();

            // The next transaction that begins in the same way takes both snapshots at once.
            assertThat(Sql.number(reader, first)).isEqualTo(99);
            commitOnBoth(db, transfer(0, 1));
            assertThat(balance(reader, 1)).isEqualTo(101);
            assertThat(Sql.number(reader, SUM)).isEqualTo(600);
            reader.commit();

            if (engine.isMySqlFamily()) {
                Sql.execute(reader, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
                commitOnBoth(db, transfer(0, 1));
                assertThat(List.of(balance(reader, 1), balance(reader, 0))).containsExactly(102L, 98L);
                reader.commit();
            }

            // The index entries of these rows are on db0, which the transaction has not read when they change.
            commitOnBoth(db, "INSERT INTO person VALUES (11, 1, 0, 0), (12, 1, 0, 0)");
            assertThat(Sql.number(reader, "SELECT COUNT(*) FROM person WHERE town = 1"))
                    .isEqualTo(2);
            commitOnBoth(db, "DELETE FROM person WHERE id = 11", "UPDATE person SET id = 13 WHERE id = 12");
            for (int id = 11; id <= 13; id++) {
                assertThat(Sql.column(reader, "SELECT town FROM person WHERE id = ?", id))
                        .isEqualTo(id == 13 ? List.of() : List.of("1"));
            }
        }
    }

    private static void assertFailsToSerialize(Callable<Long> read) {
        assertThatThrownBy(read::call)
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("40001"));
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL, Engine.H2})
    void readsGetThroughBesideConstantCommits(Engine engine) throws Exception {
        try (Fixture db = open(engine);
                Connection stranger = otherProcess(db, "")) {
            // Rows of an era long past, which the first commit has folded while the reads go on.
            for (int node = 0; node < 2; node++) {
                Sql.execute(
                        db.node(node),
                        "INSERT INTO shard_commit_sums SELECT peer, own_tables, peer_tables, writer, -era, total FROM shard_commit_sums",
                        "UPDATE shard_commit_sums SET era = -era - 1000 WHERE era > 0");
            }
            AtomicBoolean done = new AtomicBoolean();
            Concurrently.threads(4, thread -> {
                if (thread > 0) {
                    try (Connection writer =
                            DriverManager.getConnection(Fixture.url(db.config().resolveSibling("other0.yaml")))) {
                        do {
                            commit(writer, transfer(2 * thread - 2, 2 * thread - 1));
                        } while (!done.get());
                    }
                    return;
                }
                try {
                    for (int i = 0; i < 30; i++) {
                        Connection reader = i % 2 == 0 ? db.sharded() : stranger;
                        assertThat(Sql.number(reader, SUM)).isEqualTo(600);
                        assertThat(Sql.number(reader, "SELECT SUM(DISTINCT balance + 1000000 * id) FROM account"))
                                .isEqualTo(15_000_600);
                    }
                } finally {
                    done.set(true);
                }
            });
            String old = "SELECT COUNT(*) FROM shard_commit_sums WHERE era < 0";
            Await.until("old rows are folded", () -> Sql.number(db.node(0), old) + Sql.number(db.node(1), old) == 0);
            assertThat(Sql.number(db.sharded(), SUM)).isEqualTo(600);
        }
    }
}
