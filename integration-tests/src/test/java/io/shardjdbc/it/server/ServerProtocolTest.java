package io.shardjdbc.it.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.JdbcConnection;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Pool;
import io.shardjdbc.internal.server.config.ServerConfig;
import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Ports;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What clients do besides sending one statement after another. The tests share a server with small pools. */
class ServerProtocolTest {
    private static final Engine ENGINE =
            Engine.tested(Engine.MYSQL_MARIADB_DRIVER).findFirst().orElse(Engine.MARIADB);

    /** For each way of counting rows. */
    private static final int POOL = 3;

    private static final String MANY_ROWS = "SELECT REPEAT('x', 1000) FROM " + Sql.numbers(ENGINE, 20_000);

    private static final byte[] QUIT = {1};

    private static Fixture db;
    private static Served served;
    private static Connection web;

    @BeforeAll
    static void start() throws SQLException, IOException {
        db = Fixture.builder(ENGINE)
                .nodeOptions("pool: {maximumPoolSize: " + 2 * POOL + "}")
                .yaml("tables: {t: {key: id, rule: {type: mod, count: 4}}}" + Served.USERS)
                .create();
        served = Served.start(db.config());
        web = served.connect("");
        String create =
                "CREATE TABLE t (id BIGINT PRIMARY KEY AUTO_INCREMENT, v INT, s VARCHAR(20), b BLOB) CHARSET utf8mb4";
        Sql.execute(web, create);
        Sql.execute(db.plain(), create);
    }

    @BeforeEach
    void fill() throws SQLException {
        for (Connection each : List.of(web, db.plain())) {
            Sql.execute(each, "DELETE FROM t", "INSERT INTO t (id, v) VALUES (1, 10), (2, 20), (3, 30)");
        }
    }

    @AfterAll
    static void stop() throws SQLException {
        served.close();
        db.close();
    }

    @Test
    void takesBothPluginsWithAndWithoutTls() throws SQLException {
        for (String plugin : List.of("mysql_native_password", "caching_sha2_password")) {
            for (String tls : List.of("DISABLED", "REQUIRED")) {
                String path = "shop?sslMode=" + tls + "&defaultAuthenticationPlugin=" + plugin;
                try (Connection client = served.connect("mysql", "web", path)) {
                    assertThat(Sql.rows(client, "SELECT USER(), DATABASE()")).containsExactly("web@127.0.0.1|shop");
                }
            }
        }
        assertThatThrownBy(() -> DriverManager.getConnection(
                        "jdbc:mysql://" + Ports.HOST + ":" + served.port(), "other", "web-pw"))
                .hasMessageContaining("Access denied for user 'other'");
        assertThatThrownBy(() -> served.connect("mysql", "web", "mysql")).hasMessageContaining("to database 'mysql'");
    }

    @Test
    void countsFoundOrChangedRowsAsTheClientAsks() throws SQLException {
        for (String option : List.of("useAffectedRows=true", "useAffectedRows=false")) {
            try (Connection client = served.connect(option);
                    Connection plain =
                            DriverManager.getConnection(db.plainUrl() + "?" + option, Server.USER, Server.PASSWORD)) {
                for (String sql : List.of(
                        "UPDATE t SET v = 10 WHERE id = 1",
                        "UPDATE t SET v = 20",
                        "UPDATE t SET v = 20 ORDER BY id LIMIT 2",
                        "UPDATE t SET id = IF(id = 3, 4, id)",
                        "INSERT INTO t (id, v) VALUES (1, 20), (2, 21), (3, 1) ON DUPLICATE KEY UPDATE v = VALUES(v)",
                        "DELETE FROM t WHERE id = 4")) {
                    assertThat(Sql.update(client, sql)).as(option + " " + sql).isEqualTo(Sql.update(plain, sql));
                }
            }
        }
    }

