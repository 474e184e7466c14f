package io.shardjdbc.benchmark.applications;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Jdbc;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;

/**
 * TPC-C's nine tables with all their foreign keys, and their first rows (clauses 1.3 and 4.3 of the specification).
 * There are a tenth of the items, customers and orders that it asks for, and text is filler of a typical length.
 *
 * @param customers in each district, which has as many orders
 */
record TpccData(int items, int customers) {
    static final int WAREHOUSES = 4;
    static final int DISTRICTS = 10;
    static final int FIRST_LINES = 10;

    private static final LocalDateTime LOADED = LocalDateTime.of(2026, 1, 1, 0, 0);
    private static final BigDecimal FIRST_PAYMENT = new BigDecimal("10.00");
    private static final List<String> SYLLABLES =
            List.of("BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING");

    /** Makes the row of this number, counted from 1, in a district. */
    private interface DistrictRow {
        List<?> of(int warehouse, int district, int number);
    }

    static TpccData of(Bench bench) {
        return bench.isQuick() ? new TpccData(1_000, 30) : new TpccData(10_000, 300);
    }

    /** How many last names there are. */
    int names() {
        return customers / 3;
    }

    static String lastName(int number) {
        return SYLLABLES.get(number / 100) + SYLLABLES.get(number / 10 % 10) + SYLLABLES.get(number % 10);
    }

    /** The orders of a district that have been delivered at the start. */
    int delivered() {
        return customers * 7 / 10;
    }

    void install(Installer installer) throws SQLException {
        define(installer);
        load(installer);
        installer.referAcrossNodes("history", "h_c_w_id, h_c_d_id, h_c_id", "customer (c_w_id, c_d_id, c_id)");
        installer.referAcrossNodes("order_line", "ol_supply_w_id, ol_i_id", "stock (s_w_id, s_i_id)");
    }

    private static void define(Installer installer) throws SQLException {
        StringBuilder districtNotes = new StringBuilder();
        for (int district = 1; district <= DISTRICTS; district++) {
            districtNotes.append("s_dist_%02d CHAR(24), ".formatted(district));
        }
        installer.define(
                "CREATE TABLE warehouse (w_id INT PRIMARY KEY, w_name VARCHAR(10), %s, w_tax DECIMAL(4, 4), w_ytd DECIMAL(12, 2))"
                        .formatted(addressColumns("w")),
                """
                CREATE TABLE district (d_w_id INT, d_id INT, d_name VARCHAR(10), %s, d_tax DECIMAL(4, 4),
                  d_ytd DECIMAL(12, 2), d_next_o_id INT, PRIMARY KEY (d_w_id, d_id),
                  FOREIGN KEY (d_w_id) REFERENCES warehouse (w_id))""".formatted(addressColumns("d")),
                """
                CREATE TABLE customer (c_w_id INT, c_d_id INT, c_id INT, c_first VARCHAR(16), c_middle CHAR(2),
                  c_last VARCHAR(16), %s, c_phone CHAR(16), c_since DATE_TIME, c_credit CHAR(2),
                  c_credit_lim DECIMAL(12, 2), c_discount DECIMAL(4, 4), c_balance DECIMAL(12, 2),
                  c_ytd_payment DECIMAL(12, 2), c_payment_cnt INT, c_delivery_cnt INT, c_data VARCHAR(500),
                  PRIMARY KEY (c_w_id, c_d_id, c_id),
                  FOREIGN KEY (c_w_id, c_d_id) REFERENCES district (d_w_id, d_id))""".formatted(addressColumns("c")),
                "CREATE INDEX customer_by_name ON customer (c_w_id, c_d_id, c_last, c_first)",
                """
                CREATE TABLE history (h_c_w_id INT NOT NULL, h_c_d_id INT NOT NULL, h_c_id INT NOT NULL,
                  h_w_id INT NOT NULL, h_d_id INT NOT NULL, h_date DATE_TIME, h_amount DECIMAL(6, 2), h_data VARCHAR(24),
                  FOREIGN KEY (h_w_id, h_d_id) REFERENCES district (d_w_id, d_id))""",
                """
                CREATE TABLE orders (o_w_id INT, o_d_id INT, o_id INT, o_c_id INT NOT NULL, o_entry_d DATE_TIME,
                  o_carrier_id INT, o_ol_cnt INT, o_all_local INT, PRIMARY KEY (o_w_id, o_d_id, o_id),
                  FOREIGN KEY (o_w_id, o_d_id, o_c_id) REFERENCES customer (c_w_id, c_d_id, c_id))""",
                "CREATE INDEX orders_by_customer ON orders (o_w_id, o_d_id, o_c_id, o_id)",
                """
                CREATE TABLE new_order (no_w_id INT, no_d_id INT, no_o_id INT, PRIMARY KEY (no_w_id, no_d_id, no_o_id),
                  FOREIGN KEY (no_w_id, no_d_id, no_o_id) REFERENCES orders (o_w_id, o_d_id, o_id))""",
                "CREATE TABLE item (i_id INT PRIMARY KEY, i_im_id INT, i_name VARCHAR(24), i_price DECIMAL(5, 2), i_data VARCHAR(50))",
                """
                CREATE TABLE stock (s_w_id INT, s_i_id INT, s_quantity INT, %s s_ytd INT, s_order_cnt INT,
                  s_remote_cnt INT, s_data VARCHAR(50), PRIMARY KEY (s_w_id, s_i_id),
                  FOREIGN KEY (s_w_id) REFERENCES warehouse (w_id), FOREIGN KEY (s_i_id) REFERENCES item (i_id))""".formatted(districtNotes),
                """
                CREATE TABLE order_line (ol_w_id INT, ol_d_id INT, ol_o_id INT, ol_number INT, ol_i_id INT NOT NULL,
                  ol_supply_w_id INT NOT NULL, ol_delivery_d DATE_TIME, ol_quantity INT, ol_amount DECIMAL(6, 2),
                  ol_dist_info CHAR(24), PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number),
                  FOREIGN KEY (ol_w_id, ol_d_id, ol_o_id) REFERENCES orders (o_w_id, o_d_id, o_id))""");
    }

