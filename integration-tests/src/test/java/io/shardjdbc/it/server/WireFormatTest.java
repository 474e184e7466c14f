package io.shardjdbc.it.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Columns and values must reach a client as a plain database sends them. */
class WireFormatTest {
    private static final String TABLES = "tables: {t: {key: id, rule: {type: mod, count: 2}}}";

    private static final String[] SETUP = {"SET sql_mode = ''", """
        CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, flag TINYINT(1), small SMALLINT UNSIGNED NOT NULL, medium MEDIUMINT,
        big BIGINT UNSIGNED, padded INT(5) ZEROFILL, exact DECIMAL(12,4), f FLOAT, d DOUBLE, fixed DOUBLE(9,2), one BIT(1), bits BIT(12),
        y YEAR, day DATE, t0 TIME, t3 TIME(3), dt DATETIME, dt6 DATETIME(6), ts TIMESTAMP(2) NULL, c CHAR(3), v VARCHAR(20), l VARCHAR(9) CHARSET latin1,
        tx TEXT, lt LONGTEXT, b BINARY(2), vb VARBINARY(9), bl BLOB, e ENUM('a','b'), s SET('a','b'), j JSON, g POINT, KEY (v))
        DEFAULT CHARSET utf8mb4""", """
        INSERT INTO t VALUES (1, 5, 65535, -8388608, 18446744073709551615, 42, -1.5, 1.5, 1e100, 2.5, 1, 2049, 2024, '2024-02-29', '-838:59:59',
        '01:02:03.4', '2024-03-10 02:30:00', '2024-01-01 00:00:00.000001', '2024-01-01 10:00:00.5', 'x', '中😀', 'é', 'text', '', X'FF00', X'80',
        X'00FBFF', 'b', 'a,b', '{"a": "é"}', POINT(1, 2)),
        (2, 0, 0, 0, 0, 0, 0, 0, 100, 0, 0, 0, 0, '0000-00-00', '00:00:01', '24:00:00', '0000-00-00', '2024-02-00 01:00:00', NULL, '', '', '', '', '', '', '', '', 'a', '', '1', NULL)""", "INSERT INTO t (id, small) VALUES (3, 1)"};

    private static final List<String> QUERIES = List.of(
            "SELECT * FROM t WHERE id = 1",
            "SELECT * FROM t AS x WHERE id = 2",
            "SELECT * FROM t ORDER BY id",
            "SELECT 1, -1.50, 1e0, 'é' AS s, NULL, X'FF', CAST('2024-01-01' AS DATE) AS d, 1 = 1");

    @OnEngines(Engine.MARIADB)
    void sendsTheBytesThatAPlainDatabaseSends(Engine engine) throws SQLException, IOException {
        try (Fixture db = Fixture.create(engine, 2, TABLES + Served.USERS.replace("database: shop", ""));
                Served served = Served.start(db.config());
                RawClient client = new RawClient(served.port()).logIn("web", "web-pw", "");
                RawClient plain = new RawClient(db.database(0).server().port())
                        .logIn(Server.USER, Server.PASSWORD, db.plainDatabase().name())) {
            String plainName = db.plainDatabase().name();
            UnaryOperator<String> renamed =
                    packet -> packet.replace(plainName, db.database(0).name());
            for (String sql : SETUP) {
                assertThat(client.query(sql)).isEqualTo(plain.query(sql)).containsExactly("ok");
            }
            for (String charset : List.of("utf8mb4", "gbk", "latin1")) {
                assertThat(client.query("SET NAMES " + charset)).isEqualTo(plain.query("SET NAMES " + charset));
                for (String sql : charset.equals("utf8mb4") ? QUERIES : QUERIES.subList(0, 1)) {
                    assertSame(
                            client.query(sql),
                            plain.query(sql).stream().map(renamed).toList());
                    assertSame(
                            client.execute(sql),
                            plain.execute(sql).stream().map(renamed).toList());
                }
            }
            // The node has the query prepared by now, and must read it anew after each change.
            String prepared = "SELECT *, f || 0 FROM t WHERE id = 3";
            for (String change : List.of(
                    "SET NAMES utf8mb4",
                    "UPDATE t SET f = 1.2345678",
                    "UPDATE t SET day = '1980-00-00', dt = '0000-00-00 01:00:00' WHERE id = 3",
                    "SET sql_mode = 'PIPES_AS_CONCAT'",
                    "ALTER TABLE t DROP g, MODIFY medium BIGINT")) {
                assertThat(client.query(change)).isEqualTo(plain.query(change));
                assertSame(
                        client.execute(prepared),
                        plain.execute(prepared).stream().map(renamed).toList());
            }
            for (String sql : List.of(
                    "SELECT * FROM t ORDER BY id",
                    "SELECT id, f FROM t ORDER BY f, id LIMIT 2",
                    "SELECT id, day, dt FROM t ORDER BY day, id",
                    "SELECT MAX(f), COUNT(*), MAX(dt6), MIN(day) FROM t",
                    "SELECT day, dt, dt6 FROM t GROUP BY day, dt, dt6",
                    "SELECT f, COUNT(*) FROM t GROUP BY f",
                    "SELECT DISTINCT one, bits FROM t ORDER BY 1, 2",
                    "SELECT a.id, b.f, b.d, b.t3, b.dt6 FROM t a JOIN t b ON b.id = a.small WHERE a.id = 3",
                    "SELECT a.f, b.f FROM t a JOIN t b ON b.small <> a.small ORDER BY a.id, b.id")) {
                assertSame(rows(client.execute(sql)), rows(plain.execute(sql)));
            }
            String oddDates = "SELECT day, dt, dt6, COUNT(*) FROM t GROUP BY day, dt, dt6";
            assertSame(rows(client.query(oddDates)), rows(plain.query(oddDates)));
        }
    }