    @Test
    void reportsIdsWarningsAndTheNodesErrors() throws SQLException, IOException {
        try (Statement statement = web.createStatement()) {
            statement.execute("INSERT INTO t (v) VALUES (77), (78)", Statement.RETURN_GENERATED_KEYS);
            ResultSet keys = statement.getGeneratedKeys();
            assertThat(keys.next()).isTrue();
            assertThat(keys.getLong(1))
                    .isEqualTo(Sql.number(web, "SELECT LAST_INSERT_ID()"))
                    .isEqualTo(Sql.number(web, "SELECT id FROM t WHERE v = 77"));
        }
        for (String sql : List.of(
                "INSERT IGNORE INTO t (id) VALUES (1), (2)",
                "SELECT CAST('x' AS SIGNED), CAST('y' AS SIGNED) FROM t WHERE id = 1")) {
            try (RawClient client = served.raw()) {
                client.query(sql);
                assertThat(client.warnings).as(sql).isEqualTo(2);
                assertThat(client.query("SHOW WARNINGS"))
                        .filteredOn(packet -> packet.contains("Warning"))
                        .hasSize(2);
            }
        }
        SQLException duplicate = Served.failure(web, "INSERT INTO t (id) VALUES (1)");
        assertThat(duplicate.getErrorCode() + " " + duplicate.getSQLState()).isEqualTo("1062 23000");
        assertThat(Served.failure(web, "SELECT * FROM missing").getMessage())
                .endsWith("Table 'shop.missing' doesn't exist");
        assertThat(Sql.rows(web, "SHOW ERRORS")).singleElement().asString().contains("1146", "shop.missing");
        assertThat(Served.failure(web, "CHECKSUM TABLE t").getSQLState()).isEqualTo("0AS00");
    }

    @Test
    void runsSeveralStatementsOnlyForAClientThatAsks() throws SQLException {
        String script =
                "UPDATE t SET v = 1 WHERE id = 1; CREATE PROCEDURE two() BEGIN IF 1 THEN SELECT 'a;'; END IF; SELECT 2; END;"
                        + " CALL two(); SET sql_mode = 'NO_BACKSLASH_ESCAPES'; SELECT '\\'; SELECT missing; DELETE FROM t";
        assertThat(Served.failure(web, script).getErrorCode()).isEqualTo(1064);
        assertThat(Sql.number(web, "SELECT SUM(v) FROM t")).isEqualTo(60);
        try (Connection client = served.connect("allowMultiQueries=true");
                Statement statement = client.createStatement()) {
            List<String> results = new ArrayList<>();
            for (boolean rows = statement.execute(script.substring(0, script.indexOf("; SELECT missing")));
                    rows || statement.getUpdateCount() >= 0;
                    rows = statement.getMoreResults()) {
                results.add(
                        rows ? Answer.of(statement.getResultSet()).rows().toString() : "" + statement.getUpdateCount());
            }
            assertThat(String.join(" ", results).replace("L", "")).isEqualTo("1 0 [('a;')] [(2)] 0 0 [('\\')]");
            assertThat(Served.failure(client, "SELECT missing; DELETE FROM t").getErrorCode())
                    .isEqualTo(1054);
        }
        assertThat(Sql.number(web, "SELECT SUM(v) FROM t")).isEqualTo(51);
    }

