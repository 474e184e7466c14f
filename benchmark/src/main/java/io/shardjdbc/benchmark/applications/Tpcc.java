package io.shardjdbc.benchmark.applications;

import static io.shardjdbc.benchmark.applications.TpccData.DISTRICTS;
import static io.shardjdbc.benchmark.applications.TpccData.WAREHOUSES;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Sharding;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/**
 * TPC-C's mix and its consistency conditions (clauses 5.2.3 and 3.3.2), with one terminal for each warehouse and no
 * pauses. It is derived from the specification, and its figures cannot be compared with published results.
 */
final class Tpcc implements Application {
    private static final Map<String, String> KEYS = Map.of(
            "warehouse", "w_id",
            "district", "d_w_id",
            "customer", "c_w_id",
            "history", "h_w_id",
            "orders", "o_w_id",
            "new_order", "no_w_id",
            "order_line", "ol_w_id",
            "stock", "s_w_id");

    private final TpccData data;
    private final LongAdder orders = new LongAdder();
    private final LongAdder payments = new LongAdder();

    Tpcc(Bench bench) {
        data = TpccData.of(bench);
    }

    @Override
    public Sharding sharding() {
        return new Sharding(WAREHOUSES, KEYS, List.of("order_line,stock"), List.of("item"), List.of());
    }

    @Override
    public void install(Installer installer) throws SQLException {
        data.install(installer);
    }

    @Override
    public void operate(Terminal terminal) throws SQLException {
        TpccTransactions transactions = new TpccTransactions(data, terminal);
        int kind = terminal.between(1, 100);
        if (kind <= 45) {
            orders.add(terminal.transact(transactions.newOrder()) ? 1 : 0);
        } else if (kind <= 88) {
            terminal.transact(transactions.payment());
            payments.increment();
        } else if (kind <= 92) {
            terminal.transact(transactions.orderStatus());
        } else if (kind <= 96) {
            terminal.transact(transactions.delivery());
        } else {
            terminal.transact(transactions.stockLevel());
        }
    }

    @Override
    public List<Invariant> invariants() {
        long loaded = (long) WAREHOUSES * DISTRICTS * data.customers();
        String ordersOfDistrict = "FROM orders WHERE o_w_id = d_w_id AND o_d_id = d_id";
        String newOfDistrict = "FROM new_order WHERE no_w_id = d_w_id AND no_d_id = d_id";
        return List.of(
                new Invariant("SELECT COUNT(*) FROM orders", loaded + orders.sum()),
                new Invariant("SELECT COUNT(*) FROM history", loaded + payments.sum()),
                // Conditions 1 to 4.
                Invariant.none("warehouse WHERE w_ytd <> (SELECT SUM(d_ytd) FROM district WHERE d_w_id = w_id)"),
                Invariant.none("district WHERE d_next_o_id - 1 <> (SELECT MAX(o_id) " + ordersOfDistrict + ")"
                        + " OR d_next_o_id - 1 <> (SELECT MAX(no_o_id) " + newOfDistrict + ")"),
                Invariant.none("district WHERE (SELECT MAX(no_o_id) - MIN(no_o_id) + 1 - COUNT(*) " + newOfDistrict
                        + ") <> 0"),
                Invariant.none("district WHERE (SELECT SUM(o_ol_cnt) " + ordersOfDistrict + ")"
                        + " <> (SELECT COUNT(*) FROM order_line WHERE ol_w_id = d_w_id AND ol_d_id = d_id)"),
                // Conditions 5 and 8.
                Invariant.none("orders LEFT JOIN new_order ON no_w_id = o_w_id AND no_d_id = o_d_id AND no_o_id = o_id"
                        + " WHERE (o_carrier_id IS NULL) = (no_o_id IS NULL)"),
                Invariant.none("warehouse WHERE w_ytd <> (SELECT SUM(h_amount) FROM history WHERE h_w_id = w_id)"),
                // Sums that only hold if remote payments and remote lines were committed on both their nodes.
                new Invariant(
                        "SELECT (SELECT SUM(c_ytd_payment) FROM customer) - (SELECT SUM(w_ytd) FROM warehouse)", 0),
                new Invariant(
                        "SELECT (SELECT COUNT(*) FROM order_line) - (SELECT SUM(s_order_cnt) FROM stock)",
                        loaded * TpccData.FIRST_LINES),
                // Condition 12, over all customers.
                new Invariant(
                        "SELECT (SELECT SUM(c_balance + c_ytd_payment) FROM customer)"
                                + " - (SELECT SUM(ol_amount) FROM order_line WHERE ol_delivery_d IS NOT NULL)",
                        0));
    }
}