    private static String addressColumns(String prefix) {
        return "#_street_1 VARCHAR(20), #_street_2 VARCHAR(20), #_city VARCHAR(20), #_state CHAR(2), #_zip CHAR(9)"
                .replace("#", prefix);
    }

    private void load(Installer installer) throws SQLException {
        List<String> address = List.of(filler(15), filler(15), filler(15), "ST", "123411111");
        BigDecimal rate = new BigDecimal("0.1000");
        BigDecimal paid = FIRST_PAYMENT.multiply(BigDecimal.valueOf(customers));
        installer.load(
                "warehouse",
                WAREHOUSES,
                w -> row(w, filler(8), address, rate, paid.multiply(BigDecimal.valueOf(DISTRICTS))));
        loadDistricts(
                installer, "district", 1, (w, d, only) -> row(w, d, filler(8), address, rate, paid, customers + 1));
        loadDistricts(
                installer,
                "customer",
                customers,
                (w, d, c) -> row(
                        List.of(w, d, c, "First " + c, "OE", lastName(c % names())),
                        address,
                        List.of(filler(16), LOADED, c % 10 == 0 ? "BC" : "GC", 50_000, rate),
                        List.of(FIRST_PAYMENT.negate(), FIRST_PAYMENT, 1, 0, filler(400))));
        loadDistricts(
                installer, "history", customers, (w, d, c) -> row(w, d, c, w, d, LOADED, FIRST_PAYMENT, filler(18)));
        loadDistricts(
                installer,
                "orders",
                customers,
                (w, d, o) -> Arrays.asList(
                        w,
                        d,
                        o,
                        (int) Jdbc.key(o, customers),
                        LOADED,
                        o <= delivered() ? 1 + o % 10 : null,
                        FIRST_LINES,
                        1));
        loadDistricts(
                installer, "new_order", customers - delivered(), (w, d, number) -> row(w, d, delivered() + number));
        installer.load(
                "item", items, i -> row(i, i, filler(19), BigDecimal.valueOf(100 + i * 37L % 9_900, 2), filler(38)));
        List<String> districtNotes = Collections.nCopies(DISTRICTS, filler(24));
        installer.load(
                "stock",
                WAREHOUSES * items,
                number -> row(
                        1 + (number - 1) / items,
                        1 + (number - 1) % items,
                        10 + number % 91,
                        districtNotes,
                        0,
                        0,
                        0,
                        filler(38)));
        loadDistricts(installer, "order_line", customers * FIRST_LINES, this::line);
    }

    private List<?> line(int warehouse, int district, int number) {
        int order = 1 + (number - 1) / FIRST_LINES;
        boolean delivered = order <= delivered();
        return Arrays.asList(
                warehouse,
                district,
                order,
                1 + (number - 1) % FIRST_LINES,
                (int) Jdbc.key(number * DISTRICTS + district, items),
                warehouse,
                delivered ? LOADED : null,
                5,
                BigDecimal.valueOf(delivered ? 0 : 1 + number * 331L % 999_999, 2),
                filler(24));
    }

    private static void loadDistricts(Installer installer, String table, int each, DistrictRow row)
            throws SQLException {
        IntFunction<List<?>> numbered = number -> {
            int district = (number - 1) / each;
            return row.of(1 + district / DISTRICTS, 1 + district % DISTRICTS, 1 + (number - 1) % each);
        };
        installer.load(table, WAREHOUSES * DISTRICTS * each, numbered);
    }

    /** A list among the values stands for its elements. */
    private static List<Object> row(Object... values) {
        List<Object> row = new ArrayList<>();
        for (Object value : values) {
            row.addAll(value instanceof List<?> several ? several : List.of(value));
        }
        return row;
    }

    private static String filler(int length) {
        return "x".repeat(length);
    }
}
