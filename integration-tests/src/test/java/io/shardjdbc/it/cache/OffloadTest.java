package io.shardjdbc.it.cache;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static io.shardjdbc.testkit.Sql.column;
import static io.shardjdbc.testkit.Sql.execute;
import static io.shardjdbc.testkit.Sql.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.RedisServer;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class OffloadTest {
    static final String TABLES = """
            tables:
              doc: {%1$s, offload: [body, data, meta]}
              note: {%1$s}
              whole: {node: db0, offload: [body]}
              copied: {broadcast: true, offload: [body]}
            """.formatted(Rig.BY_ID);
    static final String REFERENCE = "~shard1:";
    private static final byte[] BYTES = {0, 1, -1, '\\', '\'', 13, 10};

    static void create(Fixture db) throws SQLException {
        String binary = db.engine() == Engine.POSTGRESQL ? "BYTEA" : "BLOB";
        String json = db.engine() == Engine.POSTGRESQL ? "JSONB" : "JSON";
        db.both(
                "CREATE TABLE doc (id INT PRIMARY KEY, title VARCHAR(80), body VARCHAR(80), data %s, meta %s)"
                        .formatted(binary, json),
                "CREATE TABLE note (id INT PRIMARY KEY, doc_id INT, words VARCHAR(80))",
                "CREATE TABLE whole (id INT PRIMARY KEY, body TEXT)",
                "CREATE TABLE copied (id INT PRIMARY KEY, body TEXT)");
        String literal = db.engine() == Engine.H2 ? "JSON " : "";
        db.assertSame(
                "INSERT INTO doc VALUES (1, 'a', 'pear', ?, %s'{\"b\": 1,  \"a\": [2]}'), (2, 'b', ?, ?, NULL),"
                                .formatted(literal)
                        + " (3, 'c', NULL, NULL, " + literal
                        + "'null'), (4, 'd', '', NULL, NULL), (6, 'pear', 'pear', NULL, NULL)",
                BYTES,
                "Apple's é😀",
                new byte[0]);
        db.both(
                "INSERT INTO note VALUES (1, 2, 'pear'), (2, 1, 'plum')",
                "INSERT INTO whole VALUES (1, 'pear')",
                "INSERT INTO copied VALUES (1, 'plum')");
    }

    private static Rig filled(Engine engine) throws SQLException {
        Rig rig = Rig.of(engine, TABLES);
        create(rig.db());
        return rig;
    }

    /** The bodies as the nodes have them, but for NULL and empty ones. */
    static List<String> storedBodies(Fixture db) throws SQLException {
        List<String> bodies = new ArrayList<>();
        for (int node = 0; node < 2; node++) {
            bodies.addAll(column(db.node(node), "SELECT body FROM doc_" + node + " WHERE body <> ''"));
        }
        return bodies;
    }

    @OnEngines
    void everyWayOfReadingSeesTheValues(Engine engine) throws SQLException {
        try (Rig rig = filled(engine)) {
            assertThat(storedBodies(rig.db())).hasSize(3).allMatch(body -> body.startsWith(REFERENCE));
            assertThat(rig.valueKeys()).hasSize(8);
            for (String query : List.of(
                    "SELECT * FROM doc WHERE id = 1",
                    "SELECT * FROM doc",
                    "SELECT d.*, d.body AS again FROM doc d ORDER BY id DESC LIMIT 3",
                    "SELECT body, data FROM doc ORDER BY title, id LIMIT 4",
                    "SELECT n.id, d.body, d.data, d.meta FROM note n LEFT JOIN doc d ON d.id = n.doc_id",
                    "SELECT * FROM doc d JOIN note n ON n.id = d.id",
                    "SELECT id FROM doc WHERE body = 'pear'",
                    "SELECT id FROM doc WHERE id = 1 AND body LIKE 'pe%'",
                    "SELECT id FROM doc WHERE body IS NULL",
                    "SELECT id FROM doc WHERE body = title",
                    "SELECT id, UPPER(body), LENGTH(data) FROM doc",
                    "SELECT body FROM doc ORDER BY body, id",
                    "SELECT id, body AS b FROM doc ORDER BY 2 DESC, 1 LIMIT 2",
                    "SELECT id, body AS b FROM doc ORDER BY b, id LIMIT 3",
                    "SELECT DISTINCT body FROM doc",
                    "SELECT body, COUNT(*) FROM doc GROUP BY body",
                    "SELECT COUNT(body), COUNT(DISTINCT body), MAX(body) FROM doc",
                    "SELECT body FROM doc UNION SELECT words FROM note",
                    "SELECT words FROM note UNION ALL SELECT body FROM doc",
                    "SELECT * FROM (SELECT id, body FROM doc) x WHERE x.body <> 'pear'",
                    "SELECT (SELECT body FROM doc WHERE doc.id = note.doc_id) AS b FROM note",
                    "SELECT id FROM note WHERE words IN (SELECT body FROM doc)",
                    "SELECT n.id, d.id FROM note n JOIN doc d ON d.body = n.words",
                    "SELECT a.id, b.id FROM doc a JOIN doc b USING (body)",
                    "WITH x AS (SELECT * FROM doc) SELECT id, body FROM x",
                    "SELECT * FROM doc WHERE id = 2 FOR UPDATE",
                    "SELECT * FROM whole",
                    "(SELECT * FROM doc) ORDER BY body, id",
                    "SELECT id FROM note WHERE EXISTS (SELECT * FROM doc WHERE doc.id = note.id AND body = 'pear')",
                    "SELECT id FROM whole WHERE body LIKE 'pear'",
                    "SELECT * FROM copied c JOIN doc d ON d.id = c.id",
                    "SELECT LENGTH(body) FROM copied")) {
                rig.db().assertSame(query);
            }
            rig.db().assertRefused("SELECT id FROM doc WHERE id = 1 AND body LIKE 'p%' FOR UPDATE");
            rig.db().both("CREATE TABLE bodies AS SELECT body FROM whole");
            rig.db().assertSameTables("bodies");
            if (engine == Engine.POSTGRESQL) {
                rig.db().assertSame("SELECT id, meta -> 'a' FROM doc WHERE meta @> '{\"b\": 1}'");
                rig.db().assertSame("SELECT row_to_json(d)::text FROM doc d");
                rig.db().assertSame("SELECT to_jsonb(d.*)::text FROM doc d WHERE id = 1");
            } else if (engine.isMySqlFamily()) {
                rig.db().assertSame("SELECT id FROM doc WHERE JSON_VALUE(meta, '$.b') = 1");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void everyWayOfWritingStoresTheValues(Engine engine) throws SQLException {
        List<String> writes = new ArrayList<>(List.of(
                "UPDATE doc SET body = 'fig' WHERE id = 3",
                "UPDATE doc SET title = 'x' WHERE id = 1",
                "UPDATE doc SET body = CONCAT(body, '!') WHERE id < 3",
                "UPDATE doc SET title = body WHERE id = 2",
                "UPDATE doc SET title = 'y' WHERE body = 'pear'",
                "UPDATE doc SET id = 8 WHERE id = 1",
                "UPDATE doc SET body = NULL WHERE id = 3",
                "UPDATE doc SET body = (SELECT words FROM note WHERE id = 2) WHERE id = 4",
                "INSERT INTO doc (id, body) VALUES (11, UPPER('lime')), (12, 'kiwi')",
                "INSERT INTO doc SELECT id + 21, title, body, data, meta FROM doc",
                "INSERT INTO doc (id, body) SELECT id + 60, words FROM note",
                "INSERT INTO note SELECT id + 10, id, body FROM doc WHERE id = 2",
                "UPDATE note SET words = (SELECT body FROM doc WHERE doc.id = note.id) WHERE id = 2",
                "DELETE FROM doc WHERE body = 'LIME'",
                "DELETE FROM note WHERE words IN (SELECT body FROM doc WHERE id = 6)",
                "INSERT INTO whole SELECT id + 1, body FROM whole",
                "UPDATE whole SET body = CONCAT(body, 's') WHERE body LIKE 'pear'",
                "UPDATE copied SET body = CONCAT(body, 's')",
                "DELETE FROM copied WHERE body LIKE 'plums'"));
        writes.addAll(
                switch (engine) {
                    case POSTGRESQL ->
                        List.of(
                                "INSERT INTO doc (id, body) VALUES (2, 'up'), (71, 'new') ON CONFLICT (id)"
                                        + " DO UPDATE SET body = excluded.body",
                                "INSERT INTO doc (id, body) VALUES (2, 'per'), (73, 'new') ON CONFLICT (id)"
                                        + " DO UPDATE SET body = doc.body || excluded.body, title = excluded.body",
                                "INSERT INTO doc (id, body) VALUES (2, 'no') ON CONFLICT DO NOTHING",
                                "INSERT INTO doc (id, body, data) VALUES (75, 'back', 'a\\001') RETURNING *",
                                "UPDATE doc SET meta = meta || '{\"c\": 3}' WHERE id = 8 RETURNING meta, body",
                                "DELETE FROM doc WHERE id = 2 RETURNING body");
                    case H2 -> List.of();
                    default ->
                        List.of(
                                "INSERT INTO doc (id, body) VALUES (2, 'up'), (71, 'new')"
                                        + " ON DUPLICATE KEY UPDATE body = VALUES(body)",
                                "INSERT INTO doc (id, body) VALUES (2, 'per'), (73, 'new')"
                                        + " ON DUPLICATE KEY UPDATE body = CONCAT(body, VALUES(body)), title = VALUES(body)",
                                "INSERT IGNORE INTO doc (id, body) VALUES (2, 'no')",
                                "REPLACE INTO doc (id, body, data) VALUES (6, 'other', x'00ff')",
                                "INSERT INTO doc SET id = 75, body = 'set'",
                                "UPDATE doc SET meta = JSON_SET(meta, '$.c', 3) WHERE id = 8");
                });
        try (Rig rig = filled(engine)) {
            for (String write : writes) {
                rig.db().assertSame(write);
                rig.db().assertSameTables("doc", "note", "whole", "copied");
                assertThat(storedBodies(rig.db())).as(write).allMatch(body -> body.startsWith(REFERENCE));
            }
        }
    }

    @OnEngines({MARIADB_CONNECTOR_J, MYSQL, POSTGRESQL})
    void streamsAndBatchesOfManyPagesArriveWhole(Engine engine) throws SQLException {
        try (Rig rig = filled(engine)) {
            for (Connection connection : List.of(rig.db().plain(), rig.db().sharded())) {
                try (PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO doc (id, body, data) VALUES (?, ?, ?)")) {
                    for (int id = 10; id < 610; id++) {
                        byte[] data = new byte[5_000];
                        data[id] = (byte) id;
                        insert.setInt(1, id);
                        insert.setCharacterStream(2, new StringReader("body " + id));
                        insert.setBinaryStream(3, new ByteArrayInputStream(data));
                        insert.addBatch();
                    }
                    insert.executeBatch();
                }
                try (PreparedStatement update = connection.prepareStatement("UPDATE doc SET body = ? WHERE id = ?")) {
                    for (int id = 10; id < 13; id++) {
                        update.setString(1, "changed " + id);
                        update.setInt(2, id);
                        update.addBatch();
                    }
                    assertThat(update.executeBatch()).hasSize(3);
                }
            }
            assertThat(rig.valueKeys()).hasSize(8 + 1200 + 3);
            rig.db().assertSame("SELECT * FROM doc ORDER BY id");
            rig.db().assertSame("SELECT SUM(LENGTH(data)), MIN(body) FROM doc WHERE id > 5");
        }
    }

    @Test
    void generatedKeysShowValues() throws SQLException {
        try (Rig rig = filled(Engine.POSTGRESQL);
                PreparedStatement insert = rig.db()
                        .sharded()
                        .prepareStatement(
                                "INSERT INTO doc (id, body) VALUES (?, ?)", Statement.RETURN_GENERATED_KEYS)) {
            for (int id = 10; id < 12; id++) {
                insert.setInt(1, id);
                insert.setString(2, "body " + id);
                insert.addBatch();
            }
            insert.executeBatch();
            assertThat(Answer.of(insert.getGeneratedKeys()).toString()).contains("body 10", "body 11");
            insert.setInt(1, 12);
            insert.executeUpdate();
            assertThat(Answer.of(insert.getGeneratedKeys()).toString()).contains("body 11");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void theColumnsLimitsHold(Engine engine) throws SQLException {
        try (Rig rig = filled(engine)) {
            Fixture db = rig.db();
            String insert = "INSERT INTO doc (id, body) VALUES (?, ?)";
            db.assertSame(insert, 10, "é".repeat(80));
            db.assertSameError(insert, 11, "é".repeat(81));
            db.assertSameError("UPDATE doc SET body = CONCAT(body, 'x') WHERE id = 10");
            db.assertSame(insert, 12, 42);
            if (engine == Engine.POSTGRESQL) {
                db.assertSameError(insert, 13, "a\0b");
            }
            if (engine != Engine.H2) {
                db.assertSame(insert, 14, "x".repeat(79) + "   ");
                db.assertSameError("UPDATE doc SET meta = '{' WHERE id = 1");
            }
            if (engine.isMySqlFamily()) {
                db.assertSameError("UPDATE doc SET data = ? WHERE id = 1", (Object) new byte[65_536]);
                db.assertSameError("UPDATE whole SET body = ?", "é".repeat(40_000));
            }
            db.assertSameTables("doc", "whole");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aNarrowCharacterSetRejectsWhatItWould(Engine engine) throws SQLException {
        try (Rig rig = Rig.of(engine, TABLES)) {
            rig.db().both("CREATE TABLE whole (id INT PRIMARY KEY, body TEXT CHARACTER SET latin1 NOT NULL)");
            rig.db().assertSame("INSERT INTO whole VALUES (1, ?)", "café");
            rig.db().assertSameError("INSERT INTO whole VALUES (2, ?)", "中");
            rig.db().assertSameError("INSERT INTO whole VALUES (3, NULL)");
            rig.db().assertSameTables("whole");
            assertThat(rig.valueKeys()).hasSize(1);
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aValueThatReadsLikeAReferenceIsJustAValue(Engine engine) throws SQLException {
        try (Rig rig = filled(engine)) {
            String reference = storedBodies(rig.db()).get(0);
            rig.db().assertSame("UPDATE doc SET body = ?, title = ? WHERE id = 3", reference, reference);
            rig.db().assertSameTables("doc");
            rig.db().assertRefused("UPDATE doc SET body = ? WHERE id = 3", reference + " ".repeat(40));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void theDatabaseAloneDecidesWhatIsSeen(Engine engine) throws SQLException {
        String read = "SELECT body FROM doc WHERE id = 1";
        try (Rig rig = filled(engine);
                Connection writer = rig.otherProcess();
                Connection old = rig.db().connect()) {
            old.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            old.setAutoCommit(false);
            column(old, "SELECT title FROM doc");
            writer.setAutoCommit(false);
            execute(writer, "UPDATE doc SET body = 'gone' WHERE id = 1");
            writer.rollback();
            execute(writer, "UPDATE doc SET body = 'kept' WHERE id = 1");
            Savepoint savepoint = writer.setSavepoint();
            execute(writer, "UPDATE doc SET body = CONCAT(body, ' and undone') WHERE id = 1");
            assertThat(column(writer, read)).containsExactly("kept and undone");
            assertThat(column(rig.db().sharded(), read)).containsExactly("pear");
            writer.rollback(savepoint);
            writer.commit();
            assertThat(column(rig.db().sharded(), read)).containsExactly("kept");
            assertThat(column(old, read)).containsExactly("pear");
        }
    }

    @Test
    void aMissingValueOrServerIsAnErrorAndLosesNothing() throws SQLException {
        try (Rig rig = filled(Engine.POSTGRESQL)) {
            Fixture db = rig.db();
            rig.redis().kill();
            assertThat(db.assertFails("58030", "SELECT body FROM doc").getMessage())
                    .contains("doc.body");
            db.assertFails("58030", "UPDATE doc SET body = 'lost', title = 'lost'");
            db.assertSame("SELECT id, title FROM doc");
            db.assertSame("UPDATE doc SET title = 'z' WHERE id = 1");
            rig.redis().restart();
            db.assertSameTables("doc");

            try (Jedis jedis = rig.jedis();
                    Connection cold = rig.otherProcess()) {
                jedis.flushAll();
                for (String query : List.of("SELECT * FROM doc", "SELECT id FROM doc WHERE body = 'x'")) {
                    assertThatThrownBy(() -> column(cold, query)).hasFieldOrPropertyWithValue("SQLState", "XX001");
                }
                assertThat(update(cold, "UPDATE doc SET body = 'again' WHERE id = 1"))
                        .isEqualTo(1);
                assertThat(update(cold, "DELETE FROM doc WHERE id <> 1")).isEqualTo(4);
                assertThat(column(cold, "SELECT body FROM doc")).containsExactly("again");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void aConfigurationThatForgetsTheOptionIsRefused(Engine engine) throws SQLException {
        try (Rig rig = filled(engine);
                Connection forgetful = rig.connect(TABLES.replaceAll(", offload: \\[.*]", ""))) {
            for (String sql : List.of("SELECT body FROM doc", "SELECT body FROM whole", "DELETE FROM copied")) {
                assertThat(Answer.of(forgetful, sql).toString()).contains("F0000", "shard offload --back");
            }
            execute(forgetful, "DROP TABLE whole", "CREATE TABLE whole (body TEXT)", "SELECT * FROM whole");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aColumnThatCannotBeOffloadedIsRefused(Engine engine) throws SQLException {
        try (Rig rig = Rig.of(engine, TABLES)) {
            for (String columns : List.of(
                    "body INT",
                    "body VARCHAR(20)",
                    "body CHAR(100)",
                    "body VARCHAR(100) UNIQUE",
                    "body VARCHAR(100) CHECK (body <> 'x')",
                    "body VARCHAR(100), size INT GENERATED ALWAYS AS (LENGTH(body)) STORED",
                    "other TEXT")) {
                rig.db().assertFails("F0000", "CREATE TABLE whole (id INT PRIMARY KEY, " + columns + ")");
            }
        }
    }

    @Test
    void aRedisThatMayLoseValuesIsRefusedUnlessTheRiskIsAccepted() throws SQLException {
        try (RedisServer unsynced = RedisServer.start("appendfsync everysec");
                Rig rig = Rig.of(Engine.H2, TABLES)) {
            String yaml = Rig.yaml(unsynced.url(), TABLES);
            assertThatThrownBy(() -> rig.connect(yaml))
                    .hasFieldOrPropertyWithValue("SQLState", "F0000")
                    .hasMessageContaining("appendfsync always");
            try (Connection relaxed = rig.connect(yaml.replaceFirst("}", ", durability: relaxed}"))) {
                execute(relaxed, "CREATE TABLE whole (body TEXT)", "INSERT INTO whole VALUES ('x')");
                assertThat(column(relaxed, "SELECT body FROM whole")).containsExactly("x");
            }
        }
    }
}
