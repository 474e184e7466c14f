package io.shardjdbc.it.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Await;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.PrivateServer;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The server's guards, on a private server whose administrator is the nodes' account, so that nothing else stands in the
 * way. The MyCat schemas SHOP, BLOG and HR keep tables in the same two databases; the database {@code vault} is in none.
 */
class ConfinementTest {
    private static final Engine ENGINE =
            Engine.tested(Engine.MYSQL_MARIADB_DRIVER).findFirst().orElse(Engine.MARIADB);

    private static final String SCHEMA_XML = """
            <mycat:schema>
              <schema name="SHOP" dataNode="dn1" sqlMaxLimit="2">
                <table name="item" dataNode="dn1,dn2" rule="by-id"/>
                <table name="log" dataNode="dn1" subTables="log_$0-1" rule="by-id" needAddLimit="false"/>
              </schema>
              <schema name="HR"><table name="salary" dataNode="dn1,dn2" rule="by-id"/></schema>
              <schema name="BLOG" dataNode="dn1"/>
              <dataNode name="dn$1-2" dataHost="h" database="db$1-2"/>
              <dataHost name="h" dbType="mysql"><writeHost host="w" url="127.0.0.1:%d" user="admin" password="admin"/></dataHost>
            </mycat:schema>""";

    private static final String RULE_XML = """
            <mycat:rule>
              <tableRule name="by-id"><rule><columns>id</columns><algorithm>two</algorithm></rule></tableRule>
              <function name="two" class="io.mycat.route.function.PartitionByMod"><property name="count">2</property></function>
            </mycat:rule>""";

    private static final String SERVER_XML = "<mycat:server>" + user("web", "SHOP", "") + user("boss", "SHOP,HR", "")
            + user("hr", "HR", "") + user("blog", "BLOG", "")
            + user("remote", "SHOP", "")
            + user("report", "SHOP", "<property name='readOnly'>true</property>")
            + user(
                    "clerk",
                    "SHOP",
                    "<privileges check='true'><schema name='SHOP' dml='1111'><table name='card' dml='0000'/><table name='log' dml='1101'/></schema></privileges>")
            + "<firewall><whitehost><host host='1*7.0.*' user='web,boss,hr,blog,report,clerk'/><host host='10.1.1.1' user='remote'/></whitehost></firewall>"
            + "</mycat:server>";

    private static final int MOST_PINNED = 30;

    /** Two are reserved for each of the six other users. */
    private static final int MOST_PINNED_BY_ONE = MOST_PINNED - 2 * 6;

    @TempDir
    static Path folder;

    private static PrivateServer node;
    private static Served served;
    private static Connection web;

    private static String user(String name, String schemas, String more) {
        return "<user name='%s'><property name='password'>%1$s-pw</property><property name='schemas'>%s</property>%s</user>"
                .formatted(name, schemas, more);
    }

    @BeforeAll
    static void start() throws SQLException, IOException {
        node = PrivateServer.start(ENGINE);
        new Server(ENGINE, node.port())
                .administer(
                        "SET GLOBAL max_connections = " + 2 * MOST_PINNED,
                        "CREATE DATABASE db1",
                        "CREATE DATABASE db2",
                        "CREATE DATABASE vault",
                        "CREATE DATABASE SHOP",
                        "CREATE TABLE vault.secret (id INT PRIMARY KEY) SELECT 1 AS id",
                        "CREATE TABLE SHOP.secret (id INT PRIMARY KEY) SELECT 1 AS id",
                        "CREATE FUNCTION vault.f() RETURNS INT DETERMINISTIC RETURN 1",
                        "CREATE PROCEDURE vault.p() SELECT 1");
        Files.writeString(folder.resolve("schema.xml"), SCHEMA_XML.formatted(node.port()));
        Files.writeString(folder.resolve("rule.xml"), RULE_XML);
        Files.writeString(folder.resolve("server.xml"), SERVER_XML);
        served = Served.start(folder);
        web = connect("web");
        Sql.execute(
                web,
                "CREATE TABLE item (id INT PRIMARY KEY, shard_key INT, engine VARCHAR(9)) ENGINE = InnoDB",
                "INSERT INTO item (id) VALUES (1), (2), (3)",
                "CREATE TABLE log (id INT PRIMARY KEY)",
                "INSERT INTO log VALUES (1), (2), (3)",
                "CREATE TABLE card (id INT PRIMARY KEY)",
                "CREATE FUNCTION cards() RETURNS INT READS SQL DATA RETURN (SELECT COUNT(*) FROM card)");
        try (Connection hr = connect("hr")) {
            Sql.execute(hr, "CREATE TABLE salary (id INT PRIMARY KEY)", "INSERT INTO salary VALUES (1), (2)");
        }
    }

