package io.shardjdbc.it.frameworks;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;

/** The layout under every framework test. Orders live with their customer, so their id is not the shard key. */
final class Shop {
    private static final String TABLES = """
            tables:
              customers: {key: id, rule: {type: mod, count: 4}}
              orders: {key: customer_id, rule: {type: mod, count: 4}}
              order_lines: {key: order_id, rule: {type: mod, count: 2}}
              countries: {broadcast: true}
            """;

    private Shop() {}

    /** Configured, with no table created. */
    static Fixture empty(Engine engine) throws SQLException {
        return Fixture.create(engine, 2, TABLES);
    }

    static Fixture withTables(Engine engine) throws SQLException {
        Fixture db = empty(engine);
        String id = engine.isMySqlFamily() ? "id BIGINT AUTO_INCREMENT PRIMARY KEY" : "id BIGSERIAL PRIMARY KEY";
        Sql.execute(
                db.sharded(),
                "CREATE TABLE customers (" + id
                        + ", name VARCHAR(40) NOT NULL, email VARCHAR(40), CONSTRAINT uq_email UNIQUE (email))",
                "CREATE TABLE orders (" + id + ", customer_id BIGINT NOT NULL, total INT,"
                        + " CONSTRAINT fk_customer FOREIGN KEY (customer_id) REFERENCES customers (id))");
        return db;
    }

    /** Customers 1 to 4; customer n has n orders, of 10, 20 and so on. */
    static Fixture withRows(Engine engine) throws SQLException {
        Fixture db = withTables(engine);
        for (int customer = 1; customer <= 4; customer++) {
            Sql.update(
                    db.sharded(), "INSERT INTO customers (name, email) VALUES (?, ?)", "c" + customer, customer + "@x");
            for (int order = 1; order <= customer; order++) {
                Sql.update(db.sharded(), "INSERT INTO orders (customer_id, total) VALUES (?, ?)", customer, order * 10);
            }
        }
        return db;
    }
}