    @Test
    void preparesStatementsWithCursorsLongValuesAndLimits() throws SQLException {
        byte[] bytes = new byte[50_000];
        new Random(1).nextBytes(bytes);
        try (Connection client = served.connect("mysql", "web", "shop?useCursorFetch=true&characterEncoding=GBK");
                PreparedStatement insert = client.prepareStatement("INSERT INTO t VALUES (?, ?, ?, ?)");
                PreparedStatement select = client.prepareStatement("SELECT id, s, b FROM t WHERE id > ? ORDER BY id")) {
            assertThat(select.getMetaData().getColumnTypeName(1)).isEqualTo("BIGINT");
            insert.setLong(1, 4);
            insert.setNull(2, Types.INTEGER);
            insert.setString(3, "中'文");
            insert.setBinaryStream(4, new ByteArrayInputStream(bytes));
            assertThat(insert.executeUpdate()).isOne();
            select.setFetchSize(1);
            select.setInt(1, 1);
            ResultSet rows = select.executeQuery();
            for (int id = 2; id <= 4; id++) {
                assertThat(rows.next()).isTrue();
                assertThat(rows.getInt(1)).isEqualTo(Sql.number(client, "SELECT id FROM t WHERE id = ?", id));
            }
            assertThat(rows.getString(2)).isEqualTo("中'文");
            assertThat(rows.getBytes(3)).isEqualTo(bytes);
            assertThat(rows.next()).isFalse();
        }
        for (String driver : List.of("mysql", "mariadb")) {
            try (Connection client = served.connect(driver, "web", "shop");
                    Statement statement = client.createStatement()) {
                statement.setMaxRows(2);
                statement.setQueryTimeout(60);
                assertThat(Answer.of(statement.executeQuery("SELECT id FROM t ORDER BY id"))
                                .rows())
                        .containsExactly("(1L)", "(2L)");
            }
        }
        try (Connection client = served.connect("useServerPrepStmts=true")) {
            assertThat(Sql.update(client, "UPDATE t SET s = ? WHERE id = ?", 7.0, 1.0))
                    .isOne();
            assertThat(Sql.column(client, "SELECT s FROM t ORDER BY id LIMIT ?, ?", 0.0, "1"))
                    .containsExactly("7");
        }
        Sql.execute(web, "SET @q = 'SELECT SUM(v) FROM t WHERE id > ?', @least = 1", "PREPARE total FROM @q");
        assertThat(Sql.number(web, "EXECUTE total USING @least")).isEqualTo(50);
        Sql.execute(web, "DEALLOCATE PREPARE total");
        assertThat(Served.failure(web, "EXECUTE total").getErrorCode()).isEqualTo(1243);
    }

    @Test
    void aNodeKeepsAFewPreparedQueriesAndNoneThatFailed() throws SQLException {
        try (Connection client = served.connect("useServerPrepStmts=true")) {
            // The transaction stays on one connection to the default node, whose counters it can read.
            Sql.execute(client, "BEGIN", "SELECT v FROM t WHERE id = 2");
            long prepared = nodeCounter(client, "Com_stmt_prepare");
            for (int run = 0; run < 3; run++) {
                assertThat(Sql.number(client, "SELECT v + ? FROM t WHERE id = ?", run, 2))
                        .isEqualTo(20 + run);
            }
            assertThat(nodeCounter(client, "Com_stmt_prepare")).isEqualTo(prepared + 1);

            String fails = "SELECT (SELECT 1 UNION SELECT ?) FROM t WHERE id = 2";
            for (int text = 0; text < 100; text++) {
                assertThat(Sql.number(client, "SELECT v + " + text + " FROM t WHERE id = ?", 2))
                        .isEqualTo(20 + text);
                assertThatThrownBy(() -> Sql.number(client, fails, 2)).hasMessageContaining("more than 1 row");
            }
            assertThat(Sql.number(client, fails, 1)).isOne();
            assertThat(nodeCounter(client, "Com_stmt_prepare")
                            - nodeCounter(client, "Com_stmt_reprepare")
                            - nodeCounter(client, "Com_stmt_close"))
                    .isLessThanOrEqualTo(Sql.number(client, "SELECT @@max_prepared_stmt_count DIV @@max_connections"));
        }
    }

    @Test
    void aTextInOrderByIsAConstantOnEveryRoute() throws SQLException {
        Sql.execute(web, "INSERT INTO t (id, v) VALUES (5, 50)");
        try (Connection client = served.connect("useServerPrepStmts=true")) {
            assertThat(Sql.column(client, "SELECT id FROM t WHERE id IN (1, 5) ORDER BY ?, id DESC", "1"))
                    .containsExactly("5", "1");
            assertThat(Sql.column(client, "SELECT id FROM t ORDER BY v IS NULL, (?), id DESC", "1"))
                    .containsExactly("5", "3", "2", "1");
        }
    }

    private static long nodeCounter(Connection client, String name) throws SQLException {
        return Long.parseLong(Sql.rows(client, "SHOW SESSION STATUS LIKE '" + name + "'")
                .get(0)
                .split("\\|", -1)[1]);
    }