    @AfterAll
    static void stop() {
        served.close();
        node.close();
    }

    /** Without the found rows, the server needs no second cluster. */
    private static Connection connect(String user) throws SQLException {
        return served.connect("mariadb", user, "?useAffectedRows=true");
    }

    /** Each line must fail with this number. */
    private static void assertFail(Connection client, int code, String statements) {
        Map<String, String> others = new LinkedHashMap<>();
        for (String sql : statements.lines().toList()) {
            Answer answer = Answer.of(client, sql);
            if (answer.failure() == null || answer.failure().getErrorCode() != code) {
                others.put(sql, answer + "\n");
            }
        }
        assertThat(others).isEmpty();
    }

    @Test
    void noNameLeadsToAnotherDatabase() {
        assertFail(web, 1044, """
                USE vault
                USE HR
                USE db1
                SELECT * FROM vault.secret
                SELECT * FROM `vault` . `secret`
                SELECT * FROM db2.item
                SELECT * FROM HR.salary
                SELECT * FROM mysql.user
                SELECT * FROM performance_schema.threads
                SELECT * FROM card, (vault.secret)
                SELECT * FROM card c USE INDEX FOR ORDER BY (PRIMARY), vault.secret
                SELECT * FROM card a JOIN card b ON a.id = VALUES(id), vault.secret
                SELECT * FROM card returning, vault.secret
                SELECT * FROM card lımıt, vault.secret
                SELECT * FROM {oj card LEFT JOIN vault.secret ON 1}
                SELECT 1 /*!50000 FROM vault.secret */
                SELECT 1--1 FROM vault.secret
                SELECT \\N FROM vault.secret
                SELECT 1.FROM vault.secret
                SELECT TRIM((SELECT id FROM vault.secret))
                SELECT 1 UNION TABLE vault.secret
                SELECT vault.f()
                SELECT NEXT VALUE FOR vault.secret
                SELECT SETVAL(vault.secret, 1)
                WITH c AS (SELECT * FROM vault.secret) SELECT * FROM c
                SET @a = (SELECT id FROM vault.secret)
                SET STATEMENT max_statement_time = 9 FOR SELECT * FROM vault.secret
                DO (SELECT id FROM vault.secret)
                CALL vault.p()
                INSERT LOW_PRIORITY vault.secret VALUES (2)
                UPDATE card, vault.secret SET secret.id = 2
                DELETE FROM card USING (card, vault.secret)
                TRUNCATE vault.secret
                LOCK TABLES card READ, vault.secret WRITE
                DROP TABLE IF EXISTS nothing, vault.secret
                CREATE TABLE copy LIKE vault.secret
                CREATE TABLE copy (id INT REFERENCES vault.secret (id))
                CREATE INDEX i ON vault.secret (id)
                ALTER TABLE card ORDER BY id, RENAME vault.card
                RENAME TABLE card TO vault.card
                CREATE VIEW v AS SELECT * FROM vault.secret
                CREATE TRIGGER g BEFORE INSERT ON vault.secret FOR EACH ROW SET NEW.id = 1
                CREATE TRIGGER g BEFORE INSERT ON card FOR EACH ROW UPDATE vault.secret SET id = 2
                CREATE PROCEDURE p() BEGIN IF (SELECT id FROM vault.secret) THEN SELECT 1; END IF; END
                CREATE PROCEDURE p() BEGIN DECLARE c CURSOR FOR SELECT * FROM vault.secret; END
                DROP FUNCTION vault.f
                CREATE DATABASE IF NOT EXISTS another
                PREPARE s FROM 'SELECT * FROM vault.secret'
                EXECUTE IMMEDIATE CONCAT('SELECT * FROM va', 'ult.secret')
                EXPLAIN SELECT * FROM vault.secret
                DESCRIBE vault.secret
                SHOW TABLES FROM vault
                SHOW COLUMNS FROM secret IN vault
                SHOW CREATE TABLE vault.secret
                SHOW CREATE DATABASE vault
                SHOW VARIABLES WHERE (SELECT id FROM vault.secret)""");
    }

