package io.shardjdbc.internal.cli.demo;

import io.shardjdbc.internal.cli.common.ProgressBar;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;

/** The demo's data: a shop with a table under each of the main rules. The same rows on every run. */
final class Shop {
    static final String CONFIG = """
            nodes:
              db0: {url: "jdbc:h2:mem:demo0;DATABASE_TO_LOWER=TRUE;DB_CLOSE_DELAY=-1"}
              db1: {url: "jdbc:h2:mem:demo1;DATABASE_TO_LOWER=TRUE;DB_CLOSE_DELAY=-1"}
            tables:
              users:    {key: id,       rule: {type: mod, count: 4}}
              orders:   {key: user_id,  rule: {type: mod, count: 4}}
              products: {key: sku,      rule: {type: murmur, count: 4}}
              invoices: {key: id,       rule: {type: range, file: invoices.txt}}
              couriers: {key: city,     rule: {type: enum, file: cities.txt, default: 2}}
              visits:   {key: happened, rule: {type: date, begin: 2026-01-01, days: 30}}
            """;

    private static final int USERS = 10_000;
    private static final int PRODUCTS = 2_000;
    private static final int BATCH = 2_000;
    private static final List<String> NAMES = List.of("Ada", "Bo", "Chen", "Dara", "Emil", "Farah", "Gita", "Hugo");
    private static final List<String> CITIES = List.of("Beijing", "Berlin", "Lagos", "Lima", "Osaka", "Pune");
    private static final List<String> GOODS = List.of("lamp", "kettle", "chair", "clock", "radio", "rug", "vase");
    private static final List<String> PAGES = List.of("home", "search", "product", "cart");
    private static final LocalDateTime OPENING = LocalDateTime.of(2026, 1, 1, 0, 0);
    private static final int MINUTES_OPEN = 120 * 24 * 60;

    private record DemoTable(String name, String columns, int rows, IntFunction<List<?>> row) {}

    private final Random random = new Random(1);
    private final List<DemoTable> tables = List.of(
            new DemoTable(
                    "users",
                    "id BIGINT PRIMARY KEY, name VARCHAR(40), city VARCHAR(20)",
                    USERS,
                    id -> List.of(id, any(NAMES) + " " + id, any(CITIES))),
            new DemoTable(
                    "products",
                    "sku VARCHAR(12) PRIMARY KEY, title VARCHAR(40)",
                    PRODUCTS,
                    id -> List.of("sku-" + id, any(GOODS) + " no. " + id)),
            new DemoTable(
                    "orders",
                    "user_id BIGINT, id BIGINT, sku VARCHAR(12), total DECIMAL(10, 2), PRIMARY KEY (user_id, id)",
                    50_000,
                    id -> List.of(upTo(USERS), id, "sku-" + upTo(PRODUCTS), money())),
            new DemoTable(
                    "invoices", "id BIGINT PRIMARY KEY, amount DECIMAL(10, 2)", 12_000, id -> List.of(id, money())),
            new DemoTable(
                    "couriers",
                    "city VARCHAR(20), id INT, name VARCHAR(40), PRIMARY KEY (city, id)",
                    1_000,
                    id -> List.of(any(CITIES), id, any(NAMES))),
            new DemoTable(
                    "visits",
                    "happened TIMESTAMP NOT NULL, user_id BIGINT, page VARCHAR(10)",
                    25_000,
                    id -> List.of(OPENING.plusMinutes(random.nextInt(MINUTES_OPEN)), upTo(USERS), any(PAGES))));

    /** Returns the configuration's file. */
    static Path writeConfig(Path folder) throws IOException {
        Files.writeString(folder.resolve("invoices.txt"), "0-5K=0\n5K-10K=1\n10K-15K=2\n");
        Files.writeString(folder.resolve("cities.txt"), "Beijing=0\nOsaka=0\nBerlin=1\n");
        return Files.writeString(folder.resolve("shard.yaml"), CONFIG);
    }

    /** With ordinary DDL and batches, as on any database. Returns the number of rows. */
    long load(Connection connection, PrintWriter err) throws SQLException {
        try (Statement statement = connection.createStatement();
                ProgressBar progress = new ProgressBar(
                        err,
                        "Loading",
                        tables.stream().mapToLong(DemoTable::rows).sum())) {
            for (DemoTable table : tables) {
                statement.execute("CREATE TABLE " + table.name() + " (" + table.columns() + ")");
                fill(connection, table, progress);
            }
            return progress.done();
        }
    }

    private static void fill(Connection connection, DemoTable table, ProgressBar progress) throws SQLException {
        String marks =
                String.join(", ", Collections.nCopies(table.row().apply(0).size(), "?"));
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO " + table.name() + " VALUES (" + marks + ")")) {
            for (int id = 1; id <= table.rows(); id++) {
                List<?> values = table.row().apply(id);
                for (int i = 0; i < values.size(); i++) {
                    insert.setObject(i + 1, values.get(i));
                }
                insert.addBatch();
                if (id % BATCH == 0 || id == table.rows()) {
                    progress.advance(insert.executeBatch().length);
                }
            }
        }
    }

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private int upTo(int largest) {
        return 1 + random.nextInt(largest);
    }

    private BigDecimal money() {
        return BigDecimal.valueOf(upTo(50_000), 2);
    }
}
