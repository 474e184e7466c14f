package io.shardjdbc.it.policy;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** The plain database really deletes. */
class SoftDeleteTest {
    private static final String ALL = "/* shard: with-deleted */ ";
    private static final String CONFIG = """
            tables:
              post: {key: id, rule: {type: mod, count: 4}, soft-delete: {column: status, deleted: 9}}
              reply: {key: id, rule: {type: mod, count: 3}, soft-delete: {column: gone, deleted: true}}
              tag: {node: db0, soft-delete: {column: mark, deleted: "it's gone"}}
            """;

    private static Fixture withDeletedRows(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 2, CONFIG);
        db.both(
                "CREATE TABLE post (id INT PRIMARY KEY, status INT, v INT)",
                "CREATE TABLE reply (id INT PRIMARY KEY, post_id INT, gone BOOLEAN)",
                "CREATE TABLE tag (id INT PRIMARY KEY, mark VARCHAR(10))",
                "CREATE TABLE other (id INT PRIMARY KEY)",
                "INSERT INTO post VALUES (1, 0, 10), (2, NULL, 20), (3, 1, 30), (4, NULL, 40)",
                "INSERT INTO reply VALUES (1, 1, FALSE), (2, 1, NULL), (3, 3, FALSE), (4, 2, FALSE)",
                "INSERT INTO tag VALUES (1, NULL), (2, 'new'), (3, 'new')",
                "INSERT INTO other VALUES (1), (2), (3)",
                "DELETE FROM post WHERE id = 3",
                "DELETE FROM reply WHERE id IN (1, 4)",
                "DELETE FROM tag WHERE id = 2");
        return db;
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void readsAndUpdatesPassOverDeletedRows(Engine engine) throws SQLException {
        try (Fixture db = withDeletedRows(engine)) {
            String schema = engine.isMySqlFamily() ? "" : "public.";
            for (String sql : List.of(
                    "SELECT * FROM post",
                    "SELECT * FROM tag",
                    "SELECT COUNT(*)FROM post WHERE(id=3)OR(id=2)",
                    "SELECT * FROM " + schema + "post -- all of them",
                    "SELECT p.id, r.id FROM post p LEFT JOIN reply r ON r.post_id = p.id",
                    "SELECT p.id, r.id FROM post p RIGHT JOIN reply r ON r.post_id = p.id OR p.id = 4",
                    "SELECT * FROM other LEFT JOIN post USING (id)",
                    "SELECT o.id, t.id FROM other o LEFT JOIN (post JOIN tag t ON t.id = post.id) ON post.id = o.id",
                    "SELECT id, (SELECT COUNT(*) FROM reply WHERE post_id = other.id) AS n FROM other",
                    "SELECT id FROM other WHERE id NOT IN (SELECT id FROM post) ORDER BY id",
                    "SELECT id FROM post UNION ALL SELECT id FROM tag",
                    "INSERT INTO other SELECT id + 10 FROM post",
                    "UPDATE post SET v = v + 1",
                    "UPDATE post SET v = 0 WHERE id = 3",
                    "DELETE FROM post WHERE id = 3",
                    "DELETE FROM other WHERE id IN (SELECT post_id FROM reply)",
                    "DELETE FROM post WHERE id NOT IN (SELECT id FROM other)",
                    "DELETE FROM tag")) {
                db.assertSame(sql);
            }
            db.assertSameTables("post", "reply", "tag", "other");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aWithQueryHidesATableOnlyWhereTheDatabaseSaysSo(Engine engine) throws SQLException {
        try (Fixture db = withDeletedRows(engine)) {
            for (String table : List.of("Tag", "Post")) {
                String name = table.toLowerCase(Locale.ROOT);
                db.assertSame("WITH %s AS (SELECT 77 AS id) SELECT id + 0.5 AS n FROM %s".formatted(table, name));
                db.assertSame(
                        "WITH RECURSIVE a (id) AS (SELECT id FROM %s), %s (id) AS (SELECT 77 AS id) SELECT id + 0.5 AS n FROM a"
                                .formatted(name, name));
            }
            db.assertSame("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4)"
                    + " SELECT id FROM n JOIN post ON id = i");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void eachDatabasesOwnFormsAreCovered(Engine engine) throws SQLException {
        List<String> forms = engine.isMySqlFamily()
                ? List.of(
                        "SELECT (SELECT MAX(v) FROM post), EXISTS(SELECT 1 FROM tag WHERE id = 2)",
                        "UPDATE other o LEFT JOIN post p ON p.id = o.id SET o.id = o.id + 10 WHERE p.id IS NULL",
                        "DELETE r FROM reply r JOIN post p ON p.id = r.post_id",
                        "DELETE FROM t USING tag t JOIN other ON other.id = t.id",
                        "DELETE QUICK IGNORE FROM post ORDER BY v DESC LIMIT 2")
                : List.of(
                        "WITH tag AS (SELECT id FROM post) SELECT * FROM tag",
                        "SELECT p.id, t.id FROM post p FULL JOIN tag t ON t.id = p.id",
                        "UPDATE other SET id = other.id + 10 FROM post WHERE post.id = other.id",
                        "UPDATE post SET (v, status) = (5, 1)",
                        "DELETE FROM reply r USING post p WHERE p.id = r.post_id RETURNING r.id");
        try (Fixture db = withDeletedRows(engine)) {
            for (String sql : forms) {
                db.assertSame(sql);
            }
            db.assertSameTables("post", "reply", "tag", "other");
            assertThat(Sql.number(db.sharded(), ALL + "SELECT COUNT(*) FROM reply"))
                    .isEqualTo(4);
            db.assertRefused("DELETE FROM post WHERE id = 1 RETURNING *");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void theHintSeesRestoresAndPurges(Engine engine) throws SQLException {
        try (Fixture db = withDeletedRows(engine)) {
            assertThat(Sql.rows(db.sharded(), ALL + "SELECT * FROM post WHERE id = 3"))
                    .containsExactly("3|9|30");
            assertThat(Sql.rows(db.sharded(), "SELECT * FROM post WHERE id = 3"))
                    .isEmpty();

            assertThat(Sql.update(db.sharded(), ALL + "UPDATE post SET status = 1 WHERE id = ?", 3))
                    .isOne();
            assertThat(Sql.rows(db.sharded(), "SELECT * FROM post WHERE id = 3"))
                    .containsExactly("3|1|30");

            assertThat(Sql.update(db.sharded(), ALL + "DELETE FROM reply WHERE gone"))
                    .isEqualTo(2);
            assertThat(Sql.column(db.sharded(), ALL + "SELECT id FROM reply ORDER BY id"))
                    .containsExactly("2", "3");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void anUpsertNeverVanishesIntoADeletedRow(Engine engine) throws SQLException {
        String upsert = "INSERT INTO post VALUES (?, 0, 5) "
                + (engine.isMySqlFamily() ? "ON DUPLICATE KEY UPDATE" : "ON CONFLICT (id) DO UPDATE SET") + " v = 5";
        try (Fixture db = withDeletedRows(engine)) {
            db.assertSame(upsert, 2);
            assertThat(db.assertFails("23514", upsert, 3).getMessage()).contains("deleted from post", "status");

            Sql.update(db.sharded(), upsert + ", status = 0", 3);
            assertThat(Sql.rows(db.sharded(), "SELECT * FROM post WHERE id = 3"))
                    .containsExactly("3|0|5");
        }
    }
}