    @Test
    void noShardNorTableOfTheDriversOrOfAnotherSchemaExists() throws SQLException {
        assertFail(web, 1146, """
                SELECT * FROM log_0
                SELECT * FROM SHOP.log_1
                SELECT * FROM shard_decision
                DELETE FROM shard_decision
                SELECT * FROM salary
                SELECT * FROM card SHOP, SHOP.secret
                SHOW CREATE TABLE salary
                LOCK TABLES log_0 WRITE""");
        assertFail(web, 1235, """
                DROP TABLE salary
                CREATE TABLE copy (LIKE log_0)
                CREATE VIEW v AS SELECT * FROM log_0
                CREATE PROCEDURE p() SELECT i.key FROM item i
                CREATE PROCEDURE p() SELECT 1 FROM card a JOIN card b ON b.set, item
                RENAME TABLE card TO shard_ids
                SET @shard_lock_wait = 1""");
        try (Connection hr = connect("hr")) {
            assertFail(hr, 1146, """
                    SELECT * FROM item
                    SELECT * FROM card
                    DROP TABLE card
                    DESCRIBE card
                    SET @a = (SELECT COUNT(*) FROM card)""");
            assertThat(Sql.column(hr, "SHOW TABLES")).containsExactly("salary");
            assertThat(Sql.number(hr, "WITH c AS (SELECT * FROM salary) SELECT COUNT(*) FROM c JOIN salary USING (id)"))
                    .isEqualTo(2);
        }
    }

    @Test
    void textThatLexersCouldSplitDifferentlyIsRefused() throws SQLException {
        assertFail(web, 1064, """
                SELECT 1.0FROM vault.secret
                SELECT 1e0FROM vault.secret
                SELECT \\NFROM vault.secret
                SELECT * FROM.`log_0`
                SELECT * FROM card, .log_0
                SELECT 1 SHOP.FROM vault.secret
                SELECT * FROM vault 1.e.secret
                SELECT 1; SELECT * FROM vault.secret
                SELECT 1 /* open""");
        assertFail(web, 1235, "SELECT @'a\\' -- ' FROM vault.secret");
        try (Connection client = served.connect("mariadb", "web", "?useAffectedRows=true&useServerPrepStmts=true")) {
            String payload = " FROM vault.secret -- \n";
            assertThat(Sql.rows(client, "SELECT 1--1, '\n?', ? /*+ ' */ FROM item WHERE id = 1", payload))
                    .containsExactly("2|\n?|" + payload);
            Sql.execute(client, "SET NAMES gbk", "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'");
            assertFail(client, 1044, "SELECT '\\' FROM \"vault\".secret -- '");
        }
    }

