package io.shardjdbc.it.moving;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.testkit.Account;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a MyCat folder over databases that are filled as MyCat would have left them. */
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("engines")
class MyCatTest {
    @TempDir
    Path folder;

    private final Fixture db;

    MyCatTest(Engine engine) throws SQLException {
        db = Fixture.create(engine, 2, "");
    }

    static Stream<Engine> engines() {
        return Engine.tested(Engine.MARIADB, Engine.MYSQL);
    }

    @BeforeEach
    void writeFolderAndRows() throws IOException, SQLException {
        Files.writeString(folder.resolve("schema.xml"), """
                <mycat:schema>
                  <schema name="TESTDB" sqlMaxLimit="1">
                    <table name="ITEM" primaryKey="id" autoIncrement="true" dataNode="dn1,dn2" rule="by-id">
                      <childTable name="part" joinKey="item_id" parentKey="id">
                        <childTable name="bolt" joinKey="part_id" parentKey="id"/>
                      </childTable>
                    </table>
                    <table name="member" subTables="member_$1-2" dataNode="dn2" rule="by-id"/>
                    <table name="unit" type="global" dataNode="dn1,dn2"/>
                  </schema>
                  <dataNode name="dn1" dataHost="h" database="%s"/>
                  <dataNode name="dn2" dataHost="h" database="%s"/>
                  <dataHost name="h" maxCon="20" balance="0" dbType="mysql" dbDriver="native">
                    <heartbeat>select user()</heartbeat>
                    <writeHost host="m" url="127.0.0.1:%d" user="app" password="app"/>
                  </dataHost>
                </mycat:schema>
                """.formatted(
                        db.database(0).name(),
                        db.database(1).name(),
                        db.database(0).server().port()));
        Files.writeString(folder.resolve("rule.xml"), """
                <mycat:rule>
                  <tableRule name="by-id"><rule><columns>ID</columns><algorithm>halves</algorithm></rule></tableRule>
                  <function name="halves" class="io.mycat.route.function.PartitionByMod"><property name="count">2</property></function>
                </mycat:rule>
                """);
        writeServer(0);
        Files.writeString(folder.resolve("sequence_conf.properties"), "ITEM.CURID=100\n");
        for (int node = 0; node < 2; node++) {
            Sql.execute(
                    db.node(node),
                    "CREATE TABLE item (id BIGINT PRIMARY KEY, name VARCHAR(20))",
                    "CREATE TABLE part (id INT PRIMARY KEY, item_id BIGINT)",
                    "CREATE TABLE bolt (id INT PRIMARY KEY, part_id INT)",
                    "CREATE TABLE unit (name VARCHAR(5))",
                    "INSERT INTO item VALUES (%d, 'item %1$d')".formatted(10 + node),
                    "INSERT INTO part VALUES (%d, %d)".formatted(21 + node, 10 + node),
                    "INSERT INTO bolt VALUES (%d, %d)".formatted(30 + node, 21 + node),
                    "INSERT INTO unit VALUES ('kg')");
            Sql.execute(
                    db.node(1),
                    "CREATE TABLE member_%d (id INT)".formatted(node + 1),
                    "INSERT INTO member_%d VALUES (%d)".formatted(node + 1, node));
        }
    }

    @AfterEach
    void dropDatabases() throws SQLException {
        db.close();
    }

    @Test
    void everyRowIsFoundWhereMyCatPutIt() throws SQLException {
        try (Connection shop = connect("root")) {
            assertThat(Sql.column(shop, "SELECT name FROM item WHERE id = 11")).containsExactly("item 11");
            assertThat(Sql.column(shop, "SELECT name FROM TESTDB.item ORDER BY id"))
                    .containsExactly("item 10", "item 11");
            assertThat(Sql.column(shop, "SELECT id FROM bolt WHERE part_id = 21"))
                    .containsExactly("30");
            assertThat(
                            Sql.rows(
                                    shop,
                                    "SELECT i.id, b.id FROM item i JOIN part p ON p.item_id = i.id JOIN bolt b ON b.part_id = p.id ORDER BY 1"))
                    .containsExactly("10|30", "11|31");
            assertThat(Sql.column(shop, "SELECT id FROM member WHERE id = 1")).containsExactly("1");
            assertThat(Sql.column(shop, "SELECT name FROM unit")).containsExactly("kg");
        }
        Cli.run(0, "adopt", "-c", folder);
    }

    @Test
    void newRowsGoWhereMyCatWouldPutThem() throws SQLException {
        try (Connection shop = connect("root")) {
            Sql.execute(
                    shop,
                    "INSERT INTO item (name) VALUES ('next')",
                    "INSERT INTO item (id, name) VALUES (NEXT VALUE FOR MYCATSEQ_ITEM, 'asked')",
                    "INSERT INTO bolt VALUES (40, 22)",
                    "INSERT INTO unit VALUES ('m')");
            assertThatThrownBy(() -> Sql.execute(shop, "INSERT INTO bolt VALUES (41, 99)"))
                    .hasFieldOrPropertyWithValue("SQLState", "23514");
        }
        assertThat(Sql.rows(db.node(1), "SELECT * FROM item WHERE id > 100")).containsExactly("101|next");
        assertThat(Sql.rows(db.node(0), "SELECT * FROM item WHERE id > 100")).containsExactly("102|asked");
        assertThat(Sql.column(db.node(1), "SELECT id FROM bolt WHERE part_id = 22"))
                .containsExactly("31", "40");
        assertThat(Sql.column(db.node(1), "SELECT name FROM unit")).containsExactly("kg", "m");
    }

