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
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.Trap;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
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
            assertThatOneNodeIsReadAfterOwnCommit(db);
        }
    }

    /** The driver gives up waiting after half a second, which a slow machine may take to let the commit pass. */
    private static void assertThatOneNodeIsReadAfterOwnCommit(Fixture db) throws Exception {
        long before = balance(db.sharded(), 1);
        try (Connection reader = db.connect()) {
            long began = System.nanoTime();
            Trap follower = CommitStep.BEFORE_FOLLOWER_COMMITS.trap(db);
            Future<Boolean> writer = Concurrently.start(() -> {
                commit(db.sharded(), transfer(0, 1));
                return true;
            });
            follower.await();
            FutureTask<Boolean> read = new FutureTask<>(
                    () -> balance(reader, 1) == before + 1 || System.nanoTime() - began >= 500_000_000);
            Thread thread = new Thread(read);
            thread.start();
            Await.until(
                    "the read ends or waits", () -> read.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
            follower.pass();
            Concurrently.get(writer);
            assertThat(Concurrently.get(read)).isTrue();
        }
    }

    @OnEngines(Engine.POSTGRESQL)
    void aLookUpLeavesItsNodeOutOfAReadCommittedTransaction(Engine engine) throws SQLException {
        try (Fixture db = open(engine);
                Connection client = db.connect()) {
            db.both("INSERT INTO person SELECT n, 0, n, 0 FROM generate_series(4, 20) n");
            client.setAutoCommit(false);
            client.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            for (int id = 4; id <= 20; id++) {
                assertThat(Sql.update(client, "UPDATE person SET visits = 7 WHERE id = " + id))
                        .isEqualTo(1);
                assertThat(Sql.number(client, "SELECT visits FROM person WHERE id = " + id))
                        .isEqualTo(7);
            }
            String open =
                    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'";
            assertThat(Sql.rows(db.node(0), open)).isNotEmpty();
            Await.until(
                    "db1 has no transaction", () -> Sql.rows(db.node(1), open).isEmpty());
            // Its own entries are read where it has written them.
            Sql.update(client, "UPDATE person SET id = id + 100, town = 1 WHERE id > 3");
            for (int id = 104; id <= 120; id++) {
                assertThat(Sql.number(client, "SELECT town FROM person WHERE id = " + id))
                        .isEqualTo(1);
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

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL})
    void aTransactionThatHasWrittenJoinsInOneState(Engine engine) throws Exception {
        String visit = "UPDATE person SET visits = visits + 1 WHERE town = 0";
        String repoint = "UPDATE person SET account = 4 WHERE town = 0 AND id = 2";
        try (Fixture db = open(engine);
                Connection reader = otherProcess(db, "")) {
            db.both("CREATE TABLE fee (account INT PRIMARY KEY, v INT)", "INSERT INTO fee VALUES (2, 0), (4, 0)");
            reader.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            reader.setAutoCommit(false);
            Sql.update(reader, "UPDATE account SET balance = balance WHERE id = 0");

            // Each of these transactions is on db0 alone, and keeps the total at 100.
            String total = "SELECT p.visits + a.balance FROM person p JOIN account a ON a.id = p.account";
            for (String query : List.of(
                    total + " WHERE p.town = 0 AND p.id = 2", total + " WHERE p.visits >= 0 AND p.account = 2")) {
                Sql.rows(reader, query);
                assertThat(interrupted(
                                db, reader, query, 0, "account_2", same -> commitOnBoth(db, visit, transfer(2, 0)[0])))
                        .as(query)
                        .containsExactly("100");
            }
            String inPlace = "SELECT SUM(f.v + a.balance) FROM account a JOIN fee f ON f.account = a.id";
            Sql.rows(reader, inPlace);
            assertThat(interrupted(db, reader, inPlace, 0, "fee", same -> {
                        commitOnBoth(db, "UPDATE fee SET v = v + 1 WHERE account = 2", transfer(2, 0)[0]);
                    }))
                    .isEqualTo(Sql.rows(db.plain(), inPlace));

            // The join key changes after the rows that it led to were fetched.
            String joined = JOIN + " ORDER BY p.id";
            assertThat(interrupted(db, reader, joined, 0, "shard_member", same -> commitOnBoth(db, repoint)))
                    .isEqualTo(Sql.rows(db.plain(), joined));
        }
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL, Engine.H2})
    void valuesKeepTheirTypesBesideATransactionsOwnWrites(Engine engine) throws Exception {
        String own =
                engine.isMySqlFamily() ? "u BIGINT UNSIGNED, f FLOAT, b BIT(9)" : "u NUMERIC(20), f REAL, b BOOLEAN";
        try (Fixture db = open(engine)) {
            db.both(
                    "DROP TABLE note",
                    "CREATE TABLE note (id INT PRIMARY KEY, c CHAR(4), d DECIMAL(9, 3), t TIMESTAMP(3), " + own + ")",
                    "INSERT INTO note VALUES (2, 'é', 1.5, '2020-01-02 03:04:05.678', 18446744073709551615, 0.1, TRUE)");
            for (Connection connection : List.of(db.plain(), db.sharded())) {
                connection.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
                connection.setAutoCommit(false);
            }
            db.both("UPDATE account SET balance = balance + id", "UPDATE person SET visits = 7");
            db.assertSame("SELECT p.id, n.*, a.balance FROM person p LEFT JOIN note n ON n.id = p.account"
                    + " JOIN account a ON a.id = p.id WHERE p.town = 0 ORDER BY p.id");
            db.assertSame(
                    "SELECT CONCAT('n', id % 3), SUM(balance) FROM account GROUP BY CONCAT('n', id % 3) ORDER BY 1");
            db.assertSame("SELECT id, REPEAT('x', id) FROM account ORDER BY id LIMIT 5");
            db.assertSame("SELECT id, visits FROM person WHERE id IN (1, 2) ORDER BY id");
            db.sharded().setAutoCommit(true);
            db.plain().setAutoCommit(true);
            // Brief totals come to carry the sums, and a join to begin on its usual nodes together.
            for (int i = 0; i < 12; i++) {
                db.assertSame("SELECT SUM(balance), SUM(balance), COUNT(*), MAX(balance) FROM account WHERE id < ?", i);
                db.assertSame(JOIN + " ORDER BY p.id");
            }
        }
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL})
    void queriesThatCarryTheSumsSeeNoHalfCommit(Engine engine) throws Exception {
        try (Fixture db = open(engine);
                Connection reader = otherProcess(db, "")) {
            for (String query : List.of(
                    SUM,
                    "SELECT id, balance FROM account ORDER BY id DESC LIMIT 6",
                    "SELECT p.id, a.balance FROM person p JOIN account a ON a.id = p.account WHERE p.town = 0")) {
                List<String> before = Sql.rows(db.plain(), query);
                // Only a query that carries them has this expression.
                Trap first = db.proxy(0).trapReply("-total END");
                Trap second = db.proxy(1).trapRequest("-total END");
                Future<List<String>> last = Concurrently.start(() -> {
                    while (true) {
                        List<String> rows = Sql.rows(reader, query);
                        if (second.hasSprung()) {
                            return rows;
                        }
                        assertThat(rows).containsExactlyInAnyOrderElementsOf(before);
                    }
                });
                second.await();
                first.await().pass();
                commitOnBoth(db, transfer(2, 1));
                second.pass();
                assertThat(Concurrently.get(last))
                        .as(query)
                        .containsExactlyInAnyOrderElementsOf(Sql.rows(db.plain(), query));
            }
        }
    }

    @OnEngines({Engine.MARIADB, Engine.POSTGRESQL})
    void neitherTheCacheNorACounterShowsHalfACommit(Engine engine) throws Exception {
        String tables = "redis: {url: \"" + RedisServer.sharedUrl() + "\"}\n"
                + "tables: {account: {key: id, rule: {type: mod, count: 2}, cache: {ttl: 1h}, counters: [balance]}}\n";
        try (Fixture db = Fixture.builder(engine)
                        .yaml(tables)
                        .proxied()
                        .urlOptions(engine == Engine.POSTGRESQL ? "?prepareThreshold=0" : "")
                        .create();
                Connection reader = DriverManager.getConnection(Fixture.url(db.writeConfig("other.yaml", tables)))) {
            db.both("CREATE TABLE account (id INT PRIMARY KEY, balance INT)", "INSERT INTO account VALUES (0, 7)");
            int round = 0;
            for (String query :
                    List.of(SUM, "SELECT COUNT(*) FROM account", "SELECT COUNT(*) FROM account WHERE balance = 7")) {
                Await.until("Redis has the answer", () -> {
                    Sql.number(reader, query);
                    Trap asked = db.proxy(0).trapRequest("account_0").pass();
                    Sql.number(reader, query);
                    return !asked.hasSprung();
                });
                round += 2;
                List<String> writes = List.of(
                        "INSERT INTO account VALUES (" + round + ", 7)",
                        "INSERT INTO account VALUES (" + (round + 1) + ", 7)");
                long during = duringHalfACommit(db, writes, () -> Sql.number(reader, query));
                assertThat(List.of(during, Sql.number(reader, query)))
                        .as(query)
                        .containsOnly(Sql.number(db.plain(), query));
            }
        }
    }

    @OnEngines(Engine.POSTGRESQL)
    void thePartsOfAWithClauseThatWritesSeeOneState(Engine engine) throws Exception {
        String chain = "WITH p AS (SELECT visits FROM person WHERE town = 0 AND id = 2),"
                + " n AS (UPDATE note SET v = v + 1 WHERE id = 0 RETURNING v)"
                + " SELECT p.visits + a.balance FROM p, n, account a WHERE a.id = 2";
        String visit = "UPDATE person SET visits = visits + 1 WHERE town = 0";
        try (Fixture db = open(engine);
                Connection reader = otherProcess(db, "")) {
            Sql.rows(reader, chain);
            for (boolean autoCommit : List.of(true, false)) {
                reader.setAutoCommit(autoCommit);
                assertThat(interrupted(
                                db, reader, chain, 0, "note_0", same -> commitOnBoth(db, visit, transfer(2, 0)[0])))
                        .containsExactly("100");
                assertThat(reader.getTransactionIsolation()).isEqualTo(TRANSACTION_READ_COMMITTED);
            }
            reader.commit();
            assertThat(Sql.number(reader, "SELECT v FROM note WHERE id = 0")).isEqualTo(3);

            String archive = "WITH copied AS (INSERT INTO note SELECT id, balance FROM account WHERE id > 3),"
                    + " gone AS (DELETE FROM account WHERE id > 3 RETURNING id) SELECT COUNT(*) FROM gone";
            Trap deletion = db.proxy(0).trapRequest("id > 3 RETURNING");
            Future<Long> archived = Concurrently.start(() -> Sql.number(reader, archive));
            deletion.await();
            Future<Integer> late =
                    Blocked.start(db, () -> Sql.update(db.sharded(), "INSERT INTO account VALUES (7, 0)"));
            deletion.pass();
            assertThat(Concurrently.get(archived)).isEqualTo(2);
            reader.commit();
            assertThat(Concurrently.get(late)).isOne();
            assertThat(Sql.rows(reader, "SELECT id FROM note WHERE id > 3 ORDER BY id"))
                    .containsExactly("4", "5");
            assertThat(Sql.rows(reader, "SELECT id FROM account WHERE id > 3")).containsExactly("7");
        }
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL})
    void aPageAndItsTotalAreOfOneState(Engine engine) throws Exception {
        try (Fixture db = open(engine);
                Connection reader = otherProcess(db, "")) {
            reader.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
            reader.setAutoCommit(false);
            int id = 10;
            for (String lock : List.of("", " FOR UPDATE")) {
                // Its own write keeps it from reading db0 in a snapshot.
                Sql.update(reader, "UPDATE account SET balance = balance WHERE id = 0");
                String query = "SELECT SQL_CALC_FOUND_ROWS id + 0 FROM account LIMIT 99" + lock;
                String insert = "INSERT INTO account VALUES (" + id + ", 0)";
                Sql.rows(reader, query);
                List<String> page = interrupted(db, reader, query, 0, "id + 0", same -> db.both(insert));
                assertThat(Sql.number(reader, "SELECT FOUND_ROWS()")).as(query).isEqualTo(page.size());
                reader.commit();
                id += 2;
            }
        }
    }

    @OnEngines(Engine.H2)
    void aLargeTableIsReadInTheSameStateOrNotAtAll(Engine engine) throws Exception {
        String insert = "INSERT INTO total SELECT COUNT(*) FROM account a JOIN big b ON b.id > a.balance";
        try (Fixture db = Fixture.create(engine, 2, TABLES + "limits: {staged-rows: 1000}")) {
            db.both(
                    "CREATE TABLE account (id INT PRIMARY KEY, balance INT)",
                    "INSERT INTO account VALUES (0, 0), (1, 0)",
                    "CREATE TABLE total (n BIGINT)");
            Sql.execute(
                    db.sharded(),
                    "CREATE TABLE big (id BIGINT)",
                    "INSERT INTO big SELECT X FROM SYSTEM_RANGE(1, 100001)");
            assertThat(db.assertFails("54000", insert).getMessage()).contains("REPEATABLE READ");
            db.sharded().setTransactionIsolation(TRANSACTION_REPEATABLE_READ);
            commit(db.sharded(), insert);
            assertThat(Sql.column(db.sharded(), "SELECT n FROM total")).containsExactly("200002");
        }
    }

    @OnEngines(Engine.H2)
    void repeatableReadAsTheServersDefaultCoversAllTables(Engine engine) throws Exception {
        try (Fixture db = Fixture.builder(engine)
                        .yaml(TABLES)
                        .urlOptions(";INIT=SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                        .create();
                Connection reader = db.connect()) {
            db.both(
                    "CREATE TABLE account (id INT PRIMARY KEY, balance INT)",
                    "INSERT INTO account VALUES (0, 100), (2, 100)");
            assertThat(reader.getTransactionIsolation()).isEqualTo(TRANSACTION_REPEATABLE_READ);
            reader.setAutoCommit(false);
            assertThat(balance(reader, 0)).isEqualTo(100);
            commitOnBoth(db, transfer(0, 2));
            assertThat(balance(reader, 2)).isEqualTo(100);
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

    @OnEngines({Engine.MARIADB, Engine.MYSQL, Engine.POSTGRESQL, Engine.H2})
    void sumsThatAreRememberedMissNoCommit(Engine engine) throws Exception {
        try (Fixture db = open(engine);
                Connection reader = otherProcess(db, "")) {
            // So many kinds of commits, with a third node, that only their tally is read the second time.
            for (int node = 0; node < 2; node++) {
                Sql.execute(
                        db.node(node),
                        "INSERT INTO shard_commit_sums SELECT 1, seq, 1, 0, 0, 1 FROM " + Sql.numbers(engine, 40));
            }
            reader.setTransactionIsolation(TRANSACTION_REPEATABLE_READ);
            reader.setAutoCommit(false);
            for (int i = 0; i < 2; i++) {
                assertThat(balance(reader, 0) + balance(reader, 1)).isEqualTo(200);
                reader.commit();
            }
            assertThat(balance(reader, 0)).isEqualTo(100);
            commit(db.sharded(), transfer(0, 1));
            assertFailsToSerialize(() -> balance(reader, 1));
            reader.rollback();
            assertThat(List.of(balance(reader, 0), balance(reader, 1))).containsExactly(99L, 101L);
        }
    }

    @OnEngines({Engine.MARIADB, Engine.MYSQL})
    void aBroadcastTableIsReadInTheSnapshotThatTheTransactionHas(Engine engine) throws Exception {
        try (Fixture db = open(engine);
                Connection reader = db.connect()) {
            reader.setAutoCommit(false);
            assertThat(balance(reader, 0)).isEqualTo(100);
            Sql.rows(reader, "SELECT balance FROM account WHERE id = 1 FOR UPDATE");
            commit(db.sharded(), "UPDATE rate SET v = 2");
            assertThat(Sql.number(reader, "SELECT v FROM rate")).isEqualTo(1);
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
                    stranger.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
                    stranger.setAutoCommit(false);
                    Sql.update(stranger, "INSERT INTO account VALUES (6, 1), (7, 1)");
                    String joined =
                            "SELECT SUM(a.balance + b.balance) FROM account a JOIN account b ON b.id = 7 - a.id";
                    for (int i = 0; i < 5; i++) {
                        assertThat(Sql.number(stranger, joined)).isEqualTo(1204);
                    }
                    stranger.rollback();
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