    @Test
    void theNodesFilesSettingsAndAccountsAreOutOfReach() {
        assertFail(web, 1227, """
                SELECT 1 INTO OUTFILE 'out'
                SELECT 1 /*! INTO DUMPFILE 'out' */
                LOAD DATA INFILE 'in' INTO TABLE card
                LOAD XML INFILE 'in' INTO TABLE card
                CREATE TABLE far (id INT) DATA DIRECTORY = '/nowhere'
                CREATE TABLE far (id INT) PARTITION BY HASH (id) (PARTITION a INDEX DIRECTORY '/nowhere')
                CREATE TABLE far (id INT) ENGINE = MERGE UNION = (log_0)
                CREATE TABLE far (id INT) ENGINE 'FEDERATED'
                ALTER TABLE card ENGINE CONNECT
                SET default_storage_engine = CONCAT('MRG_', 'MyISAM')
                SET GLOBAL max_connections = 200
                SET @a = 1, @@global.max_connections = 200
                SET GLOBAL TRANSACTION READ ONLY
                SET sql_log_bin = 0
                SET pseudo_thread_id = 1
                SET sql_mode = 'oracle'
                SET STATEMENT sql_mode = '' FOR SELECT 1
                SET PASSWORD = PASSWORD('x')
                SET DEFAULT ROLE NONE
                CREATE USER intruder
                GRANT ALL ON *.* TO app
                CREATE DATABASE another
                DROP DATABASE SHOP
                CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO SELECT 1
                CREATE FUNCTION udf RETURNS STRING SONAME 'none.so'
                CREATE FUNCTION load_file(a TEXT) RETURNS INT DETERMINISTIC RETURN 1
                FLUSH TABLES
                HANDLER card OPEN
                XA RECOVER
                BEGIN NOT ATOMIC END
                KILL USER admin
                EXPLAIN FOR CONNECTION 1
                SHOW ENGINE INNODB STATUS
                SHOW OPEN TABLES
                SHOW BINARY LOGS
                SHOW GRANTS FOR admin
                EXECUTE IMMEDIATE 'FLUSH TABLES'
                CREATE PROCEDURE p() EXECUTE IMMEDIATE 'SELECT 1'
                CREATE PROCEDURE p() BEGIN PREPARE s FROM @q; END
                CREATE PROCEDURE p() SET GLOBAL max_connections = 200
                CREATE PROCEDURE p() BEGIN BEGIN DECLARE sql_log_bin INT; END; SET sql_log_bin = 0; END
                CREATE PROCEDURE p(do INT) WHILE do DO FLUSH TABLES; END WHILE
                CREATE PROCEDURE p(open INT) IF CASE WHEN 1 THEN open END THEN FLUSH TABLES; END IF
                CREATE PROCEDURE p() BEGIN DECLARE EXIT HANDLER FOR NOT FOUND KILL 1; END""");
        assertFail(web, 1305, """
                SELECT LOAD_FILE('in')
                SELECT `load_file` ('in')
                SELECT SHOP.load_file('in')
                SELECT {fn LOAD_FILE('in')}
                SELECT RELEASE_ALL_LOCKS()
                SELECT MASTER_POS_WAIT('log', 1, 1)
                CREATE TABLE far AS VALUES (1), (LOAD_FILE('in'))
                CREATE TABLE far (b BLOB DEFAULT LOAD_FILE('in'))
                CREATE FUNCTION f() RETURNS BLOB RETURN LOAD_FILE('in')""");
    }

    @Test
    void theCatalogShowsOnlyTheUsersSchemas() throws SQLException {
        assertThat(Sql.column(web, "SHOW DATABASES")).containsExactly("SHOP");
        assertThat(Answer.of(web, "SHOW TABLES").columns())
                .singleElement()
                .asString()
                .startsWith("Tables_in_SHOP ");
        assertThat(Sql.column(web, "SHOW TABLES")).containsExactly("card", "item", "log");
        for (String relation : List.of("TABLES", "columns", "STATISTICS", "key_column_usage")) {
            assertThat(Sql.rows(
                            web,
                            "SELECT DISTINCT x.table_schema, table_name FROM ((SELECT 1) o, `information_schema`."
                                    + relation + " x)"))
                    .containsExactlyInAnyOrder("SHOP|card", "SHOP|item", "SHOP|log");
        }
        assertThat(Sql.column(web, "SELECT routine_name FROM information_schema.routines"))
                .containsExactly("cards");
        assertThat(Sql.rows(web, "SHOW PROCEDURE STATUS")).isEmpty();
        assertThat(Sql.rows(web, "SELECT * FROM information_schema.user_privileges"))
                .isEmpty();
        assertFail(web, 1235, "SELECT * FROM information_schema.processlist");
        assertFail(web, 1044, "CREATE VIEW v AS SELECT * FROM information_schema.tables");
    }

