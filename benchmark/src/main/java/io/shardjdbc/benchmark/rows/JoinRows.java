package io.shardjdbc.benchmark.rows;

import static io.shardjdbc.benchmark.harness.Contender.DRIVER;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Joins over a million orders, beside a plain database on the same server that holds the same rows. */
public final class JoinRows {
    private static final String PLAIN = "plain database";
    private static final int ORDERS_PER_USER = 20;

    private final Bench bench;
    private final Connection plain;
    private final Connection sharded;
    private final int users;
    private final int products;

    private JoinRows(Bench bench) throws SQLException {
        this.bench = bench;
        users = bench.scaled(50_000);
        products = bench.scaled(10_000);
        plain = bench.own(bench.server().server().createDatabase().connect());
        sharded = bench.own(bench.nodes(2).yaml("""
                tables:
                  users: {key: id, rule: {type: mod, count: 16}}
                  orders: {key: user_id, rule: {type: mod, count: 16}}
                  products: {key: id, rule: {type: murmur, count: 16}}
                  more_products: {key: id, rule: {type: murmur, count: 16}}
                """).create()).sharded();
        load(plain);
        load(sharded);
    }

    public static List<Row> all() {
        return List.of(
                new Row(
                        "gather-join",
                        "one user's 20 orders joined to products sharded on another key",
                        "4x",
                        b -> of(b).gatherJoin()),
                new Row("gather-join-growth", "the same with ten times the products", "1x", b -> of(b).growth()),
                new Row(
                        "report",
                        "a grouped report over a co-located join of a million orders",
                        "1.2x",
                        b -> of(b).report()));
    }

    private static JoinRows of(Bench bench) throws Exception {
        return bench.shared(JoinRows.class, () -> new JoinRows(bench));
    }

    private List<Figure> gatherJoin() throws Exception {
        return bench.rounds()
                .compare(List.of(
                        new Contender(PLAIN, ordersWith("products", plain)),
                        new Contender(DRIVER, ordersWith("products", sharded))));
    }

    private List<Figure> growth() throws Exception {
        return bench.rounds()
                .compare(List.of(
                        new Contender("10,000 products", ordersWith("products", sharded)),
                        new Contender("100,000 products", ordersWith("more_products", sharded))));
    }

    private List<Figure> report() throws Exception {
        String sql = "SELECT SUM(o.total), u.country, COUNT(*) FROM users u JOIN orders o ON o.user_id = u.id"
                + " GROUP BY u.country ORDER BY u.country";
        return bench.fewRounds()
                .compare(List.of(
                        new Contender(PLAIN, number -> Jdbc.query(plain, sql)),
                        new Contender(DRIVER, number -> Jdbc.query(sharded, sql))));
    }

    private Work ordersWith(String table, Connection connection) {
        String sql =
                "SELECT o.total, p.title FROM orders o JOIN " + table + " p ON p.id = o.product_id WHERE o.user_id = ?";
        return number -> Jdbc.query(connection, sql, Jdbc.key(number, users));
    }

    private void load(Connection connection) throws SQLException {
        Engine engine = bench.engine();
        Sql.execute(
                connection,
                "CREATE TABLE users (id BIGINT PRIMARY KEY, country VARCHAR(20) NOT NULL)",
                "CREATE TABLE orders (user_id BIGINT NOT NULL, id BIGINT NOT NULL, product_id BIGINT NOT NULL,"
                        + " total BIGINT NOT NULL, PRIMARY KEY (user_id, id))",
                "CREATE TABLE products (id BIGINT PRIMARY KEY, title VARCHAR(40) NOT NULL)",
                "CREATE TABLE more_products (id BIGINT PRIMARY KEY, title VARCHAR(40) NOT NULL)");
        Jdbc.load(engine, connection, "users", users, id -> List.of(id, "country " + id % 25));
        Jdbc.load(engine, connection, "products", products, id -> List.of(id, "product " + id));
        Jdbc.load(engine, connection, "more_products", 10 * products, id -> List.of(id, "product " + id));
        Jdbc.load(
                engine,
                connection,
                "orders",
                users * ORDERS_PER_USER,
                id -> List.of(1 + (id - 1) / ORDERS_PER_USER, id, Jdbc.key(id, products), id % 500));
    }
}
