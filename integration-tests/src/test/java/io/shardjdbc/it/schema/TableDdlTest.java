package io.shardjdbc.it.schema;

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

class TableDdlTest {
    private static final String TABLES = """
            tables:
              users: {key: id, rule: {type: mod, count: 4}}
              people: {key: id, rule: {type: mod, count: 4}}
              orders: {key: user_id, rule: {type: mod, count: 4}}
              products: {key: sku, rule: {type: murmur, count: 2}}
              country: {broadcast: true}
              remark: {node: db1}
            """;
    private static final String USERS = "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(40), age INT)";
    private static final String ROWS =
            "INSERT INTO users VALUES (1, 'a', 30), (2, 'b', 30), (3, 'c', NULL), (11, 'd', 5)";

    @OnEngines
    void tablesAreMadeOnTheirNodesAndDroppedWithoutTrace(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(40) UNIQUE)",
                    "CREATE TABLE IF NOT EXISTS users (id INT)",
                    "CREATE TABLE country (code CHAR(2) PRIMARY KEY)",
                    "CREATE TABLE remark (id INT PRIMARY KEY)",
                    "INSERT INTO remark VALUES (1)");
            assertThat(Physical.tables(db.node(1)))
                    .filteredOn(table -> !table.startsWith("shard_index_users_"))
                    .containsExactly("country", "remark", "users_1", "users_3");
            assertThat(Physical.tables(db.sharded())).containsExactly("country", "remark", "users");
            assertThat(db.assertSameError("CREATE TABLE users (id INT)").getMessage())
                    .doesNotContainIgnoringCase("users_0");

            db.both("DROP TABLE users, remark", "DROP TABLE IF EXISTS users, country");
            assertThat(Physical.tables(db)).isEmpty();
            db.both("CREATE TABLE unlisted (id INT)");
            db.assertSameError("DROP TABLE users");
            db.assertSameError("ALTER TABLE users ADD COLUMN v INT");
            db.assertSameError("TRUNCATE TABLE users");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void namesDoNotCollideBetweenShardsAndCanBeDroppedByName(Engine engine) throws SQLException {
        String longName = "i".repeat(63);
        try (Fixture db = Fixture.create(engine, 2, TABLES.replace("count: 4", "count: 8"))) {
            db.both(
                    "CREATE TABLE users (id INT NOT NULL, age INT, CONSTRAINT users_key PRIMARY KEY (id),"
                            + " CONSTRAINT adult CHECK (age >= 18))",
                    "CREATE TABLE orders (user_id INT, total INT, CONSTRAINT buyer FOREIGN KEY (user_id) REFERENCES users (id))",
                    "CREATE INDEX " + longName + " ON orders (total)");
            assertThat(Physical.indexes(db.sharded(), "orders")).contains(longName);
            assertThat(Physical.foreignKeys(db.sharded(), "orders")).containsExactly("buyer");
            assertThat(Physical.foreignKeys(db.node(1), "orders_7")).hasSize(1);
            assertThat(db.assertSameError("INSERT INTO orders VALUES (7, 1)").getMessage())
                    .containsIgnoringCase("buyer")
                    .doesNotContainIgnoringCase("orders_7");
            db.assertSameError("CREATE INDEX " + longName + " ON orders (user_id)");

            boolean mySql = engine.isMySqlFamily();
            db.both(
                    "ALTER TABLE orders DROP " + (mySql ? "FOREIGN KEY" : "CONSTRAINT") + " buyer",
                    "DROP INDEX " + longName + (mySql ? " ON orders" : ""),
                    "ALTER TABLE users DROP CONSTRAINT adult",
                    "ALTER TABLE users DROP " + (mySql ? "PRIMARY KEY" : "CONSTRAINT users_key"),
                    "INSERT INTO orders VALUES (7, 1)",
                    "INSERT INTO users VALUES (7, 1), (7, 1)");
            assertThat(Physical.indexes(db.node(1), "orders_7")).hasSameSizeAs(Physical.indexes(db.plain(), "orders"));
            db.assertSameError("ALTER TABLE users DROP CONSTRAINT adult");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void namesThatTheDatabaseMakesUpAreThoseOfAPlainOne(Engine engine) throws SQLException {
        String wide = "a_column_whose_name_is_so_long_that_it_does_not_fit_in_a_key";
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(40) UNIQUE, " + wide + " INT)",
                    "CREATE TABLE orders (id INT PRIMARY KEY, user_id INT REFERENCES users (id), seller INT)",
                    "ALTER TABLE orders ADD FOREIGN KEY (seller) REFERENCES users (id)",
                    "ALTER TABLE users ADD UNIQUE (" + wide + ", id)");
            for (String table : List.of("users", "orders")) {
                assertThat(Physical.indexes(db.sharded(), table)).isEqualTo(Physical.indexes(db.plain(), table));
                assertThat(Physical.foreignKeys(db.sharded(), table))
                        .isEqualTo(Physical.foreignKeys(db.plain(), table));
            }
            for (String key : Physical.foreignKeys(db.plain(), "orders")) {
                db.both("ALTER TABLE orders DROP CONSTRAINT " + key);
            }
            for (String key : Physical.indexes(db.plain(), "users")) {
                db.both("ALTER TABLE users DROP " + (key.equals("primary") ? "PRIMARY KEY" : "CONSTRAINT " + key));
            }
            assertThat(Physical.indexes(db.node(1), "users_3")).isEmpty();
            assertThat(Physical.tables(db)).noneMatch(table -> table.startsWith("shard_index_users"));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void columnsAreAddedRenamedWidenedAndDroppedOnEveryShard(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(USERS, ROWS, "CREATE UNIQUE INDEX by_email ON users (email)");
            for (String change : List.of(
                    "ADD COLUMN city VARCHAR(9) DEFAULT 'Oslo' NOT NULL",
                    "RENAME COLUMN email TO address",
                    engine.isMySqlFamily() ? "MODIFY id BIGINT" : "ALTER COLUMN id SET DATA TYPE BIGINT",
                    "DROP COLUMN age")) {
                db.both("ALTER TABLE users " + change);
                db.assertSameTables("users");
            }
            db.assertSame("SELECT id FROM users WHERE address = 'd'");
            db.assertSameError("INSERT INTO users VALUES (4, 'd', 'Bern')");
            assertThat(db.assertSameError("ALTER TABLE users ADD COLUMN city INT")
                            .getMessage())
                    .doesNotContainIgnoringCase("shard_");
            db.assertSameError("ALTER TABLE users DROP COLUMN nothing");
            assertThat(Physical.tables(db))
                    .filteredOn(table -> table.startsWith("shard_"))
                    .hasSize(2);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aChangeThatOneShardRejectsChangesNone(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(USERS, ROWS);
            db.assertSameError("ALTER TABLE users "
                    + (engine.isMySqlFamily() ? "MODIFY age INT NOT NULL" : "ALTER COLUMN age SET NOT NULL"));
            db.assertSameError("ALTER TABLE users ADD CONSTRAINT adult CHECK (age >= 18)");
            assertThat(db.assertSameError("ALTER TABLE users ADD CONSTRAINT one_each UNIQUE (age)")
                            .getMessage())
                    .containsIgnoringCase("one_each")
                    .doesNotContainIgnoringCase("shard_");
            db.both(
                    "INSERT INTO users VALUES (8, 'e', NULL), (16, 'f', 5), (24, 'g', 5)",
                    "ALTER TABLE users ADD COLUMN v INT");
            db.assertSameTables("users");
            assertThat(Physical.tables(db)).noneMatch(table -> table.startsWith("shard_"));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void changesThatWouldMisplaceRowsAreRefused(Engine engine) throws SQLException {
        String retype = engine.isMySqlFamily() ? "MODIFY id " : "ALTER COLUMN id SET DATA TYPE ";
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(USERS, ROWS);
            for (String change : List.of(
                    "DROP COLUMN id",
                    "RENAME COLUMN id TO number",
                    retype + "VARCHAR(9)",
                    retype + "SMALLINT",
                    "RENAME TO orders",
                    "RENAME TO unlisted")) {
                db.assertRefused("ALTER TABLE users " + change);
            }
            db.assertRefused("DROP TABLE users_0");
            db.assertSameTables("users");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aKeyThatTheRuleCannotServeIsAConfigurationError(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            assertThat(db.assertFails("F0000", "CREATE TABLE users (number INT)")
                            .getMessage())
                    .contains("no such column");
            db.assertFails("F0000", "CREATE TABLE users (id DATE)");
            db.assertFails("F0000", "CREATE TABLE products (sku DOUBLE PRECISION)");
            if (engine.isMySqlFamily()) {
                db.assertFails("F0000", "CREATE TABLE products (sku VARCHAR(9) COLLATE utf8mb4_czech_ci)");
            }
            assertThat(Physical.tables(db)).isEmpty();
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aRenamedTableKeepsItsRowsKeysAndNames(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    USERS,
                    ROWS,
                    "CREATE UNIQUE INDEX by_email ON users (email)",
                    "CREATE TABLE orders (user_id INT, seller INT, FOREIGN KEY (user_id) REFERENCES users (id),"
                            + " FOREIGN KEY (seller) REFERENCES users (id))",
                    "ALTER TABLE users RENAME TO people");
            db.assertSameTables("people");
            db.assertSameError("SELECT * FROM users");
            assertThat(db.assertSameError("INSERT INTO people VALUES (4, 'a', 1)")
                            .getMessage())
                    .containsIgnoringCase("by_email");
            db.both("INSERT INTO orders VALUES (1, 2)");
            db.assertSameError("INSERT INTO orders VALUES (5, 2)");
            db.assertSameError("INSERT INTO orders VALUES (1, 5)");
            db.both(
                    "DROP INDEX by_email" + (engine.isMySqlFamily() ? " ON people" : ""),
                    "INSERT INTO people VALUES (9, 'a', 1)",
                    USERS);
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void truncateEmptiesShardsAndIndexTablesAndRestartsIds(Engine engine) throws SQLException {
        String id = engine.isMySqlFamily() ? "INT AUTO_INCREMENT" : "INT GENERATED BY DEFAULT AS IDENTITY";
        String insert = "INSERT INTO users (email) VALUES ('a'), ('b'), ('c')";
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE users (id " + id + " PRIMARY KEY, email VARCHAR(9) UNIQUE)", insert);
            db.both("TRUNCATE TABLE users" + (engine.isMySqlFamily() ? "" : " RESTART IDENTITY"), insert);
            db.assertSameTables("users");
            db.both("ALTER TABLE users "
                    + (engine.isMySqlFamily() ? "AUTO_INCREMENT = 50" : "ALTER COLUMN id RESTART WITH 50"));
            db.both("INSERT INTO users (email) VALUES ('d'), ('e')");
            db.assertSameTables("users");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL})
    void aTableCanTakeItsShapeFromAnother(Engine engine) throws SQLException {
        String like = engine.isMySqlFamily() ? " LIKE users" : " (LIKE users INCLUDING ALL)";
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE users (id INT PRIMARY KEY, email VARCHAR(9) UNIQUE)",
                    "CREATE TABLE people" + like,
                    "CREATE TABLE unlisted" + like);
            for (String table : List.of("people", "unlisted")) {
                assertThat(Physical.indexes(db.sharded(), table)).isEqualTo(Physical.indexes(db.plain(), table));
                db.assertSameError("INSERT INTO " + table + " VALUES (1, 'a'), (2, 'a')");
            }
        }
    }

    @OnEngines
    void aRandomDefaultGivesEveryCopyOfABroadcastTableTheSameValues(Engine engine) throws SQLException {
        String random =
                engine == Engine.POSTGRESQL ? "gen_random_uuid()" : engine == Engine.H2 ? "RANDOM_UUID()" : "(UUID())";
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both("CREATE TABLE country (code CHAR(2) PRIMARY KEY)", "INSERT INTO country VALUES ('no'), ('se')");
            if (engine.isMySql()) {
                // With a binary log it takes no such column, since its replicas would differ too.
                db.assertSameError("ALTER TABLE country ADD COLUMN token CHAR(36) DEFAULT " + random);
                return;
            }
            Sql.execute(db.sharded(), "ALTER TABLE country ADD COLUMN token UUID DEFAULT " + random);
            String all = "SELECT * FROM country WHERE token IS NOT NULL ORDER BY code";
            assertThat(Sql.rows(db.node(1), all)).hasSize(2).isEqualTo(Sql.rows(db.node(0), all));
        }
    }

    @OnEngines({POSTGRESQL, H2})
    void aDomainsDefaultCannotSlipPastAUniqueKey(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE DOMAIN tag AS VARCHAR(9) DEFAULT 'none'",
                    "CREATE TABLE users (id INT, tag tag UNIQUE)",
                    "INSERT INTO users (id) VALUES (1)");
            db.assertSameError("INSERT INTO users (id) VALUES (2)");
            if (engine == Engine.H2) {
                db.assertRefused("CREATE TABLE people (id INT, v INT DEFAULT 1 DEFAULT ON NULL UNIQUE)");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void optionsThatDoNotFitTheTableAreConfigurationErrors(Engine engine) throws SQLException {
        String options = """
                tables:
                  a: {key: id, rule: {type: mod, count: 2}, version: missing}
                  b: {key: id, rule: {type: mod, count: 2}, states: {column: state, transitions: {new: [published]}}}
                  c: {key: id, rule: {type: mod, count: 2}, soft-delete: {column: id2, deleted: gone}}
                """;
        try (Fixture db = Fixture.create(engine, 2, options)) {
            String columns = " (id INT, id2 INT, state VARCHAR(5))";
            assertThat(db.assertFails("F0000", "CREATE TABLE a" + columns).getMessage())
                    .contains("missing");
            assertThat(db.assertFails("F0000", "CREATE TABLE b" + columns).getMessage())
                    .contains("published");
            assertThat(db.assertFails("F0000", "CREATE TABLE c" + columns).getMessage())
                    .contains("gone");
        }
    }
}