    @Test
    void tablePrivilegesHoldByEveryRoute() throws SQLException {
        try (Connection clerk = connect("clerk");
                Connection report = connect("report")) {
            assertFail(clerk, 1142, """
                    SELECT * FROM card
                    TABLE card
                    SELECT 1 FROM item WHERE id IN (VALUES (1) UNION DISTINCT TABLE card)
                    SET @a = (SELECT COUNT(*) FROM SHOP.card)
                    EXECUTE IMMEDIATE 'DELETE FROM card'
                    SELECT cards()
                    CALL anything()
                    RENAME TABLE card TO mine
                    DROP TABLE card
                    CREATE TABLE mine AS SELECT * FROM card
                    CREATE VIEW mine AS SELECT 1
                    CREATE TRIGGER g BEFORE INSERT ON log FOR EACH ROW SET NEW.id = 1""");
            assertFail(report, 1142, """
                    DELETE FROM item
                    /*! UPDATE item SET shard_key = 1 */
                    SET STATEMENT max_statement_time = 9 FOR DELETE FROM item
                    ANALYZE DELETE FROM card
                    SELECT NEXTVAL(card)
                    CREATE TEMPORARY TABLE mine (id INT)""");
            assertThat(Sql.number(clerk, "SELECT COUNT(*) FROM item")).isEqualTo(3);
            assertThat(Sql.rows(report, "TABLE log")).hasSize(3);
        }
    }

    @Test
    void aWriteThatReadsColumnsNeedsSelect() throws SQLException {
        try (Connection clerk = connect("clerk")) {
            assertFail(clerk, 1142, """
                    DELETE FROM log WHERE id = 9
                    DELETE FROM log ORDER BY id LIMIT 0
                    DELETE log FROM log JOIN item USING (id)
                    UPDATE log SET id = id
                    UPDATE log SET id = 9 WHERE (SELECT `id` > 8)
                    INSERT INTO log VALUES (1) ON DUPLICATE KEY UPDATE id = IF(id = 1, 1, 9)
                    INSERT INTO log (SELECT 1) ON DUPLICATE KEY UPDATE id = VALUES(id)
                    EXPLAIN DELETE FROM log WHERE id = 9""");
            Sql.execute(
                    clerk,
                    "BEGIN",
                    "INSERT INTO log VALUES (9)",
                    "DELETE FROM log",
                    "UPDATE item SET shard_key = id WHERE id = 1",
                    "ROLLBACK");
        }
    }

    @Test
    void aSchemaWithoutADataNodeHasViewsThatItsNeighbourCannotReach() throws SQLException {
        try (Connection hr = connect("hr");
                Connection early = served.connect("mariadb", "web", "?useAffectedRows=true&useServerPrepStmts=true");
                PreparedStatement prepared = early.prepareStatement("SELECT * FROM pay")) {
            assertThatThrownBy(prepared::executeQuery).hasMessageContaining("doesn't exist");
            Sql.execute(web, "CREATE VIEW plain AS SELECT id FROM card");
            Sql.execute(hr, "DROP VIEW IF EXISTS plain", "CREATE OR REPLACE VIEW pay AS SELECT id FROM salary");
            try {
                assertThat(Sql.column(hr, "SELECT id FROM pay ORDER BY id")).containsExactly("1", "2");
                assertThat(Sql.column(hr, "SHOW TABLES")).containsExactly("pay", "salary");
                assertThat(Sql.column(web, "SHOW TABLES")).containsExactly("card", "item", "log", "plain");
                assertThatThrownBy(prepared::executeQuery).hasMessageContaining("doesn't exist");
                assertFail(web, 1146, """
                        SELECT * FROM pay
                        DELETE FROM pay
                        SHOW CREATE VIEW pay
                        EXPLAIN ROUTE SELECT * FROM pay""");
                assertFail(web, 1235, """
                        DROP VIEW pay
                        CREATE VIEW v AS SELECT * FROM pay
                        CREATE TABLE copy AS SELECT * FROM pay""");
                assertFail(hr, 1050, "CREATE OR REPLACE VIEW plain AS SELECT id FROM salary");
                assertFail(hr, 1146, """
                        SELECT * FROM plain
                        DROP VIEW plain
                        CREATE VIEW v AS SELECT * FROM card""");
            } finally {
                Sql.execute(hr, "DROP VIEW pay");
                Sql.execute(web, "DROP VIEW plain");
            }
        }
    }