    @Test
    void resettingOrChangingTheUserLeavesNothingOfTheSession() throws SQLException {
        try (Connection client = served.connect("mysql", "web", "shop")) {
            JdbcConnection connectorJ = client.unwrap(JdbcConnection.class);
            for (String user : List.of("web", "other")) {
                Sql.execute(client, "SET @a = 1", "BEGIN", "DELETE FROM t");
                if (user.equals("web")) {
                    connectorJ.resetServerState();
                } else {
                    connectorJ.changeUser(user, user + "-pw");
                }
                assertThat(client.isValid(0)).isTrue();
                assertThat(Sql.rows(client, "SELECT @a, USER(), COUNT(*) FROM t"))
                        .containsExactly("NULL|" + user + "@127.0.0.1|3");
            }
            assertThatThrownBy(() -> connectorJ.changeUser("web", "wrong")).isInstanceOf(SQLException.class);
            assertThat(client.isValid(0)).isFalse();
        }
    }

    @Test
    void aUserSeesAndKillsOnlyItsOwnSessions() throws Exception {
        try (RawClient sleeper = served.raw();
                Connection other = served.connect("mariadb", "other", "shop")) {
            sleeper.sendQuery("SELECT SLEEP(1000) FROM t WHERE id = 1");
            awaitOnNode("SELECT SLEEP(1000)");
            String line = Sql.rows(web, "SHOW FULL PROCESSLIST").stream()
                    .filter(row -> row.contains("SLEEP(1000)"))
                    .findFirst()
                    .orElseThrow();
            String id = line.substring(0, line.indexOf('|'));
            assertThat(Sql.column(other, "SHOW PROCESSLIST")).isEqualTo(Sql.column(other, "SELECT CONNECTION_ID()"));
            assertThat(Served.failure(other, "KILL " + id).getErrorCode()).isEqualTo(1095);
            assertThat(Served.failure(web, "KILL 999999").getErrorCode()).isEqualTo(1094);
            Sql.execute(web, "KILL QUERY " + id);
            assertThat(sleeper.result()).last().isEqualTo("error 1317");
            assertThat(sleeper.query("SELECT 7")).last().isEqualTo("\0017");
            Sql.execute(web, "KILL " + id);
            sleeper.awaitClose();
        }
    }

    private static void awaitOnNode(String start) {
        Await.until(start, () -> runningOnNodes(start) > 0);
    }

    private static long runningOnNodes(String start) throws SQLException {
        String sql = "SELECT COUNT(*) FROM information_schema.processlist WHERE db IN (?, ?) AND info LIKE ?";
        return Sql.number(db.plain(), sql, db.database(0).name(), db.database(1).name(), start + "%");
    }

    @Test
    void aClientThatVanishesIsRolledBackEvenWhileItWaits() throws Exception {
        try (RawClient client = served.raw()) {
            client.query("BEGIN");
            assertThat(client.query("UPDATE t SET v = 0")).containsExactly("ok");
            client.sendQuery("SELECT SLEEP(999)");
            awaitOnNode("SELECT SLEEP(999)");
        }
        assertThat(Sql.column(web, "SELECT v FROM t ORDER BY id FOR UPDATE")).containsExactly("10", "20", "30");
    }

    @Test
    void aResultWithoutEndStopsOnTheNodeWhenItsClientHasGone() throws Exception {
        String numbers = Sql.numbers(ENGINE, 100_000);
        String endless = "SELECT 'endless' FROM (SELECT seq FROM %s) a, (SELECT seq FROM %1$s) b".formatted(numbers);
        try (RawClient client = served.raw()) {
            client.sendQuery(endless);
            client.read();
            awaitOnNode("SELECT 'endless'");
        }
        Await.until("the node has stopped", () -> runningOnNodes("SELECT 'endless'") == 0);
    }

    @Test
    void idleAndSlowClientsHoldNoConnectionToANode() throws Exception {
        List<RawClient> clients = new ArrayList<>();
        for (int i = 0; i <= POOL; i++) {
            clients.add(new RawClient(served.port()).logIn("web", "web-pw", "shop"));
            assertThat(clients.get(i).query("SELECT v FROM t ORDER BY id")).hasSize(4);
        }
        for (RawClient stalled : clients.subList(0, POOL)) {
            stalled.sendQuery(MANY_ROWS);
            stalled.read();
        }
        assertThat(clients.get(POOL).query("SELECT v FROM t ORDER BY id")).hasSize(4);
        for (int packet = 0; packet < 20_002; packet++) {
            assertThat(clients.get(0).read().length > 1000).isEqualTo(packet >= 2);
        }
        for (RawClient client : clients) {
            client.close();
        }
    }

