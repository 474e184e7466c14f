package io.shardjdbc.it.cache;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static io.shardjdbc.testkit.Sql.execute;
import static io.shardjdbc.testkit.Sql.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.TemporaryFolder;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class ToRedisTest {
    private static final String TABLES = "tables:\n  events: {" + Rig.BY_ID + "}\n";
    private static final String PAIRS = "SELECT action, hits FROM events";
    private static final String STORE_PASSWORD = "changeit";

    private static Rig filled(Engine engine) throws SQLException {
        Rig rig = Rig.of(engine, TABLES);
        String binary = engine == Engine.POSTGRESQL ? "BYTEA" : "VARBINARY(20)";
        execute(
                rig.db().sharded(),
                "CREATE TABLE events (id INT PRIMARY KEY, action VARCHAR(30), hits INT, raw " + binary + ")",
                "INSERT INTO events VALUES (1, 'café', 5, NULL), (2, NULL, 6, NULL)");
        return rig;
    }

    @OnEngines({MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void pairsFromAllShardsFillOneHash(Engine engine) throws SQLException {
        try (Rig rig = filled(engine);
                Jedis jedis = rig.jedis();
                PreparedStatement insert =
                        rig.db().sharded().prepareStatement("INSERT INTO events VALUES (?, ?, ?, NULL)")) {
            Map<String, String> expected = new HashMap<>(Map.of("café", "5"));
            for (int id = 10; id < 2_510; id++) {
                insert.setInt(1, id);
                insert.setString(2, "a \r\n$" + id);
                insert.setInt(3, -id);
                insert.addBatch();
                expected.put("a \r\n$" + id, String.valueOf(-id));
            }
            insert.executeBatch();
            assertThat(rig.shard("to-redis", "--query", PAIRS, "--hash", "all")).contains("2,501 rows", "Left out 1 ");
            assertThat(jedis.hgetAll("all")).isEqualTo(expected);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void eachRowFillsAHashWithItsBytesIntact(Engine engine) throws SQLException {
        byte[] bytes = {0, -1, -61, '\r', '\n'};
        try (Rig rig = filled(engine);
                Jedis jedis = rig.jedis()) {
            update(rig.db().sharded(), "UPDATE events SET raw = ? WHERE id = 2", (Object) bytes);
            String query = "SELECT id, action AS \"what\", raw AS \"raw\" FROM events";
            rig.shard("to-redis", "--query", query, "--key", "{{e}}:{id}");
            assertThat(jedis.keys("*")).containsOnly("{e}:1", "{e}:2");
            assertThat(jedis.hgetAll("{e}:1")).hasSize(2).containsEntry("what", "café");
            assertThat(jedis.hget("{e}:2".getBytes(UTF_8), "raw".getBytes(UTF_8)))
                    .isEqualTo(bytes);
        }
    }

    @Test
    void wrongUsageAndRejectedCommandsAreReported() throws SQLException {
        try (Rig rig = filled(Engine.H2);
                Jedis jedis = rig.jedis()) {
            Path config = rig.db().config();
            Map.of(
                            List.of("--hash", "h"), "two columns",
                            List.of("--key", "e:{nope}"), "{nope}",
                            List.of("--key", "e:{id"), "unpaired",
                            List.of("--key", "e"), "same for every row",
                            List.of("--key", "e:{id}", "--hash", "h"), "mutually exclusive")
                    .forEach((target, message) -> {
                        String[] line = Stream.concat(Stream.of("--query", "SELECT * FROM events"), target.stream())
                                .toArray(String[]::new);
                        Rig.Printed printed = Rig.shard(config, "to-redis", line);
                        assertThat(printed.exitCode()).isEqualTo(2);
                        assertThat(printed.text()).contains(message);
                    });
            assertThat(jedis.dbSize()).isZero();

            jedis.set("e:2", "not a hash");
            Rig.Printed rejected = Rig.shard(config, "to-redis", "--query", "SELECT * FROM events", "--key", "e:{id}");
            assertThat(rejected.exitCode()).isEqualTo(1);
            assertThat(rejected.text()).contains("WRONGTYPE");
        }
    }

    @Test
    void tlsChecksTheServersCertificateAndName() throws Exception {
        try (TemporaryFolder folder = TemporaryFolder.create("tls");
                Rig rig = filled(Engine.POSTGRESQL)) {
            Path store = folder.path().resolve("store.p12");
            KeyStore keys = selfSigned(store);
            Path key = folder.write(
                    "key.pem",
                    pem(
                            "PRIVATE KEY",
                            keys.getKey("redis", STORE_PASSWORD.toCharArray()).getEncoded()));
            Path certificate = folder.write(
                    "certificate.pem",
                    pem("CERTIFICATE", keys.getCertificate("redis").getEncoded()));
            try (RedisServer tls = RedisServer.start(
                    "port 0",
                    "tls-port {port}",
                    "tls-auth-clients no",
                    "tls-key-file " + key,
                    "tls-cert-file " + certificate,
                    "user loader on >p@ss ~* +@all",
                    "user default off")) {
                String url = "rediss://loader:p%40ss@127.0.0.1:" + tls.port();
                Path config = rig.db().writeConfig("tls.yaml", Rig.yaml(url, TABLES));
                Path otherName =
                        rig.db().writeConfig("name.yaml", Rig.yaml(url.replace("127.0.0.1", "localhost"), TABLES));
                try (ChildJvm trusting = load(config, store);
                        ChildJvm misnamed = load(otherName, store)) {
                    assertThat(Rig.shard(config, "to-redis", "--query", PAIRS, "--hash", "h")
                                    .text())
                            .contains("certification path");
                    assertThat(trusting.awaitSuccess()).contains("Loaded 1 row");
                    assertThat(misnamed.awaitExit()).isEqualTo(1);
                    assertThat(misnamed.output()).contains("No name matching localhost");
                }
            }
        }
    }

    private static ChildJvm load(Path config, Path trusted) {
        return ChildJvm.start(
                List.of(
                        "-Djavax.net.ssl.trustStore=" + trusted,
                        "-Djavax.net.ssl.trustStorePassword=" + STORE_PASSWORD),
                Main.class,
                "to-redis",
                "--config=" + config,
                "--query=" + PAIRS,
                "--hash=h");
    }

    private static KeyStore selfSigned(Path store) throws Exception {
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "redis",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "SAN=ip:127.0.0.1",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        STORE_PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        return KeyStore.getInstance(store.toFile(), STORE_PASSWORD.toCharArray());
    }

    private static String pem(String kind, byte[] content) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(kind, Base64.getMimeEncoder().encodeToString(content));
    }
}