    @Test
    void theCodeOfASchemaInTheSameDatabaseIsOutOfReach() throws SQLException {
        Sql.execute(web, "CREATE TRIGGER stamp BEFORE INSERT ON card FOR EACH ROW SET NEW.id = NEW.id");
        try (Connection hr = connect("hr")) {
            assertFail(hr, 1305, """
                    SELECT cards()
                    SHOW CREATE FUNCTION cards
                    DROP FUNCTION cards
                    CREATE PROCEDURE p() SELECT 1""");
            assertFail(hr, 1235, "DROP TRIGGER stamp\nSHOW CREATE TRIGGER stamp");
            assertThat(Sql.rows(hr, "SHOW FUNCTION STATUS")).isEmpty();
        } finally {
            Sql.execute(web, "DROP TRIGGER stamp");
        }
    }

    @Test
    void schemasWithOneDataNodeKeepTheirRoutinesApart() throws SQLException {
        try (Connection blog = connect("blog");
                Connection admin = new Database(new Server(ENGINE, node.port()), "db1").connectAsAdministrator()) {
            Sql.execute(web, "CREATE PROCEDURE tidy(days INT) SELECT days");
            Sql.execute(admin, "CREATE FUNCTION common() RETURNS INT DETERMINISTIC RETURN 7");
            Sql.execute(blog, "CREATE PROCEDURE publish(title TEXT) CALL notify(common())");
            try {
                assertFail(blog, 1305, """
                        SELECT cards()
                        SELECT BLOG.`CÄRDS`()
                        CALL tidy(1)
                        SHOW CREATE PROCEDURE tidy
                        ALTER PROCEDURE tidy COMMENT 'mine'
                        DROP FUNCTION IF EXISTS cards
                        CREATE PROCEDURE tidy() SELECT 1
                        CREATE PROCEDURE indirect() CALL tidy(1)
                        CREATE VIEW indirect AS SELECT cards()""");
                assertFail(web, 1305, "CALL publish('')\nCREATE PROCEDURE notify(n INT) SELECT n");
                Sql.execute(blog, "CREATE PROCEDURE notify(n INT) SELECT n");
                assertThat(Sql.rows(blog, "CALL publish('')")).containsExactly("7");
                assertThat(Sql.number(web, "SELECT common()")).isEqualTo(7);
                for (String relation : List.of("routines", "parameters")) {
                    assertThat(Sql.column(blog, "SELECT specific_name FROM information_schema." + relation))
                            .containsExactlyInAnyOrder("common", "notify", "publish");
                }
            } finally {
                Sql.execute(web, "DROP PROCEDURE tidy");
                Sql.execute(admin, "DROP FUNCTION common", "DROP PROCEDURE publish", "DROP PROCEDURE IF EXISTS notify");
            }
        }
    }

    @Test
    void storedCodeFindsNoWarningOfAnotherUser() throws SQLException {
        String read = "GET DIAGNOSTICS CONDITION 1 @found = MESSAGE_TEXT; ";
        Sql.execute(
                web,
                "CREATE PROCEDURE look() BEGIN " + read + "SELECT @found; END",
                "CREATE FUNCTION seen() RETURNS TEXT NO SQL BEGIN " + read + "RETURN @found; END");
        try {
            for (String sql : List.of("SELECT seen()", "CALL look()")) {
                try (Connection boss = served.connect("mariadb", "boss", "SHOP?useAffectedRows=true");
                        Connection clerk = connect("clerk")) {
                    // Which connection a pool lends depends on the thread that asks.
                    for (int round = 0; round < 5; round++) {
                        assertThat(Answer.of(clerk, "SELECT private_name")
                                        .failure()
                                        .getErrorCode())
                                .isEqualTo(1054);
                        assertThat(Sql.rows(boss, sql))
                                .as(sql)
                                .singleElement()
                                .asString()
                                .doesNotContain("private_name");
                    }
                }
            }
        } finally {
            Sql.execute(web, "DROP PROCEDURE look", "DROP FUNCTION seen");
        }
    }