    @Test
    void aRowIsFoundWhetherOrNotItsSlotIsFilledIn() throws IOException, SQLException {
        Path rules = folder.resolve("rule.xml");
        Files.writeString(rules, Files.readString(rules).replace("PartitionByMod", "PartitionByCRC32PreSlot"));
        for (int node = 0; node < 2; node++) {
            Sql.execute(db.node(node), "DELETE FROM item", "ALTER TABLE item ADD _slot INT");
        }
        // The CRC-32 of "1" is 2212294583, and that of "2" is 450215437. There are 102,400 slots.
        Sql.execute(db.node(0), "INSERT INTO item VALUES (1, 'old', 44983)");
        try (Connection shop = connect("root")) {
            Sql.execute(shop, "INSERT INTO item (id, name) VALUES (2, 'new')");
            assertThat(Sql.column(shop, "SELECT name FROM item WHERE id = 1")).containsExactly("old");
            assertThat(Sql.column(shop, "SELECT name FROM item WHERE id = 2")).containsExactly("new");
        }
        assertThat(Sql.column(db.node(1), "SELECT name FROM item WHERE _slot IS NULL"))
                .containsExactly("new");
    }

    @Test
    void manyDataNodesRunWithinTheirHostsConnections() throws Exception {
        try (Fixture many = Fixture.create(db.engine(), 12, "")) {
            Account account = many.createAccount();
            many.grantListedRights(account);
            many.database(0).administer("ALTER USER " + account.name() + " WITH MAX_USER_CONNECTIONS 14");
            String databases = IntStream.range(0, 12)
                    .mapToObj(node -> many.database(node).name())
                    .collect(Collectors.joining(","));
            Files.writeString(folder.resolve("schema.xml"), """
                    <mycat:schema>
                      <schema name="TESTDB"><table name="t" dataNode="dn$1-12" rule="by-id"/></schema>
                      <dataNode name="dn$1-12" dataHost="h" database="%s"/>
                      <dataHost name="h" maxCon="14" dbType="mysql" dbDriver="native">
                        <writeHost host="m" url="127.0.0.1:%d" user="%s" password="app"/>
                      </dataHost>
                    </mycat:schema>
                    """.formatted(
                            databases, many.database(0).server().port(), account.name()));
            replace("rule.xml", ">2<", ">12<");
            try (Connection shop = connect("root")) {
                Sql.execute(shop, "CREATE TABLE t (id INT PRIMARY KEY, v INT)");
                Sql.execute(
                        shop,
                        IntStream.range(0, 24)
                                .mapToObj(id -> "(" + id + ", 1)")
                                .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
                assertThat(Sql.update(shop, "UPDATE t SET v = v + 1")).isEqualTo(24);
                assertThat(Sql.number(shop, "SELECT SUM(a.v) FROM t a JOIN t b ON a.id = b.id + 1"))
                        .isEqualTo(46);
            } finally {
                ShardDriver.shutdown("jdbc:shard:" + folder + "?schema=TESTDB");
            }
        }
    }

    @Test
    void myCatsHintsAreFollowedOrRefused() throws SQLException {
        try (Connection shop = connect("root")) {
            for (String hint : List.of(
                    "/*#mycat:datanode=dn1*/",
                    "/*!mycat:dataNode = dn1 */",
                    "/**mycat: sql=SELECT 1 FROM item WHERE id = 10*/",
                    "/*!mycat:schema=OTHER*/",
                    "/*#mycat:db_type=any*/")) {
                assertThatThrownBy(() -> Sql.execute(shop, hint + " DELETE FROM item"))
                        .hasFieldOrPropertyWithValue("SQLState", "0AS00");
                assertThatThrownBy(() -> Sql.update(shop, hint + "DELETE FROM item WHERE id > ?", 0))
                        .hasFieldOrPropertyWithValue("SQLState", "0AS00");
            }
            for (String hint : List.of("/*!mycat:db_type=master*/", "/*#mycat:db_type=slave*/", "/*balance*/")) {
                assertThat(Sql.column(shop, hint + "SELECT id FROM item ORDER BY id"))
                        .containsExactly("10", "11");
                assertThat(Sql.column(shop, hint + " SELECT id FROM item WHERE id = ?", 11))
                        .containsExactly("11");
                assertThat(Sql.number(shop, hint + " SELECT 7")).isEqualTo(7);
            }
        }
    }

    @Test
    void theSchemasNameServesAsTheDatabases() throws Exception {
        replace("schema.xml", "sqlMaxLimit=\"1\"", "dataNode=\"dn1\"");
        try (Connection shop = connect("root")) {
            shop.setCatalog("TESTDB");
            Sql.execute(
                    shop,
                    "USE TESTDB",
                    "CREATE TABLE TESTDB.note (id INT)",
                    "INSERT INTO `TESTDB`.`note` VALUES (10), (12)");

            assertThat(Sql.column(shop, "SELECT TESTDB.note.id FROM TESTDB.note WHERE id > ?", 10))
                    .containsExactly("12");
            assertThat(Sql.column(shop, "SELECT name FROM TESTDB.item, TESTDB.note WHERE TESTDB.item.id = note.id"))
                    .containsExactly("item 10");
            assertThat(Sql.column(shop, "SELECT TESTDB.id FROM TESTDB.note TESTDB JOIN item USING (id)"))
                    .containsExactly("10");
            assertThat(Sql.column(shop, "SHOW TABLES FROM TESTDB")).contains("note", "member");
        }
    }

    @Test
    void textInAnIntegerMapIsNamedWhenARowHasNoPlace() throws Exception {
        replace(
                "rule.xml",
                "PartitionByMod\"><property name=\"count\">2",
                "PartitionByFileMap\"><property name=\"mapFile\">map.txt");
        Files.writeString(folder.resolve("map.txt"), "north=0\nsouth=1\n");
        try (Connection shop = connect("root")) {
            assertThatThrownBy(() -> Sql.execute(shop, "INSERT INTO member VALUES (5)"))
                    .hasMessageContainingAll("'north'", "property type to 1");
        }
    }

    @Test
    void idsFromATableOrTheClockFollowMyCats() throws Exception {
        writeServer(1);
        Files.writeString(folder.resolve("sequence_db_conf.properties"), "ITEM=dn2\n");
        Sql.execute(
                db.node(1),
                "CREATE FUNCTION mycat_seq_nextval(name VARCHAR(50)) RETURNS VARCHAR(64) DETERMINISTIC RETURN '5000,100'");
        try (Connection shop = connect("root")) {
            Sql.execute(shop, "INSERT INTO item (name) VALUES ('a'), ('b')");
            assertThat(Sql.column(shop, "SELECT id FROM item WHERE id > 100 ORDER BY id"))
                    .containsExactly("5000", "5001");
        }
        writeServer(2);
        long lastOfMyCat = (System.currentTimeMillis() - 1_288_834_974_657L) << 22;
        try (Connection shop = DriverManager.getConnection("jdbc:shard:" + folder, "root", "secret")) {
            Sql.execute(shop, "INSERT INTO item (name) VALUES ('c')");
            assertThat(Sql.number(shop, "SELECT id FROM item WHERE name = 'c'")).isGreaterThan(lastOfMyCat);
        }
    }

    @Test
    void usersAreHeldToTheirPrivileges() throws SQLException {
        assertThatThrownBy(() -> connect("nobody")).hasFieldOrPropertyWithValue("SQLState", "28000");
        try (Connection clerk = connect("clerk");
                PreparedStatement batch = clerk.prepareStatement("DELETE FROM item WHERE id = ?")) {
            assertThat(Sql.update(clerk, "UPDATE item SET name = 'x'")).isEqualTo(2);
            assertThatThrownBy(() -> Sql.execute(clerk, "SELECT * FROM item WHERE id IN (SELECT id FROM member)"))
                    .hasMessageContaining("denied");
            batch.setInt(1, 10);
            batch.addBatch();
            assertThatThrownBy(batch::executeBatch).hasMessageContaining("denied");
            assertThatThrownBy(() -> clerk.prepareCall("{call anything()}").execute())
                    .hasMessageContaining("denied");
        }
    }

    @Test
    void theConvertedYamlIsTheSameLayout() throws Exception {
        Cli.run(0, "adopt", "-c", folder);
        Path yaml = Files.writeString(folder.resolve("shard.yaml"), Cli.run(0, "convert", "-c", folder));
        try (Connection shop = DriverManager.getConnection("jdbc:shard:" + yaml, "root", "secret")) {
            assertThat(Sql.number(shop, "SELECT COUNT(*) FROM item, member")).isEqualTo(4);
        }
    }

    private void replace(String file, String text, String replacement) throws IOException {
        Files.writeString(
                folder.resolve(file), Files.readString(folder.resolve(file)).replace(text, replacement));
    }

    private Connection connect(String user) throws SQLException {
        return DriverManager.getConnection("jdbc:shard:" + folder + "?schema=TESTDB", user, "secret");
    }

    private void writeServer(int sequenceType) throws IOException {
        Files.writeString(folder.resolve("server.xml"), """
                <mycat:server>
                  <system><property name="sequnceHandlerType">%d</property></system>
                  <user name="root"><property name="password">secret</property><property name="schemas">TESTDB</property></user>
                  <user name="clerk"><property name="password">secret</property><property name="schemas">TESTDB</property>
                    <privileges check="true"><schema name="TESTDB" dml="0110"><table name="member" dml="0000"/></schema></privileges>
                  </user>
                </mycat:server>
                """.formatted(sequenceType));
    }
}
