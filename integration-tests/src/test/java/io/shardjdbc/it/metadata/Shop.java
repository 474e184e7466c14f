package io.shardjdbc.it.metadata;

import io.shardjdbc.testkit.Answer;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** One table of each layout, with keys of each kind between them. Tests only read it, so a class makes it once. */
final class Shop implements AutoCloseable {
    static final List<String> TABLES =
            List.of("users", "products", "orders", "country", "remarks", "visits", "prefs", "far", "item");

    private static final String CONFIG = """
            tables:
              users: {key: id, rule: {type: mod, count: 4}}
              orders: {key: user_id, rule: {type: mod, count: 4}}
              products: {key: sku, rule: {type: murmur, count: 3}}
              country: {broadcast: true}
              remarks: {node: db1}
              visits: {key: seen, rule: {type: month, begin: 2025-01-01}}
              far: {key: a, rule: {type: mod, count: 2}, nodes: [db1]}
              item: {key: id, rule: {type: mod, count: 2}, name: "{table}"}
              unborn: {key: id, rule: {type: mod, count: 2}}
            """;

    private final Map<Engine, Fixture> fixtures = new EnumMap<>(Engine.class);

    interface Question {
        Answer ask(Connection connection, String database) throws SQLException;
    }

    Fixture on(Engine engine) throws SQLException {
        Fixture db = fixtures.get(engine);
        if (db == null) {
            db = Fixture.create(engine, 2, CONFIG);
            fixtures.put(engine, db);
            fill(db);
        }
        return db;
    }

    private static void fill(Fixture db) throws SQLException {
        boolean mySql = db.engine().isMySqlFamily();
        String id = mySql ? "BIGINT AUTO_INCREMENT" : "BIGINT GENERATED ALWAYS AS IDENTITY";
        String serial = db.engine() == Engine.POSTGRESQL ? "BIGSERIAL" : id;
        db.both(
                "CREATE TABLE country (code CHAR(2) NOT NULL, name VARCHAR(40), CONSTRAINT country_key PRIMARY KEY (code))",
                "CREATE TABLE users (id " + serial + ", email VARCHAR(80) NOT NULL, country CHAR(2) DEFAULT 'FR',"
                        + " CONSTRAINT users_key PRIMARY KEY (id), CONSTRAINT one_email UNIQUE (email),"
                        + " CONSTRAINT lives_in FOREIGN KEY (country) REFERENCES country (code))",
                "CREATE TABLE products (sku VARCHAR(20) NOT NULL, price DECIMAL(10,2),"
                        + " CONSTRAINT products_key PRIMARY KEY (sku), CONSTRAINT not_free CHECK (price > 0))",
                "CREATE TABLE orders (id " + id + ", user_id BIGINT NOT NULL, sku VARCHAR(20), total INT,"
                        + " CONSTRAINT orders_key PRIMARY KEY (id),"
                        + " CONSTRAINT placed_by FOREIGN KEY (user_id) REFERENCES users (id),"
                        + " CONSTRAINT for_product FOREIGN KEY (sku) REFERENCES products (sku) ON DELETE SET NULL)",
                "CREATE INDEX by_total ON orders (total, user_id)",
                "CREATE TABLE remarks (id " + serial + ", order_id BIGINT, CONSTRAINT remarks_key PRIMARY KEY (id),"
                        + " CONSTRAINT about FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE)",
                "CREATE TABLE visits (id INT NOT NULL, seen DATE NOT NULL, CONSTRAINT visits_key PRIMARY KEY (id, seen))",
                "CREATE TABLE far (a INT NOT NULL, b INT NOT NULL, CONSTRAINT far_key PRIMARY KEY (a, b))",
                "CREATE TABLE prefs (id INT NOT NULL, a INT, b INT, CONSTRAINT prefs_key PRIMARY KEY (id),"
                        + " CONSTRAINT pair FOREIGN KEY (a, b) REFERENCES far (a, b) ON UPDATE CASCADE)",
                "CREATE TABLE item (id INT NOT NULL, CONSTRAINT item_key PRIMARY KEY (id))",
                mySql ? "ALTER TABLE orders COMMENT 'what was bought'" : "COMMENT ON TABLE orders IS 'what was bought'",
                "INSERT INTO country VALUES ('FR', 'France')",
                "INSERT INTO users (email) VALUES ('a'), ('b'), ('c')",
                "INSERT INTO remarks (order_id) VALUES (NULL), (NULL)",
                "INSERT INTO visits VALUES (1, '2025-01-05'), (2, '2025-02-05')");
    }

    /** How the driver's answer differs from the plain database's, apart from the database's name. */
    static Optional<String> difference(Fixture db, Question question) throws SQLException {
        return ask(db, db.sharded(), question).differenceFrom(ask(db, db.plain(), question));
    }

    private static Answer ask(Fixture db, Connection connection, Question question) throws SQLException {
        String database = connection.getCatalog();
        Answer answer = question.ask(connection, database);
        // H2 numbers the indexes that it names by a hash of the table's name.
        // On this MySQL a table shows its tablespace once it has been altered, as a shard is to get its foreign keys.
        UnaryOperator<String> neutral = text -> db.engine() == Engine.H2
                ? text.replace(database, "DB").replaceAll("'(PRIMARY_KEY|\\w*INDEX)_[0-9A-F]+'", "unnamed")
                : text.replace(database, "DB").replace(" /*!50100 TABLESPACE `innodb_system` */", "");
        return new Answer(
                answer.columns().stream().map(neutral).toList(),
                answer.rows().stream().map(neutral).toList(),
                answer.updateCount(),
                answer.failure());
    }

    @Override
    public void close() throws SQLException {
        for (Fixture db : fixtures.values()) {
            db.close();
        }
    }
}