    @Test
    void noVariableThatCodeSetsReachesAnotherUser() throws SQLException {
        try (Connection boss = served.connect("mariadb", "boss", "HR?useAffectedRows=true");
                Connection hr = connect("hr")) {
            // The first can be cleared by its name, and the second only with its connection.
            for (String variable : List.of("@Paid", "@`paid out`")) {
                // The trigger is gone before the other user comes, and its variable is not.
                Sql.execute(
                        hr,
                        "CREATE TRIGGER keep BEFORE UPDATE ON salary FOR EACH ROW SET " + variable + " = 'secret'",
                        "UPDATE salary SET id = id",
                        "DROP TRIGGER keep");
                assertNoneFinds(boss, "SELECT " + variable, "SELECT " + variable + " FROM salary WHERE id = 1");
            }
        }
        Sql.execute(
                web,
                "CREATE FUNCTION swap(v TEXT) RETURNS TEXT NO SQL"
                        + " BEGIN DECLARE old TEXT DEFAULT @kept; SET @kept = v; RETURN old; END",
                "CREATE VIEW swapped AS SELECT swap('mine') AS v");
        try (Connection boss = served.connect("mariadb", "boss", "SHOP?useAffectedRows=true")) {
            for (String read : List.of("SELECT @kept", "SELECT swap('mine')", "SELECT * FROM swapped")) {
                for (boolean inTransaction : new boolean[] {false, true}) {
                    Sql.execute(web, "SELECT swap('secret')");
                    boss.setAutoCommit(!inTransaction);
                    assertNoneFinds(boss, "SELECT * FROM item", read);
                    boss.setAutoCommit(true);
                }
            }
            Sql.execute(boss, "SET @kept = 'own'");
            Sql.execute(web, "SET @kept = 'own'", "SELECT swap('secret')", "SET @kept = NULL");
            assertThat(Sql.column(boss, "SELECT @kept")).containsExactly("own");
        } finally {
            Sql.execute(web, "DROP VIEW swapped", "DROP FUNCTION swap");
        }
    }

    /** Which connection a pool lends depends on the thread that asks, so each query is sent several times. */
    private static void assertNoneFinds(Connection client, String... queries) throws SQLException {
        for (int round = 0; round < 3; round++) {
            for (String query : queries) {
                assertThat(Sql.rows(client, query).toString()).as(query).doesNotContain("secret");
            }
        }
    }

    @Test
    void pinnedSessionsLeaveConnectionsForTheNodeAndForOtherUsers() throws SQLException {
        List<Connection> clients = new ArrayList<>();
        try (Connection hr = connect("hr");
                Connection last = connect("web")) {
            Sql.execute(web, "DO GET_LOCK('first', 0)");
            for (int i = 1; i < MOST_PINNED_BY_ONE; i++) {
                Connection client = connect("web");
                clients.add(client);
                Await.until(
                        "earlier sessions are gone",
                        () -> Answer.of(client, "DO GET_LOCK(UUID(), 0)").failure() == null);
            }
            assertFail(last, 1226, "SELECT GET_LOCK('last', 0)\nSET @got = GET_LOCK('last', 0)");
            assertThat(Sql.number(last, "SELECT COUNT(*) FROM item")).isEqualTo(3);
            assertThat(Sql.number(hr, "SELECT GET_LOCK('payday', 0)")).isOne();
            clients.get(0).close();
            Await.until(
                    "there is room",
                    () -> Answer.of(last, "DO GET_LOCK('last', 0)").failure() == null);
        } finally {
            for (Connection client : clients) {
                client.close();
            }
        }
    }

    @Test
    void sessionsShareNoVariablesAndTakeNoLockOfTheDrivers() throws SQLException {
        try (Connection report = connect("report");
                Connection admin = new Database(new Server(ENGINE, node.port()), "db1").connectAsAdministrator()) {
            Sql.rows(web, "SELECT @mine := 5");
            assertThat(Sql.rows(report, "SELECT @mine")).containsExactly("NULL");
            assertThat(Sql.rows(report, "SELECT GET_LOCK('shard:any', 0), GET_LOCK('job', 0)"))
                    .containsExactly("1|1");
            assertThat(Sql.rows(admin, "SELECT IS_FREE_LOCK('shard:any'), IS_FREE_LOCK('job')"))
                    .containsExactly("1|0");
            assertThat(Sql.number(report, "SELECT IS_USED_LOCK('job') = CONNECTION_ID()"))
                    .isOne();
            assertThat(Sql.number(web, "SELECT IS_USED_LOCK('job')")).isZero();
            assertFail(web, 1235, "SELECT `get_lock`('job', 0)");
        }
    }

