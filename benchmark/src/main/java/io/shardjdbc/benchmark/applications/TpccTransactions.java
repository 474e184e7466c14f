package io.shardjdbc.benchmark.applications;

import static io.shardjdbc.benchmark.applications.Terminal.require;
import static io.shardjdbc.benchmark.applications.TpccData.DISTRICTS;
import static io.shardjdbc.benchmark.applications.TpccData.WAREHOUSES;

import io.shardjdbc.benchmark.applications.Terminal.Found;
import io.shardjdbc.benchmark.applications.Terminal.Transaction;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * TPC-C's five transactions (clauses 2.4 to 2.8). Each method draws the input, so a transaction that is repeated after
 * a conflict has the same.
 */
final class TpccTransactions {
    private static final String THE_CUSTOMER = " WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?";
    private static final String THE_DISTRICT = " WHERE d_w_id = ? AND d_id = ?";
    private static final String THE_ORDER = " WHERE o_w_id = ? AND o_d_id = ? AND o_id = ?";
    private static final String ITS_LINES = " WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id = ?";

    private record Line(int item, int supplier, int quantity) {}

    private interface CustomerChoice {
        int id() throws SQLException;
    }

    private final TpccData data;
    private final Terminal terminal;
    private final int home;
    private final int district;
    private final LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC).withNano(0);

    TpccTransactions(TpccData data, Terminal terminal) {
        this.data = data;
        this.terminal = terminal;
        home = 1 + terminal.index() % WAREHOUSES;
        district = terminal.between(1, DISTRICTS);
    }

    /** One in a hundred ends with an item that does not exist, and is rolled back. */
    Transaction newOrder() {
        int customer = skewed(1023, 1, data.customers());
        // Distinct items in their order, so that two orders cannot deadlock over their stock.
        Map<Integer, Line> byItem = new TreeMap<>();
        for (int count = terminal.between(5, 15); byItem.size() < count; ) {
            int item = skewed(8191, 1, data.items());
            byItem.put(item, new Line(item, terminal.inPercentOfCases(1) ? remote() : home, terminal.between(1, 10)));
        }
        List<Line> lines = new ArrayList<>(byItem.values());
        if (terminal.inPercentOfCases(1)) {
            lines.set(lines.size() - 1, new Line(data.items() + 1, home, 1));
        }
        return () -> enterLines(enterOrder(customer, lines), lines);
    }

    private int enterOrder(int customer, List<Line> lines) throws SQLException {
        terminal.row("SELECT w_tax FROM warehouse WHERE w_id = ?", home);
        terminal.row("SELECT c_discount, c_last, c_credit FROM customer" + THE_CUSTOMER, home, district, customer);
        int order = (int)
                terminal.row("SELECT d_next_o_id, d_tax FROM district" + THE_DISTRICT + " FOR UPDATE", home, district)
                        .number(0);
        terminal.writeOne("UPDATE district SET d_next_o_id = d_next_o_id + 1" + THE_DISTRICT, home, district);
        int allLocal = lines.stream().allMatch(line -> line.supplier() == home) ? 1 : 0;
        terminal.writeOne(
                "INSERT INTO orders (o_w_id, o_d_id, o_id, o_c_id, o_entry_d, o_ol_cnt, o_all_local)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?)",
                home,
                district,
                order,
                customer,
                now,
                lines.size(),
                allLocal);
        terminal.writeOne("INSERT INTO new_order (no_w_id, no_d_id, no_o_id) VALUES (?, ?, ?)", home, district, order);
        return order;
    }

    private boolean enterLines(int order, List<Line> lines) throws SQLException {
        String readStock = "SELECT s_quantity, s_dist_" + (district < 10 ? "0" : "") + district
                + ", s_data FROM stock WHERE s_w_id = ? AND s_i_id = ? FOR UPDATE";
        List<Object[]> stockChanges = new ArrayList<>();
        List<Object[]> newLines = new ArrayList<>();
        for (Line line : lines) {
            List<Found> item = terminal.rows("SELECT i_price, i_name, i_data FROM item WHERE i_id = ?", line.item());
            if (item.isEmpty()) {
                return false;
            }
            Found stock = terminal.row(readStock, line.supplier(), line.item());
            int left = (int) stock.number(0) - line.quantity();
            int remote = line.supplier() == home ? 0 : 1;
            stockChanges.add(
                    new Object[] {left < 10 ? left + 91 : left, line.quantity(), remote, line.supplier(), line.item()});
            BigDecimal amount = item.get(0).decimal(0).multiply(BigDecimal.valueOf(line.quantity()));
            newLines.add(new Object[] {
                home,
                district,
                order,
                newLines.size() + 1,
                line.item(),
                line.supplier(),
                line.quantity(),
                amount,
                stock.text(1)
            });
        }
        terminal.batch(
                "UPDATE stock SET s_quantity = ?, s_ytd = s_ytd + ?, s_order_cnt = s_order_cnt + 1,"
                        + " s_remote_cnt = s_remote_cnt + ? WHERE s_w_id = ? AND s_i_id = ?",
                stockChanges);
        terminal.batch(
                "INSERT INTO order_line (ol_w_id, ol_d_id, ol_o_id, ol_number, ol_i_id, ol_supply_w_id, ol_quantity,"
                        + " ol_amount, ol_dist_info) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                newLines);
        return true;
    }

    /** In 15 of a hundred the customer is another warehouse's. */
    Transaction payment() {
        boolean local = terminal.inPercentOfCases(85);
        int itsWarehouse = local ? home : remote();
        int itsDistrict = local ? district : terminal.between(1, DISTRICTS);
        CustomerChoice choice = customerOf(itsWarehouse, itsDistrict);
        BigDecimal amount = BigDecimal.valueOf(terminal.between(100, 500_000), 2);
        return () -> {
            terminal.writeOne("UPDATE warehouse SET w_ytd = w_ytd + ? WHERE w_id = ?", amount, home);
            Found ofWarehouse = terminal.row(
                    "SELECT w_name, w_street_1, w_street_2, w_city, w_state, w_zip FROM warehouse WHERE w_id = ?",
                    home);
            terminal.writeOne("UPDATE district SET d_ytd = d_ytd + ?" + THE_DISTRICT, amount, home, district);
            Found ofDistrict = terminal.row(
                    "SELECT d_name, d_street_1, d_street_2, d_city, d_state, d_zip FROM district" + THE_DISTRICT,
                    home,
                    district);
            int customer = choice.id();
            credit(itsWarehouse, itsDistrict, customer, amount);
            terminal.writeOne(
                    "INSERT INTO history (h_c_w_id, h_c_d_id, h_c_id, h_w_id, h_d_id, h_date, h_amount, h_data)"
                            + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    itsWarehouse,
                    itsDistrict,
                    customer,
                    home,
                    district,
                    now,
                    amount,
                    ofWarehouse.text(0) + "    " + ofDistrict.text(0));
            return true;
        };
    }

    private void credit(int itsWarehouse, int itsDistrict, int customer, BigDecimal amount) throws SQLException {
        Found found = terminal.row(
                "SELECT c_credit, c_data, c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip,"
                        + " c_phone, c_since, c_credit_lim, c_discount, c_balance FROM customer" + THE_CUSTOMER
                        + " FOR UPDATE",
                itsWarehouse,
                itsDistrict,
                customer);
        String pay = "UPDATE customer SET c_balance = c_balance - ?, c_ytd_payment = c_ytd_payment + ?,"
                + " c_payment_cnt = c_payment_cnt + 1";
        if (found.text(0).equals("BC")) {
            String notes = List.of(customer, itsDistrict, itsWarehouse, district, home, amount) + found.text(1);
            terminal.writeOne(
                    pay + ", c_data = ?" + THE_CUSTOMER,
                    amount,
                    amount,
                    notes.substring(0, Math.min(500, notes.length())),
                    itsWarehouse,
                    itsDistrict,
                    customer);
        } else {
            terminal.writeOne(pay + THE_CUSTOMER, amount, amount, itsWarehouse, itsDistrict, customer);
        }
    }

    Transaction orderStatus() {
        CustomerChoice choice = customerOf(home, district);
        return () -> {
            int customer = choice.id();
            terminal.row(
                    "SELECT c_balance, c_first, c_middle, c_last FROM customer" + THE_CUSTOMER,
                    home,
                    district,
                    customer);
            Found order = terminal.row(
                    "SELECT o_id, o_ol_cnt, o_entry_d, o_carrier_id FROM orders"
                            + " WHERE o_w_id = ? AND o_d_id = ? AND o_c_id = ? ORDER BY o_id DESC LIMIT 1",
                    home,
                    district,
                    customer);
            List<Found> lines = terminal.rows(
                    "SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d FROM order_line" + ITS_LINES,
                    home,
                    district,
                    (int) order.number(0));
            require(lines.size() == order.number(1), "an order has all its lines");
            return true;
        };
    }

    Transaction delivery() {
        int carrier = terminal.between(1, 10);
        return () -> {
            for (int each = 1; each <= DISTRICTS; each++) {
                for (Found oldest : terminal.rows(
                        "SELECT no_o_id FROM new_order WHERE no_w_id = ? AND no_d_id = ? ORDER BY no_o_id LIMIT 1",
                        home,
                        each)) {
                    deliver(each, (int) oldest.number(0), carrier);
                }
            }
            return true;
        };
    }

    private void deliver(int itsDistrict, int order, int carrier) throws SQLException {
        terminal.writeOne(
                "DELETE FROM new_order WHERE no_w_id = ? AND no_d_id = ? AND no_o_id = ?", home, itsDistrict, order);
        Found found = terminal.row("SELECT o_c_id, o_ol_cnt FROM orders" + THE_ORDER, home, itsDistrict, order);
        terminal.writeOne("UPDATE orders SET o_carrier_id = ?" + THE_ORDER, carrier, home, itsDistrict, order);
        int lines =
                terminal.write("UPDATE order_line SET ol_delivery_d = ?" + ITS_LINES, now, home, itsDistrict, order);
        require(lines == found.number(1), "all of an order's lines are delivered");
        BigDecimal total = terminal.row("SELECT SUM(ol_amount) FROM order_line" + ITS_LINES, home, itsDistrict, order)
                .decimal(0);
        terminal.writeOne(
                "UPDATE customer SET c_balance = c_balance + ?, c_delivery_cnt = c_delivery_cnt + 1" + THE_CUSTOMER,
                total,
                home,
                itsDistrict,
                (int) found.number(0));
    }

    Transaction stockLevel() {
        int threshold = terminal.between(10, 20);
        return () -> {
            int next = (int) terminal.row("SELECT d_next_o_id FROM district" + THE_DISTRICT, home, district)
                    .number(0);
            terminal.row(
                    "SELECT COUNT(DISTINCT s.s_i_id) FROM order_line l"
                            + " JOIN stock s ON s.s_w_id = l.ol_w_id AND s.s_i_id = l.ol_i_id"
                            + " WHERE l.ol_w_id = ? AND l.ol_d_id = ? AND l.ol_o_id >= ? AND l.ol_o_id < ? AND s.s_quantity < ?",
                    home,
                    district,
                    next - 20,
                    next,
                    threshold);
            return true;
        };
    }

    /** In 60 of a hundred cases the middle one of those with a last name, and otherwise one by number. */
    private CustomerChoice customerOf(int warehouse, int itsDistrict) {
        if (!terminal.inPercentOfCases(60)) {
            int id = skewed(1023, 1, data.customers());
            return () -> id;
        }
        String name = TpccData.lastName(skewed(255, 0, data.names() - 1));
        return () -> {
            List<Found> namesakes = terminal.rows(
                    "SELECT c_id FROM customer WHERE c_w_id = ? AND c_d_id = ? AND c_last = ? ORDER BY c_first",
                    warehouse,
                    itsDistrict,
                    name);
            require(!namesakes.isEmpty(), "every last name is in use");
            return (int) namesakes.get((namesakes.size() - 1) / 2).number(0);
        };
    }

    private int remote() {
        return 1 + (home - 1 + terminal.between(1, WAREHOUSES - 1)) % WAREHOUSES;
    }

    /** The specification's NURand, with 0 for its constant. */
    private int skewed(int mask, int low, int high) {
        return (terminal.between(0, mask) | terminal.between(low, high)) % (high - low + 1) + low;
    }
}
