package io.shardjdbc.benchmark.applications;

import static io.shardjdbc.benchmark.applications.Terminal.require;

import io.shardjdbc.benchmark.applications.Terminal.Found;
import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Sharding;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** Takes orders as an application does that was written for one database: it knows rows by their ids. */
final class OrderTaking implements Application {
    private static final int LINES = 3;
    private static final List<String> NUMBERED = List.of("customers", "orders", "order_lines");

    private final int customers;
    private final int products;
    private final LongAdder taken = new LongAdder();

    OrderTaking(Bench bench) {
        customers = bench.scaled(10_000);
        products = bench.scaled(10_000);
    }

    @Override
    public Sharding sharding() {
        Map<String, String> keys =
                Map.of("customers", "id", "orders", "customer_id", "order_lines", "order_id", "products", "id");
        return new Sharding(SHARDS, keys, List.of(), List.of(), NUMBERED);
    }

    /** ShardingSphere joins only rows of one node, and would leave out most lines of an order. */
    @Override
    public Sharding shardingForRival() {
        Map<String, String> keys = Map.of("customers", "id", "orders", "customer_id", "order_lines", "order_id");
        return new Sharding(SHARDS, keys, List.of(), List.of("products"), NUMBERED);
    }

    /** Each customer has one order to begin with. */
    @Override
    public void install(Installer installer) throws SQLException {
        installer.define(
                "CREATE TABLE customers (id GENERATED_ID, email VARCHAR(80) NOT NULL UNIQUE, name VARCHAR(40) NOT NULL)",
                "CREATE TABLE products (id BIGINT PRIMARY KEY, title VARCHAR(40) NOT NULL, price BIGINT NOT NULL)",
                "CREATE TABLE orders (id GENERATED_ID, customer_id BIGINT NOT NULL, status VARCHAR(10) NOT NULL,"
                        + " FOREIGN KEY (customer_id) REFERENCES customers (id))",
                "CREATE INDEX orders_by_customer ON orders (customer_id)",
                "CREATE TABLE order_lines (id GENERATED_ID, order_id BIGINT NOT NULL, product_id BIGINT NOT NULL,"
                        + " quantity INT NOT NULL)",
                "CREATE INDEX lines_by_order ON order_lines (order_id)");
        installer.loadNumbered("customers", customers, id -> List.of(id, email(id), "customer " + id));
        installer.load("products", products, id -> List.of(id, "product " + id, price(id)));
        installer.loadNumbered("orders", customers, id -> List.of(id, id, "paid"));
        installer.loadNumbered(
                "order_lines", LINES * customers, id -> List.of(id, 1 + (id - 1) / LINES, Jdbc.key(id, products), 1));
        installer.referAcrossNodes("order_lines", "order_id", "orders (id)");
        installer.referAcrossNodes("order_lines", "product_id", "products (id)");
    }

    @Override
    public void operate(Terminal terminal) throws SQLException {
        long customer = terminal.between(1, customers);
        long[] wanted = IntStream.range(0, LINES)
                .mapToLong(line -> terminal.between(1, products))
                .toArray();
        Found found = terminal.row("SELECT id, name FROM customers WHERE email = ?", email(customer));
        require(found.number(0) == customer, "an email finds its customer");

        long order = place(terminal, customer, wanted);
        found = terminal.row("SELECT customer_id, status FROM orders WHERE id = ?", order);
        require(found.number(0) == customer && found.text(1).equals("new"), "an id finds its order");
        terminal.writeOne("UPDATE orders SET status = ? WHERE id = ?", "paid", order);

        List<Found> lines = terminal.rows(
                "SELECT l.quantity, p.price, p.title FROM order_lines l JOIN products p ON p.id = l.product_id"
                        + " WHERE l.order_id = ?",
                order);
        long total = lines.stream()
                .mapToLong(line -> line.number(0) * line.number(1))
                .sum();
        long due = IntStream.range(0, LINES)
                .mapToLong(i -> (i + 1) * price(wanted[i]))
                .sum();
        require(total == due, "an order has its lines at their products' prices");

        List<Found> orders =
                terminal.rows("SELECT id, status FROM orders WHERE customer_id = ? ORDER BY id DESC", customer);
        require(
                orders.stream()
                        .anyMatch(
                                each -> each.number(0) == order && each.text(1).equals("paid")),
                "a customer's orders include the one just paid");
    }

    private long place(Terminal terminal, long customer, long[] wanted) throws SQLException {
        long[] order = new long[1];
        terminal.transact(() -> {
            order[0] = terminal.insert("INSERT INTO orders (customer_id, status) VALUES (?, ?)", customer, "new");
            for (int i = 0; i < LINES; i++) {
                terminal.insert(
                        "INSERT INTO order_lines (order_id, product_id, quantity) VALUES (?, ?, ?)",
                        order[0],
                        wanted[i],
                        i + 1);
            }
            return true;
        });
        terminal.setAutoCommit(true);
        taken.increment();
        return order[0];
    }

    @Override
    public List<Invariant> invariants() {
        long orders = customers + taken.sum();
        return List.of(
                new Invariant("SELECT COUNT(DISTINCT id) FROM orders WHERE status = 'paid'", orders),
                new Invariant("SELECT COUNT(DISTINCT id) FROM order_lines", LINES * orders),
                Invariant.none(
                        "(SELECT order_id FROM order_lines GROUP BY order_id HAVING COUNT(*) <> " + LINES + ") o"));
    }

    private static String email(long customer) {
        return "customer" + customer + "@example.com";
    }

    private static long price(long product) {
        return 100 + product;
    }
}