    private static void assertSame(List<String> actual, List<String> expected) {
        assertThat(actual).hasSameSizeAs(expected);
        assertThat(IntStream.range(0, actual.size())
                        .filter(i -> !actual.get(i).equals(expected.get(i)))
                        .mapToObj(i -> String.join("\n", hex(List.of("", actual.get(i), expected.get(i))))))
                .as("packets that differ, each above the plain database's")
                .isEmpty();
    }

    private static List<String> hex(List<String> packets) {
        return packets.stream()
                .map(packet -> Pattern.compile("[^!-~]")
                        .matcher(packet)
                        .replaceAll(c -> "<%02x>".formatted((int) c.group().charAt(0))))
                .toList();
    }

    @OnEngines({Engine.MARIADB_CONNECTOR_J, Engine.MYSQL, Engine.MYSQL_MARIADB_DRIVER})
    void keepsTypesAndValuesWhicheverDriverReachesTheNodes(Engine engine) throws SQLException, IOException {
        try (Fixture db = Fixture.create(engine, 2, TABLES + Served.USERS);
                Served served = Served.start(db.config());
                Connection client = served.connect(engine.usesConnectorJ() ? "mysql" : "mariadb", "web", "shop")) {
            Sql.execute(db.plain(), SETUP);
            Sql.execute(client, SETUP);
            for (String sql : QUERIES) {
                assertThat(Answer.of(client, sql).differenceFrom(Answer.of(db.plain(), sql)))
                        .as(sql)
                        .isEmpty();
            }
        }
    }

    @OnEngines(Engine.MARIADB)
    void readsTextsAndBinaryValuesInTheClientsCharacterSet(Engine engine) throws SQLException, IOException {
        try (Fixture db = Fixture.create(engine, 2, TABLES + Served.USERS);
                Served served = Served.start(db.config());
                RawClient client = served.raw();
                RawClient plain = new RawClient(db.database(0).server().port())
                        .logIn(Server.USER, Server.PASSWORD, db.plainDatabase().name())) {
            // Each character stands for a byte. In GBK, D6 D0 is a character, and so is BF 5C, which ends in a
            // backslash.
            for (String sql : List.of(
                    "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(20), b BLOB) CHARSET utf8mb4",
                    "INSERT INTO t VALUES (1, 'ä¸\u00ad', 'ÿ\\0þ'), (2, NULL, _binary'À\\'')",
                    "INSERT INTO t VALUES (9, 'ÿ', NULL)",
                    "SET NAMES gbk",
                    "INSERT INTO t VALUES (3, 'ÖÐ¿\\', 'ÖÐ'), (4, NULL, '\\¿\\' OR 1'), (5, _gbk'ÖÐ', _binary'ÖÐÿ')",
                    "SELECT id, s, LENGTH('ÖÐ'), 'ÖÐ' FROM t WHERE s LIKE 'ÖÐ%' ORDER BY id",
                    "SET NAMES latin1",
                    "INSERT INTO t VALUES (6, 'é\u0080\u0081', 'é\u0080\u0081')",
                    "SELECT s FROM t WHERE b = 'é\u0080\u0081'",
                    "SELECT id, HEX(s), HEX(b) FROM t ORDER BY id")) {
                assertThat(rows(client.query(sql.getBytes(ISO_8859_1))))
                        .as(sql)
                        .isEqualTo(rows(plain.query(sql.getBytes(ISO_8859_1))));
            }
            assertThat(client.query("SET NAMES sjis")).containsExactly("error 1115");
        }
    }

    private static List<String> rows(List<String> packets) {
        return hex(
                packets.stream().filter(packet -> !packet.startsWith("\3def")).toList());
    }
}
