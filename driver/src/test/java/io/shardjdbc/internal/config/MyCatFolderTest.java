package io.shardjdbc.internal.config;

import static io.shardjdbc.internal.config.Configs.SECRET;
import static io.shardjdbc.internal.config.Configs.assertInvalid;
import static io.shardjdbc.internal.config.Configs.sharded;
import static io.shardjdbc.internal.config.Configs.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MyCatFolderTest {
    private static final String ITEM = "<table name='item' dataNode='dn$1-4' rule='by-id'/>";
    private static final String HOSTS = """
            <dataNode name="dn$1-4" dataHost="h$1-2" database="db$1-2"/>
            <dataHost name="h1" maxCon="50" balance="1" switchType="2" slaveThreshold="30" dbType="mysql" dbDriver="native">
              <heartbeat>select user()</heartbeat>
              <writeHost host="m1" url="m1.example:3306" user="app" usingDecrypt="1"
                  password="R96XhwkmmViiPdZA0u48Q/r9+B+5N+b+2aEZFNHEsvie/TN/g+HcxNzecFCPavjY4c0NH+KAZGSdETd+9YfZiQ==">
                <readHost host="s1" url="s1.example:3306" user="reader" password="${a}: #b"/>
              </writeHost>
              <writeHost host="m2" url="m2.example:3306" user="app" password="hunter2"/>
            </dataHost>
            <dataHost name="h2" balance="0" dbType="mysql" dbDriver="jdbc">
              <writeHost host="m3" url="jdbc:mysql://m3.example:3306/other?useSSL=false" user="app" password="hunter2">
                <readHost host="s3" url="jdbc:mysql://s3.example:3306" user="app" password="hunter2"/>
              </writeHost>
            </dataHost>
            """;

    @TempDir
    Path home;

    @BeforeEach
    void writeRules() throws IOException {
        StringBuilder rules = new StringBuilder("<!DOCTYPE mycat:rule SYSTEM 'rule.dtd'><mycat:rule>");
        Map.of(
                        "by-id", "io.mycat.route.function.PartitionByMod'><property name='count'> 4 </property>",
                        "by-crc", "io.mycat.route.function.PartitionByCRC32PreSlot'>",
                        "by-long",
                                "io.mycat.route.function.PartitionByLong'><property name='partitionCount'>4</property><property name='partitionLength'>256</property>",
                        "by-file",
                                "io.mycat.route.function.AutoPartitionByLong'><property name='mapFile'>absent.txt</property>",
                        "by-own", "com.example.Own'>")
                .forEach((name, function) -> rules.append(
                        "<tableRule name='%s'><rule><columns>id</columns><algorithm>%1$s</algorithm></rule></tableRule><function name='%1$s' class='%s</function>"
                                .formatted(name, function)));
        write("rule.xml", rules + "</mycat:rule>");
    }

    @Test
    void hostsBecomeNodesAndReplicas() throws Exception {
        Configuration config = load(ITEM);
        assertThat(config.nodes())
                .extracting(NodeConfig::url)
                .containsExactly(
                        "jdbc:mariadb://m1.example:3306/db1",
                        "jdbc:mariadb://m1.example:3306/db2",
                        "jdbc:mysql://m3.example:3306/db1?useSSL=false",
                        "jdbc:mysql://m3.example:3306/db2?useSSL=false");
        NodeConfig first = config.node("dn1");
        assertThat(first)
                .extracting(NodeConfig::password, NodeConfig::budget, NodeConfig::maxReplicaLag, NodeConfig::pool)
                .containsExactly(
                        "s3cret",
                        new NodeConfig.Budget("h1", 50),
                        Duration.ofSeconds(30),
                        Map.of("connectionTestQuery", "select user()"));
        assertThat(first.replicas()).extracting(ReplicaConfig::password).containsExactly("${a}: #b", SECRET);
        assertThat(config.node("dn3").replicas()).isEmpty();
        assertThat(config.readFromReplicas()).isTrue();
    }

    @Test
    void aRecordedFailoverDecidesTheWriteHost() throws Exception {
        write("dnindex.properties", "#update\nh1=1\nh2=0\n");
        assertThat(load(ITEM).node("dn1").hosts())
                .extracting(ReplicaConfig::url)
                .containsExactly("jdbc:mariadb://m2.example:3306/db1", "jdbc:mariadb://m1.example:3306/db1");
        write("dnindex.properties", "h2=1\n");
        assertInvalid(() -> load(ITEM)).contains("<dataHost \"h2\">", "dnindex.properties");
    }

    @Test
    void everyKindOfTableIsPlaced() throws Exception {
        Configuration config = load("""
                <table name="item" dataNode="distribute(dn$1-4)" rule="by-id" ruleRequired="true">
                  <childTable name="part" joinKey="item_id" parentKey="ID">
                    <childTable name="bolt" joinKey="part_id" parentKey="id"/>
                  </childTable>
                </table>
                <table name="member" subTables="m_$0-2,last" dataNode="dn2" rule="by-id"/>
                <table name="a, b" type="global" dataNode="dn3,dn1"/>
                <table name="log" nameSuffix="YYYYMM,2024,1,1" dataNode="dn4"/>
                """);
        assertThat(config.tables().keySet())
                .containsExactly("item", "part", "bolt", "member", "a", "b", "log202312", "log202401");
        assertThat(sharded(config, "item").nodes()).containsExactly("dn1", "dn3", "dn2", "dn4");
        assertThat(sharded(config, "item").names().of("item", 3)).isEqualTo("item");
        assertThat(table(config, "item"))
                .extracting(TableConfig::requireKey, TableConfig::globalUnique)
                .containsExactly(true, false);
        assertThat(sharded(config, "part"))
                .extracting(TablePlacement.Sharded::key, TablePlacement.Sharded::rule)
                .containsExactly("item_id", sharded(config, "item").rule());
        assertThat(sharded(config, "bolt").rule()).isEqualTo(new ParentRule("part", "id", 4));
        assertThat(sharded(config, "member").names().of("member", 3)).isEqualTo("last");
        assertThat(table(config, "b").placement()).isEqualTo(new TablePlacement.Broadcast(List.of("dn3", "dn1")));
        assertThat(ConfigLoader.fromYaml(ConfigLoader.convert(folder(), null))).isEqualTo(config);
    }

    @Test
    void savedSlotsAndTheRecordedVersionAreObeyed() throws Exception {
        write("ruledata/by-crc_shop_C.properties", "#WARNING\n0=\n3=0-51199,7\n2=51200-102399\n");
        write("../version.txt", "BuildTime  2018-01-22\r\nMavenVersion 1.6.5-release\r\n");
        Configuration config = load(
                "<table name='c' dataNode='dn$1-4' rule='by-crc'/><table name='l' dataNode='dn$1-4' rule='by-long'/>");
        assertThat(List.of("1", "2", "3", "4", "5", "6"))
                .extracting(sharded(config, "c").rule()::shardOf)
                .containsOnly(2, 3);
        assertThat(sharded(config, "l").rule().shardOf(512L << 32)).isZero();
        assertThat(sharded(ConfigLoader.load(folder() + "?mycatVersion=1.6.7.6"), "l")
                        .rule()
                        .shardOf(512L << 32))
                .isEqualTo(2);
    }

    @Test
    void usersOpenOnlyTheirSchemas() throws Exception {
        write(
                "schema.xml",
                "<mycat:schema><schema name='shop' dataNode='dn1'/><schema name='logs' dataNode='dn2'/>" + HOSTS
                        + "</mycat:schema>");
        write("server.xml", """
                <mycat:server>
                  <user name="clerk"><property name="password">hunter2</property><property name="schemas">shop</property>
                    <privileges check="true"><schema name="shop" dml="0010"><table name="item" dml="1100"/></schema></privileges>
                  </user>
                  <user name="ops"><property name="password">x</property><property name="schemas">logs</property></user>
                </mycat:server>
                """);
        assertInvalid(() -> ConfigLoader.load(folder())).contains("shop, logs", "?schema=");
        assertInvalid(() -> ConfigLoader.load(folder() + "?schema=Shop")).contains("Did you mean 'shop'?");
        assertInvalid(() -> ConfigLoader.load(folder() + "?shema=shop")).contains("Did you mean 'schema'?");
        Configuration shop = ConfigLoader.load(folder(), "clerk");
        assertThat(shop.nodes()).extracting(NodeConfig::name).containsExactly("dn1");
        assertThat(shop.toString()).doesNotContain(SECRET);
        Privileges clerk = shop.users().login("clerk", SECRET);
        assertThat(Operation.values())
                .filteredOn(operation -> clerk.allows(operation, "ITEM"))
                .containsExactly(Operation.INSERT, Operation.UPDATE, Operation.DDL);
        assertThat(Operation.values())
                .filteredOn(operation -> clerk.allows(operation, "other"))
                .containsExactly(Operation.SELECT, Operation.DDL);
        assertThatThrownBy(() -> shop.users().login("clerk", "wrong")).hasFieldOrPropertyWithValue("SQLState", "28000");
        assertThatThrownBy(() -> shop.users().login("ops", "x")).hasFieldOrPropertyWithValue("SQLState", "28000");
    }

    @Test
    void sequencesGoOnFromWhereMyCatLeftThem() throws Exception {
        String table = "<table name='item' primaryKey='id' autoIncrement='true' dataNode='dn1'/>";
        assertThat(load(table).sequence("item")).isInstanceOf(IdSource.Unavailable.class);
        write("sequence_conf.properties", "ITEM.MAXID=2000\nITEM.CURID=1041\n");
        assertThat(table(load(table), "item").autoId()).isEqualTo(new TableConfig.AutoId("id", "ITEM"));
        assertThat(load(table).sequence("item")).isEqualTo(new IdSource.After(1041));
        write("sequence_db_conf.properties", "ITEM=dn3\nSTOCK=dn9\n");
        writeSequenceType(1);
        assertThat(load(table).sequence("ITEM")).isEqualTo(new IdSource.Stored("dn3"));
        writeSequenceType(2);
        assertThat(load(table).sequence("any")).isEqualTo(new IdSource.Clock());
        writeSequenceType(3);
        assertInvalid(() -> load(table)).contains("<table \"item\">", "sequnceHandlerType 3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            <table name='t' dataNode='dn$1-3' rule='by-id'/>           | <function "by-id">: for table t: PartitionByMod needs 4
            <table name='t' dataNode='dn1,dn2' rule='by-own'/>         | com.example.Own is not one of MyCat's own
            <table name='t' dataNode='dn1,dn2' rule='by-file'/>        | absent.txt was not found
            <table name='t' dataNode='dn1,dn2' rule='by-di'/>          | Did you mean 'by-id'?
            <table name='t' dataNode='dn1,dn2'/>                       | schema.xml:2: <table "t">: it is on several nodes with no rule
            <table name='t' dataNode='dn7'/>                           | no <dataNode> 'dn7'
            <table name='t' dataNode='dn$1-99999999' rule='by-id'/>    | is not a run of names
            <table name='t,T' dataNode='dn1'/>                         | defined twice
            <table name='t' dataNode='dn1' autoIncrement='true'/>      | primaryKey is missing
            <table name='t' dataNode='dn1' password='a&hunter2'/>      | schema.xml:2: this XML cannot be read
            """)
    void whatCannotBeHonouredNamesItsElement(String table, String expected) {
        assertInvalid(() -> load(table)).contains(expected);
    }

    @Test
    void anExternalEntityIsNeverRead() throws IOException {
        write("secret.txt", SECRET);
        write(
                "schema.xml",
                "<!DOCTYPE mycat:schema [<!ENTITY more SYSTEM '"
                        + home.resolve("conf/secret.txt").toUri() + "'>]><mycat:schema>&more;</mycat:schema>");
        assertInvalid(() -> ConfigLoader.load(folder())).contains("<!ENTITY more> is external");
    }

    @Test
    void theSampleLoads() throws SQLException {
        TablePlacement.Sharded item = sharded(ConfigLoader.load("../sample-config/mycat?schema=TESTDB"), "item");
        assertThat(item.nodeOf(item.rule().shardOf(5L))).isEqualTo("dn3");
    }

    private void writeSequenceType(int type) throws IOException {
        write(
                "server.xml",
                "<mycat:server><system><property name='sequnceHandlerType'>" + type
                        + "</property></system></mycat:server>");
    }

    private Configuration load(String tables) throws IOException, SQLException {
        write("schema.xml", "<mycat:schema><schema name='shop'>\n" + tables + "</schema>" + HOSTS + "</mycat:schema>");
        return ConfigLoader.load(folder());
    }

    private String folder() {
        return home.resolve("conf").toString();
    }

    private void write(String name, String text) throws IOException {
        Path file = home.resolve("conf").resolve(name).normalize();
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