    @Test
    void sendsRowsThatFillSeveralFrames() throws SQLException {
        // With their lengths, the first row's values fill one frame exactly.
        String sql = "SELECT REPEAT('x', 9000000), REPEAT('y', 7777206 + id) FROM t WHERE id < 3 ORDER BY id";
        assertThat(Sql.rows(web, sql).equals(Sql.rows(db.plain(), sql))).isTrue();
    }

    @Test
    void loadsALocalFile(@TempDir Path folder) throws SQLException, IOException {

        Path csv = Files.writeString(
                folder.resolve("a.csv"),
                "id,v,s\r\n4,\\N,\"a,\"\"b\"\"\r\nc\"\r\n5,7,中\\t\r\n1,1,twin\r\n6,NULL,\"NULL\"\r\n7,8");
        Path tabs = Files.writeString(folder.resolve("b.txt"), "1\t5\tnew\t\\0\n8\t6\t\\\\\t\n");
        try (Connection client = served.connect("allowLocalInfile=true")) {
            assertThat(Sql.update(
                            client,
                            "LOAD DATA LOCAL INFILE '" + csv
                                    + "' INTO TABLE t CHARACTER SET utf8mb4 FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"'"
                                    + " LINES TERMINATED BY '\\r\\n' IGNORE 1 LINES (id, @v, s) SET v = @v * 2"))
                    .isEqualTo(4);
            assertThat(Sql.update(client, "LOAD DATA LOCAL INFILE '" + tabs + "' REPLACE INTO TABLE t"))
                    .isEqualTo(3);
            assertThat(Sql.number(client, "SELECT ROW_COUNT()")).isEqualTo(3);
            assertThat(Sql.rows(client, "SELECT id, v, s, HEX(b) FROM t WHERE id NOT IN (2, 3) ORDER BY id"))
                    .containsExactly(
                            "1|5|new|00",
                            "4|NULL|a,\"b\"\r\nc|NULL",
                            "5|14|中\t|NULL",
                            "6|NULL|NULL|NULL",
                            "7|16|NULL|NULL",
                            "8|6|\\|");
            assertThat(Served.failure(client, "LOAD DATA LOCAL INFILE '" + tabs + "' INTO TABLE t (missing)")
                            .getErrorCode())
                    .isEqualTo(1054);
            assertThat(Sql.number(client, "SELECT COUNT(*) FROM t")).isEqualTo(8);
        }
    }

    @Test
    void limitsPacketsAndPreparedStatements() throws IOException {
        try (RawClient client = served.raw()) {
            int prepared = 0;
            do {
                client.send(0, RawClient.command(RawClient.PREPARE, "DO 1".getBytes(UTF_8)));
            } while (RawClient.errorCode(client.read()) == 0 && ++prepared < 10_000);
            assertThat(prepared).isEqualTo(4096);
            client.write(Arrays.copyOf(RawClient.frame(0, new byte[Served.MAX_PACKET + 1]), 4));
            assertThat(RawClient.errorCode(client.read())).isEqualTo(1153);
            client.awaitClose();
        }
    }

    @Test
    void limitsTheRowsOfAllCursorsTogether() throws SQLException {
        String twoMegabytes = MANY_ROWS + " LIMIT 2000";
        try (Connection client = served.connect("mysql", "web", "shop?useCursorFetch=true&defaultFetchSize=1");
                PreparedStatement second = client.prepareStatement(twoMegabytes + " ")) {
            try (PreparedStatement first = client.prepareStatement(twoMegabytes)) {
                assertThat(first.executeQuery().next()).isTrue();
                assertThatThrownBy(second::executeQuery).hasMessageContaining("--max-cursors");
                try (Connection other =
                                served.connect("mysql", "other", "shop?useCursorFetch=true&defaultFetchSize=1");
                        PreparedStatement own = other.prepareStatement(MANY_ROWS + " LIMIT 900")) {
                    assertThat(own.executeQuery().next()).isTrue();
                }
            }
            assertThat(second.executeQuery().next()).isTrue();
        }
    }

