package io.shardjdbc.it.statements;

import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MARIADB_CONNECTOR_J;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
import io.shardjdbc.testkit.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StitchTest {
    private static final String TABLES = """
            tables:
              orders: {key: user_id, rule: {type: mod, count: 4}}
              products: {key: id, rule: {type: murmur, count: 8}}
              makers: {key: id, rule: {type: enum, values: {1: 0, 2: 1}}}
              colors: {broadcast: true}
            """;
    private static final String JOIN = " FROM orders o JOIN products p ON p.id = o.product_id ";
    private static final String LEFT = " FROM orders o LEFT JOIN products p ON p.id = o.product_id ";

    @OnEngines
    void rowsOfOneShardAreJoinedToThoseTheyReferTo(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "")) {
            for (String sql : new String[] {
                "SELECT *" + JOIN + "WHERE o.user_id = ?",
                "SELECT p.title, o.id, p.sold, p.title AS again" + LEFT + "WHERE o.user_id = ? ORDER BY o.note DESC, 2",
                "SELECT o.id, p.*" + LEFT + "AND p.price > 2 WHERE o.user_id = ? ORDER BY o.id LIMIT 3 OFFSET 1",
                "SELECT o.id" + JOIN + "WHERE o.user_id = ? AND p.price > 2 AND o.id > 1 ORDER BY o.id LIMIT 2",
                "SELECT p.added FROM products p, orders o WHERE o.product_id = p.id AND o.user_id = ?",
                "SELECT o.id, m.name" + LEFT + "LEFT JOIN makers m ON m.id = p.maker_id WHERE o.user_id = ?",
                "SELECT o.id, m.name" + LEFT + "JOIN makers m ON m.id = p.maker_id WHERE o.user_id = ?",
                "SELECT o.id, c.name" + JOIN + "LEFT JOIN colors c ON c.id = p.maker_id WHERE o.user_id = ?"
            }) {
                assertThat(Small.route(db, sql, 1))
                        .as(sql)
                        .startsWith("fetch|db1")
                        .contains("stitch|db0");
                for (int user = 1; user <= 3; user++) {
                    db.assertSame(sql, user);
                }
            }
        }
    }

    @OnEngines
    void aJoinThatNeedsMoreThanEqualNumbersIsGathered(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "")) {
            for (String sql : new String[] {
                "SELECT o.id" + JOIN,
                "SELECT o.id" + LEFT + "WHERE o.user_id = 1 AND p.id IS NULL",
                "SELECT o.id, p.id" + LEFT + "AND o.id > 2 WHERE o.user_id = 1",
                "SELECT o.id" + JOIN + "WHERE o.user_id = 1 AND p.price > o.id",
                "SELECT o.id" + JOIN + "WHERE o.user_id = 1 ORDER BY p.title, o.id",
                "SELECT DISTINCT p.title" + JOIN + "WHERE o.user_id = 1",
                "SELECT o.id * p.price" + JOIN + "WHERE o.user_id = 1",
                "SELECT o.id, p.id FROM orders o JOIN products p ON p.maker_id = o.product_id WHERE o.user_id = 1"
            }) {
                assertThat(Small.route(db, sql)).as(sql).last().asString().startsWith("gather");
                db.assertSame(sql);
            }
        }
    }

    @OnEngines
    void manyRowsAreGatheredAndCountAgainstTheLimit(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "limits: {staged-rows: 1200}")) {
            String query = "SELECT o.id, p.title" + JOIN + "WHERE o.user_id = 9";
            db.both(orders(100, 1100));
            assertThat(db.assertSame(query).rows()).hasSize(1000);
            db.both(orders(1100, 1400));
            db.assertFails("54000", query);
        }
    }

    @OnEngines
    void aTransactionSeesItsOwnRowsOnBothSides(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "")) {
            db.sharded().setAutoCommit(false);
            Sql.execute(
                    db.sharded(),
                    "INSERT INTO products (id, title) VALUES (40, 'new')",
                    "INSERT INTO orders VALUES (7, 1, 40, NULL)");
            assertThat(Sql.rows(db.sharded(), "SELECT o.id, p.title" + JOIN + "WHERE o.user_id = 7"))
                    .containsExactly("1|new");
        }
    }

    @OnEngines
    void theUsersNamesDoNotHideTheKeys(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "")) {
            db.both("ALTER TABLE products ADD shard_key INT");
            assertThat(db.assertSame("SELECT o.id, p.title" + JOIN + "WHERE o.user_id = 1")
                            .rows())
                    .hasSize(6);
        }
    }

    @Test
    void aKeyThatInheritedRowsRepeatFindsThemAll() throws SQLException {
        try (Fixture db = create(Engine.POSTGRESQL, "")) {
            db.both(
                    "CREATE TABLE parts (id INT PRIMARY KEY, size INT)",
                    "CREATE TABLE spare_parts () INHERITS (parts)",
                    "INSERT INTO parts VALUES (1, 10)",
                    "INSERT INTO spare_parts VALUES (1, 20)");
            String query = "SELECT p.size FROM orders o JOIN parts p ON p.id = o.product_id WHERE o.user_id = 1";
            assertThat(Sql.rows(db.sharded(), query)).containsExactlyInAnyOrder("10", "20");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void bitsKeepTheirClass(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "")) {
            db.both(
                    "ALTER TABLE products ADD one BIT(1), ADD three BIT(3)",
                    "UPDATE products SET one = id % 2, three = id");
            db.assertSame("SELECT o.id, p.one, p.three" + JOIN + "WHERE o.user_id = 1");
            db.assertSame("SELECT id, one, three FROM products");
            db.assertSame("SELECT one FROM products UNION ALL SELECT one FROM products");
        }
    }

    @OnEngines({MARIADB, MARIADB_CONNECTOR_J, MYSQL})
    void numbersKeepTheirZeros(Engine engine) throws SQLException {
        try (Fixture db = create(engine, "")) {
            db.both("ALTER TABLE products ADD code INT(10) ZEROFILL", "UPDATE products SET code = 7");
            for (String sql : new String[] {
                "SELECT p.code" + JOIN + "WHERE o.user_id = 1",
                "SELECT p.code" + JOIN,
                "SELECT code FROM products",
                "SELECT code FROM products ORDER BY id LIMIT 3",
                "SELECT code FROM products ORDER BY title"
            }) {
                try (Statement statement = db.sharded().createStatement();
                        ResultSet rows = statement.executeQuery(sql)) {
                    assertThat(rows.next()).isTrue();
                    do {
                        assertThat(rows.getString(1)).as(sql).isEqualTo("0000000007");
                    } while (rows.next());
                }
            }
        }
    }

    private static String orders(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(id -> "(9, %d, %d, NULL)".formatted(id, 1 + id % 5))
                .collect(Collectors.joining(", ", "INSERT INTO orders VALUES ", ""));
    }

    /** Some orders refer to no product, to a missing one, or to a number that no product's id can be. */
    private static Fixture create(Engine engine, String more) throws SQLException {
        Fixture db = Fixture.create(engine, 2, TABLES + more);
        db.both(
                "CREATE TABLE orders (user_id INT, id INT, product_id BIGINT, note VARCHAR(9), PRIMARY KEY (user_id, id))",
                "CREATE TABLE products (id INT PRIMARY KEY, title VARCHAR(9), price DECIMAL(6,2), sold BOOLEAN,"
                        + " added DATE, maker_id SMALLINT)",
                "CREATE TABLE makers (id INT PRIMARY KEY, name VARCHAR(9))",
                "CREATE TABLE colors (id INT PRIMARY KEY, name VARCHAR(9))",
                "INSERT INTO orders VALUES (1, 1, 1, 'b'), (1, 2, 2, 'A'), (1, 3, 2, 'é'), (1, 4, NULL, NULL),"
                        + " (1, 5, 99, 'a'), (1, 6, 4294967297, 'z'), (1, 7, 3, 'B'), (1, 8, 4, ''), (1, 9, 5, 'c'),"
                        + " (2, 1, NULL, 'x'), (5, 1, 1, 'y')",
                "INSERT INTO products VALUES (1, 'pen', 1.5, TRUE, '2025-01-31', 1), (2, 'ink', 3, FALSE, NULL, 2),"
                        + " (3, 'pad', 2.25, NULL, '2025-02-01', NULL), (4, NULL, NULL, TRUE, NULL, 3),"
                        + " (5, 'nib', 9, TRUE, NULL, 1)",
                "INSERT INTO makers VALUES (1, 'one'), (2, 'two')",
                "INSERT INTO colors VALUES (1, 'red'), (3, 'blue')");
        return db;
    }
}