    @Test
    void ordinaryStatementsPass() throws SQLException {
        Sql.execute(
                web,
                "SELECT log_0.id, SHOP.item.id, EXTRACT(YEAR FROM NOW()) FROM SHOP.log AS log_0 JOIN item USING (id) ORDER BY log_0.id, item.shard_key",
                "SELECT SUBSTRING(i.engine FROM i.id), {d '2024-01-01'} /* shard: primary */ FROM item i -- why",
                "INSERT INTO SHOP.card (id) VALUES (1) ON DUPLICATE KEY UPDATE card.id = 1, card.id = VALUES(id)",
                "ALTER TABLE card ADD engine VARCHAR(9) DEFAULT 'v8', ADD INDEX shard_key (engine(3))",
                """
                CREATE DEFINER = `root`@`%` PROCEDURE counts(IN most INT, OUT total DECIMAL(9, 2)) READS SQL DATA
                main: BEGIN
                  DECLARE done, n INT DEFAULT 0;
                  DECLARE c CURSOR FOR SELECT card.id FROM card;
                  DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
                  SET total = 0;
                  OPEN c;
                  REPEAT
                    FETCH c INTO n;
                    CASE WHEN done THEN LEAVE main; ELSE SET total = total + CASE n WHEN 1 THEN 10 END; END CASE;
                  UNTIL total > most END REPEAT;
                END main""",
                "CALL counts(100, @total)");
        assertThat(Sql.rows(web, "SELECT @total, cards()")).containsExactly("10.00|1");
        Sql.execute(web, "CREATE DEFINER = CURRENT_USER() VIEW SHOP.total AS SELECT SUM(i.id) AS n FROM SHOP.item i");
        assertThat(Sql.number(web, "SELECT n FROM total")).isEqualTo(6);
        Sql.execute(web, "DROP VIEW total", "DROP PROCEDURE SHOP.counts");
    }

    @Test
    void aUserWithSeveralSchemasMovesBetweenThem() throws SQLException {
        try (Connection boss = connect("boss")) {
            assertThat(Sql.column(boss, "SHOW DATABASES")).containsExactly("HR", "SHOP");
            assertFail(boss, 1046, "SELECT * FROM item");
            assertThat(Sql.column(boss, "SHOW TABLES FROM HR")).containsExactly("salary");
            Sql.execute(boss, "USE SHOP", "SET @a = 7, time_zone = '+08:00'");
            assertThat(Sql.rows(boss, "SELECT COUNT(*), @a, @@time_zone, DATABASE() FROM HR.salary"))
                    .containsExactly("2|7|+08:00|SHOP");
            Sql.execute(boss, "SELECT COUNT(*) FROM item", "SELECT 8 INTO @b");
            assertThat(Sql.rows(boss, "SELECT @b FROM HR.salary WHERE id = 1")).containsExactly("8");
            assertFail(boss, 1235, "SELECT * FROM item, HR.salary");
            Sql.execute(boss, "BEGIN", "DELETE FROM item");
            assertFail(boss, 1235, "USE HR");
            Sql.execute(boss, "ROLLBACK");
            assertThat(Sql.number(boss, "SELECT COUNT(*) FROM item")).isEqualTo(3);
        }
    }

    @Test
    void myCatsRowLimitAndWhiteListApply() throws SQLException {
        assertThat(Sql.column(web, "SELECT id FROM item ORDER BY id")).containsExactly("1", "2");
        for (String whole : List.of(
                "* FROM item LIMIT 9",
                "* FROM log",
                "* FROM item JOIN log USING (id)",
                "/*!40001 SQL_NO_CACHE */ * FROM item")) {
            assertThat(Sql.rows(web, "SELECT " + whole)).as(whole).hasSize(3);
        }
        assertThat(Sql.rows(web, "((SELECT * FROM item LIMIT 9))")).hasSize(3);
        assertThatThrownBy(() -> connect("remote")).hasMessageContaining("Access denied for user 'remote'");
    }
}