    @Test
    void limitsTheMemoryThatAllClientsHold() throws Exception {
        String large = "DO '" + "x".repeat(900_000) + "'";
        byte[] prepare = RawClient.command(RawClient.PREPARE, large.getBytes(UTF_8));
        try (Served small = Served.start(db.config());
                RawClient first = small.raw();
                RawClient second = small.raw();
                RawClient third = small.raw()) {
            assertThat(third.query("SET @a = REPEAT('x', 9000000)")).containsExactly("error 1152");
            third.awaitClose();
            for (RawClient client : List.of(first, second)) {
                client.send(0, prepare);
                assertThat(RawClient.errorCode(client.read())).isZero();
            }
            try (RawClient late = small.raw();
                    RawClient other = small.raw("other")) {
                byte[] more = RawClient.command(RawClient.PREPARE, ("DO 1" + ",1".repeat(15_000)).getBytes(UTF_8));
                late.send(0, more);
                assertThat(RawClient.errorCode(late.read())).isEqualTo(1461);
                other.send(0, more);
                assertThat(RawClient.errorCode(other.read())).isZero();
                assertThat(late.query("SELECT 7")).last().isEqualTo("\0017");
                late.write(Arrays.copyOf(RawClient.frame(0, prepare), 620_000));
                late.awaitClose();
            }
        }
        String relations = ", information_schema.columns".repeat(300);
        assertThat(Served.failure(web, "SELECT 1 FROM t" + relations).getMessage())
                .contains("at most 256");
    }

    @Test
    void aBusyClientMaySplitAndJoinItsPacketsAndIsRolledBackWhenItVanishes() throws Exception {
        byte[] ping = RawClient.frame(0, new byte[] {14});
        Random random = new Random(3);
        try (RawClient client = served.raw()) {
            client.query("BEGIN");
            client.query("UPDATE t SET v = 0");
            for (int i = 1; i <= 1090; i++) {
                int count = i % 100 == 0 ? 3 : 1;
                byte[] bytes = new String(ping, ISO_8859_1).repeat(count).getBytes(ISO_8859_1);
                int cut = count > 1 ? random.nextInt(bytes.length) : 0;
                client.write(Arrays.copyOf(bytes, cut));
                client.write(Arrays.copyOfRange(bytes, cut, bytes.length));
                for (; count > 0; count--) {
                    assertThat(client.read()).startsWith(0, 0, 0);
                }
            }
            client.sendQuery("SELECT SLEEP(998)");
            awaitOnNode("SELECT SLEEP(998)");
        }
        assertThat(Sql.column(web, "SELECT v FROM t ORDER BY id FOR UPDATE")).containsExactly("10", "20", "30");
    }

    @Test
    void bothWaysOfCountingRowsShareANodesLimit() throws SQLException {
        try (ServerConfig config = ServerConfig.open(db.config().toString())) {
            int lent = 0;
            for (boolean found : List.of(true, false)) {
                Pool pool = config.schemas()
                        .get(0)
                        .cluster(found)
                        .nodes()
                        .defaultNode()
                        .primary();
                while (pool.tryBorrow(Duration.ZERO, Cancellation.NEVER) != null) {
                    lent++;
                }
            }
            assertThat(lent).isEqualTo(2 * POOL);
        }
    }

