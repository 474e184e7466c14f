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

class ForeignKeyDdlTest {
    private static final String TABLES = """
            tables:
              users: {key: id, rule: {type: mod, count: 2}}
              orders: {key: user_id, rule: {type: mod, count: 2}}
              country: {broadcast: true}
            """;
    private static final String USERS = "CREATE TABLE users (id INT PRIMARY KEY, age INT)";

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aKeyIsRealOnlyWhereTheDatabaseSeesBothRowsAndCascadesIntoNothingIndexed(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    USERS,
                    "CREATE TABLE country (code CHAR(2) PRIMARY KEY)",
                    """
                    CREATE TABLE orders (id INT, user_id INT, seller INT, code CHAR(2),
                        CONSTRAINT buyer FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE,
                        CONSTRAINT seller FOREIGN KEY (seller) REFERENCES users (id),
                        CONSTRAINT land FOREIGN KEY (code) REFERENCES country (code))""",
                    "INSERT INTO users VALUES (1, 1), (2, 2)",
                    "INSERT INTO orders VALUES (5, 1, 2, NULL)");
            assertThat(Physical.foreignKeys(db.node(0), "orders_0")).containsExactly("buyer", "land");

            db.both("CREATE UNIQUE INDEX by_id ON orders (id)");
            assertThat(Physical.foreignKeys(db.node(0), "orders_0")).containsExactly("land");
            assertThat(Physical.foreignKeys(db.sharded(), "orders")).containsExactly("buyer", "land", "seller");
            db.both("DELETE FROM users WHERE id = 1", "INSERT INTO orders VALUES (5, 2, 2, NULL)");
            db.assertSameTables("orders");
        }
    }

    @OnEngines(MARIADB)
    void aParentThatIsDroppedBeforeItsChildStays(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    USERS,
                    "CREATE TABLE orders (user_id INT, FOREIGN KEY (user_id) REFERENCES users (id))",
                    "CREATE VIEW buyers AS SELECT user_id FROM orders");
            db.assertSameError("DROP TABLE users, orders");
            db.assertSame("SELECT * FROM users");
            db.assertSameError("SELECT * FROM orders");
            assertThat(Sql.rows(db.sharded(), "SHOW CREATE VIEW buyers"))
                    .singleElement()
                    .asString()
                    .contains("from `orders`")
                    .doesNotContain("orders_");
        }
    }

    @OnEngines
    void aKeyAddedOverExistingRowsIsCheckedAgainstThem(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    USERS,
                    "CREATE TABLE orders (user_id INT, seller INT)",
                    "INSERT INTO users VALUES (1, 1), (2, 2)",
                    "INSERT INTO orders VALUES (1, 2), (2, NULL), (2, 9), (7, 1)");
            for (String column : List.of("seller", "user_id")) {
                String add = "ALTER TABLE orders ADD CONSTRAINT fk_%s FOREIGN KEY (%1$s) REFERENCES users (id)"
                        .formatted(column);
                db.assertSameError(add);
                db.both("INSERT INTO orders VALUES (8, NULL)", "DELETE FROM orders WHERE " + column + " > 2", add);
            }
            db.assertSameError("INSERT INTO orders VALUES (1, 3)");
            db.assertSameError("DELETE FROM users WHERE id = 2");
            assertThat(Physical.tables(db)).noneMatch(table -> table.startsWith("shard_"));
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aMalformedKeyGetsThePlainErrorAndLeavesNoTable(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(USERS);
            for (String key : List.of(
                    "(seller) REFERENCES nobody (id)",
                    "(seller) REFERENCES users (nothing)",
                    "(nothing) REFERENCES users (id)",
                    "(seller, user_id) REFERENCES users (id)")) {
                db.assertSameError("CREATE TABLE orders (user_id INT, seller INT, FOREIGN KEY " + key + ")");
            }
            if (engine != Engine.H2) {
                db.assertSameError(
                        "CREATE TABLE orders (user_id INT, seller INT, FOREIGN KEY (seller) REFERENCES users (age))");
                db.assertSameError(
                        "CREATE TABLE orders (user_id INT, seller DATE, FOREIGN KEY (seller) REFERENCES users (id))");
            }
            assertThat(Physical.tables(db)).containsExactly("users_0", "users_1");
        }
    }

    @OnEngines({MARIADB, MYSQL})
    void eachBreachOfAKeysRulesHasTheServersOwnCode(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE shop (id INT PRIMARY KEY, code INT UNIQUE, town INT, KEY (town))",
                    "CREATE TABLE orders (user_id INT NOT NULL, shop INT, other INT, twice INT AS (other * 2) STORED,"
                            + " CONSTRAINT sold_by FOREIGN KEY (shop) REFERENCES shop (code))");
            for (String statement : List.of(
                    "orders ADD FOREIGN KEY (user_id) REFERENCES shop (id) ON DELETE SET NULL",
                    "orders ADD FOREIGN KEY (twice) REFERENCES shop (id) ON DELETE SET NULL",
                    "orders ADD FOREIGN KEY (user_id) REFERENCES shop",
                    "orders DROP COLUMN shop",
                    "orders DROP INDEX sold_by",
                    "orders MODIFY shop BIGINT",
                    "shop DROP INDEX code")) {
                db.assertSameError("ALTER TABLE " + statement);
            }
            db.assertSameError("CREATE TABLE users (id INT, CONSTRAINT sold_by FOREIGN KEY (id) REFERENCES shop (id))");
            String onPlainIndex = "CREATE TABLE users (id INT, town INT, FOREIGN KEY (town) REFERENCES shop (town))";
            if (engine.isMySql()) {
                db.assertSameError(onPlainIndex);
                db.assertSameError("ALTER TABLE shop DROP COLUMN code");
            } else {
                db.both(onPlainIndex);
            }
        }
    }

    @OnEngines(POSTGRESQL)
    void aTableWithChecksPendingCannotBeChanged(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    USERS,
                    "CREATE TABLE orders (user_id INT, seller INT CONSTRAINT sold REFERENCES users INITIALLY DEFERRED)",
                    "INSERT INTO users VALUES (1, 1)",
                    "INSERT INTO orders VALUES (2, 1)");
            String orphan = "INSERT INTO orders VALUES (1, 9)";
            String dropKey = "ALTER TABLE orders DROP CONSTRAINT sold";
            for (String change :
                    List.of(dropKey, "TRUNCATE orders", "DROP TABLE orders", "CREATE INDEX ON orders (seller)")) {
                db.both("BEGIN", orphan);
                db.assertSameError(change);
                db.both("ROLLBACK");
            }
            db.both("BEGIN", "DELETE FROM users");
            db.assertSameError(dropKey);
            db.both("ROLLBACK", "BEGIN", orphan);
            db.assertRefused("ALTER TABLE orders RENAME seller TO vendor");
            db.both("ROLLBACK", "BEGIN", "SAVEPOINT s", orphan, "ROLLBACK TO s", dropKey, "COMMIT", orphan);
            db.assertSameTables("users", "orders");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aReferringTableBlocksDropAndTruncate(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    USERS,
                    "CREATE TABLE unlisted (user_id INT, FOREIGN KEY (user_id) REFERENCES users (id))",
                    "INSERT INTO users VALUES (1, 1)",
                    "INSERT INTO unlisted VALUES (1)");
            db.assertSameError("INSERT INTO unlisted VALUES (2)");
            db.assertSameError("DROP TABLE users");
            db.assertSameError("TRUNCATE TABLE users");
            db.assertSameTables("users");
            if (engine == Engine.POSTGRESQL) {
                db.assertSameError("ALTER TABLE users DROP CONSTRAINT users_pkey");
                db.both("TRUNCATE users CASCADE");
                db.assertSameTables("users", "unlisted");
            }
            if (engine.isMySqlFamily()) {
                db.both(
                        "SET FOREIGN_KEY_CHECKS = 0",
                        "TRUNCATE users",
                        "DROP TABLE users",
                        USERS,
                        "SET FOREIGN_KEY_CHECKS = 1");
                db.assertSameError("INSERT INTO unlisted VALUES (2)");
            } else {
                db.both("DROP TABLE users CASCADE", "INSERT INTO unlisted VALUES (2)");
            }
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aKeyFollowsItsColumnsAndTablesThroughRenames(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE shop (id INT PRIMARY KEY)",
                    "CREATE TABLE orders (user_id INT, shop INT, FOREIGN KEY (shop) REFERENCES shop (id))",
                    "ALTER TABLE shop RENAME COLUMN id TO number",
                    "ALTER TABLE shop RENAME TO store",
                    "ALTER TABLE orders RENAME COLUMN shop TO store",
                    "INSERT INTO store VALUES (1)",
                    "INSERT INTO orders VALUES (1, 1)");
            db.assertSameError("INSERT INTO orders VALUES (1, 2)");
            db.assertSameError("DELETE FROM store");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aCascadeBetweenUnlistedTablesReachesShardedRowsBehindThem(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    "CREATE TABLE chain (id INT PRIMARY KEY)",
                    "CREATE TABLE shop (id INT PRIMARY KEY, chain INT, FOREIGN KEY (chain) REFERENCES chain (id) ON DELETE CASCADE)",
                    "CREATE TABLE orders (user_id INT, shop INT, FOREIGN KEY (shop) REFERENCES shop (id) ON DELETE CASCADE)",
                    "INSERT INTO chain VALUES (1), (2)",
                    "INSERT INTO shop VALUES (1, 1), (2, 2)",
                    "INSERT INTO orders VALUES (1, 1), (2, 2)",
                    "DELETE FROM chain WHERE id = 1");
            db.assertSameTables("shop", "orders");
        }
    }
}
