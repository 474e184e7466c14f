package io.shardjdbc.it.cache;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Locale;
import redis.clients.jedis.Jedis;

/**
 * {@code resources/format-1} holds the nodes and the Redis keys that release 0.1.0 left after {@code statements.sql}.
 * They stand for users' data, so they must never be written again.
 */
class FormatOneTest {
    private static final Path FOLDER = Path.of("src/test/resources/format-1");
    private static final String[] TABLES = {"country", "customer", "product", "purchase", "visit", "Remark"};

    @OnEngines({MARIADB, POSTGRESQL})
    void whatTheFirstReleaseStoredOpensWhole(Engine engine) throws Exception {
        try (Rig rig = Rig.of(engine, read("tables.yaml"))) {
            restore(rig, engine.name().toLowerCase(Locale.ROOT));
            Fixture db = rig.db();
            db.assertSameTables(TABLES);
            db.assertSame("SELECT id FROM customer WHERE email = 'zoë@example.com'");
            db.assertSame("SELECT price FROM product WHERE sku = 'café'");
            db.assertSame("SELECT COUNT(*) FROM purchase WHERE customer_id = 2");

            db.assertSameError("INSERT INTO customer VALUES (5, 'ann@example.com', NULL)");
            db.assertSameError("DELETE FROM product WHERE sku = 'Tea'");
            assertThat(Sql.update(db.sharded(), "/* shard: once='raise' */ UPDATE product SET price = price + 1"))
                    .isEqualTo(4);
            db.both(
                    "INSERT INTO purchase (customer_id, sku, note) VALUES (4, 'pot', 'a gift')",
                    "INSERT INTO visit VALUES (4, '2025-06-01')",
                    "UPDATE customer SET id = 8 WHERE id = 3",
                    "ALTER TABLE product ADD stock INT");
            db.assertSameTables(TABLES);
            rig.shard("check");
        }
    }

    private static void restore(Rig rig, String server) throws IOException, SQLException {
        Fixture db = rig.db();
        Sql.execute(db.plain(), read("statements.sql").lines().toArray(String[]::new));
        for (int node = 0; node < 2; node++) {
            if (db.engine().isMySqlFamily()) {
                Sql.execute(db.node(node), "SET foreign_key_checks = 0");
            }
            Sql.execute(db.node(node), read(server + "-db" + node + ".sql").split(";\n"));
        }
        try (Jedis jedis = rig.jedis()) {
            for (String line : read(server + "-redis.txt").lines().toList()) {
                String[] keyAndDump = line.split(" ", 2);
                jedis.restore(keyAndDump[0], 0, HexFormat.of().parseHex(keyAndDump[1]));
            }
        }
    }

    private static String read(String file) throws IOException {
        return Files.readString(FOLDER.resolve(file));
    }
}