    @Test
    void oneUserCannotTakeAllLoginsNorAllOfAPool() throws SQLException, IOException {
        try (Served small = Served.start(db.config(), 8, Await.PATIENCE, false);
                RawClient other = new RawClient(small.port())) {
            List<RawClient> clients = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                clients.add(small.raw());
            }
            try (RawClient surplus = new RawClient(small.port())) {
                surplus.send(1, surplus.login("web", "web-pw", "shop", RawClient.UTF8MB4));
                assertThat(RawClient.errorCode(surplus.read())).isEqualTo(1203);
            }
            for (RawClient client : clients.subList(0, POOL)) {
                client.query("BEGIN");
                assertThat(client.query("SELECT v FROM t WHERE id = 1")).last().isEqualTo("\00210");
            }
            assertThat(other.logIn("other", "other-pw", "shop").query("SELECT v FROM t WHERE id = 1"))
                    .last()
                    .isEqualTo("\00210");
            for (RawClient client : clients) {
                client.close();
            }
        }
    }

    @Test
    void limitsConnectionsAndTheTimeToLogIn() throws SQLException, IOException {
        try (Served small = Served.start(db.config(), 1, Duration.ofMillis(700), true)) {
            try (RawClient silent = new RawClient(small.port());
                    RawClient second = new RawClient(small.port())) {
                assertThat(RawClient.errorCode(second.greeting)).isEqualTo(1040);
                silent.awaitClose();
            }
            Await.until("a login without TLS is denied", () -> {
                try (RawClient client = new RawClient(small.port())) {
                    client.send(1, client.login("web", "web-pw", "", RawClient.UTF8MB4));
                    return RawClient.errorCode(client.read()) == 3159;
                }
            });
        }
    }

    @Test
    void aStopLetsStatementsAndTransactionsEnd() throws Exception {
        Served stopping = Served.start(db.config());
        try (RawClient idle = stopping.raw();
                RawClient writer = stopping.raw();
                RawClient waiter = stopping.raw()) {
            writer.query("BEGIN");
            writer.query("UPDATE t SET v = v + 1");
            waiter.sendQuery("UPDATE t SET v = v * 2 WHERE id = 1");
            awaitOnNode("%v * 2 WHERE");
            CompletableFuture<Void> stop = CompletableFuture.runAsync(stopping::close);
            idle.awaitClose();
            assertThat(writer.query("COMMIT")).containsExactly("ok");
            assertThat(waiter.result()).containsExactly("ok");
            stop.get();
        }
        assertThat(Sql.column(web, "SELECT v FROM t ORDER BY id")).containsExactly("22", "21", "31");
    }

    @Test
    void mangledPacketsEndOnlyTheirOwnConnection() throws IOException, SQLException {
        Random random = new Random(Long.getLong("fuzz.seed", 17));
        List<byte[]> commands = Stream.of(
                        "\3SELECT v, 'a\\'b' /* c */ FROM t WHERE id = 1",
                        "\26SELECT ?, ?, ? FROM t",
                        "\27\1\0\0\0\1\1\0\0\0\0\1\10\0\14\0\375\0\1\0\0\0\0\0\0\0\4\344\7\1\1\2ab",
                        "\30\1\0\0\0\2\0piece",
                        "\34\1\0\0\0\2\0\0\0",
                        "\32\1\0\0\0",
                        "\31\1\0\0\0",
                        "\21nobody\0\1xshop\0\55\0mysql_native_password\0",
                        "\4t\0",
                        "\2shop",
                        "\33\1\0",
                        "\37")
                .map(text -> text.getBytes(ISO_8859_1))
                .toList();
        long faults = served.server().faults();
        for (int round = 0; round < Integer.getInteger("fuzz.rounds", 300); round++) {
            try (RawClient client = new RawClient(served.port())) {
                if (round % 3 == 0) {
                    client.write(mangled(1, client.login("nobody", "x", "shop", RawClient.UTF8MB4), random));
                } else {
                    client.logIn("web", "web-pw", "shop").send(0, commands.get(1));
                    for (int i = 0; i < 4; i++) {
                        client.write(mangled(
                                0, commands.get(random.nextBoolean() ? 2 : random.nextInt(commands.size())), random));
                    }
                }
                client.send(0, QUIT);
                client.awaitCloseOrSilence();
            } catch (SocketException closedEarly) {
                // The server need not wait for the rest.
            }
        }
        assertThat(served.server().faults()).isEqualTo(faults);
        assertThat(Sql.number(web, "SELECT SUM(v) FROM t")).isEqualTo(60);
    }

    /** Mostly a sound frame around a damaged payload, which gets further than a damaged frame. */
    private static byte[] mangled(int sequence, byte[] payload, Random random) {
        int length = random.nextInt(4) == 0 ? random.nextInt(payload.length + 8) : payload.length;
        byte[] frame = RawClient.frame(sequence, Arrays.copyOf(payload, length));
        int from = length == 0 || random.nextInt(10) == 0 ? 0 : 4;
        for (int changes = random.nextInt(4); changes > 0; changes--) {
            frame[random.nextInt(from, frame.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt(0xfa, 0x102) : random.nextInt());
        }
        return frame;
    }
}
