package io.shardjdbc.it.schema;

import static io.shardjdbc.testkit.Engine.H2;
import static io.shardjdbc.testkit.Engine.MARIADB;
import static io.shardjdbc.testkit.Engine.MYSQL;
import static io.shardjdbc.testkit.Engine.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.OnEngines;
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
                db.assertSameError("CREATE TABLE orders (user_id INT, seller INT REFERENCES users (age))");
                db.assertSameError("CREATE TABLE orders (user_id INT, seller DATE REFERENCES users (id))");
            }
            assertThat(Physical.tables(db)).containsExactly("users_0", "users_1");
        }
    }

    @OnEngines({MARIADB, MYSQL, POSTGRESQL, H2})
    void aReferringTableBlocksDropAndTruncate(Engine engine) throws SQLException {
        try (Fixture db = Fixture.create(engine, 2, TABLES)) {
            db.both(
                    USERS,
                    "CREATE TABLE unlisted (user_id INT REFERENCES users (id))",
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
                    "CREATE TABLE orders (user_id INT, shop INT REFERENCES shop (id))",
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
                    "CREATE TABLE shop (id INT PRIMARY KEY, chain INT REFERENCES chain (id) ON DELETE CASCADE)",
                    "CREATE TABLE orders (user_id INT, shop INT REFERENCES shop (id) ON DELETE CASCADE)",
                    "INSERT INTO chain VALUES (1), (2)",
                    "INSERT INTO shop VALUES (1, 1), (2, 2)",
                    "INSERT INTO orders VALUES (1, 1), (2, 2)",
                    "DELETE FROM chain WHERE id = 1");
            db.assertSameTables("shop", "orders");
        }
    }
}
