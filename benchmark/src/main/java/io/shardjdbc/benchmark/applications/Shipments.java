package io.shardjdbc.benchmark.applications;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Sharding;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Loads rows under a foreign key of two columns, while the server's statistics still call the parent table empty. As in
 * the load of TPC-C's order lines, a batch is one warehouse's; one row in a hundred is supplied by any warehouse.
 */
final class Shipments implements Application {
    private static final int BATCH = 128;
    private static final int WAREHOUSES = 4;

    private final int items;
    private long shipped;

    Shipments(Bench bench) {
        items = bench.scaled(100_000) / WAREHOUSES;
    }

    @Override
    public Sharding sharding() {
        return new Sharding(WAREHOUSES, Map.of("supplies", "warehouse", "shipments", "warehouse"), List.of());
    }

    @Override
    public void install(Installer installer) throws SQLException {
        installer.define(
                "CREATE TABLE supplies (warehouse INT, item INT, quantity INT NOT NULL, PRIMARY KEY (warehouse, item))",
                "CREATE TABLE shipments (warehouse INT, id BIGINT, supplier INT NOT NULL, item INT NOT NULL,"
                        + " note VARCHAR(40) NOT NULL, PRIMARY KEY (warehouse, id))");
        installer.referAcrossNodes("shipments", "supplier, item", "supplies (warehouse, item)");
        Jdbc.insert(
                installer.connection(),
                "supplies",
                WAREHOUSES * items,
                number -> List.of(1 + (number - 1) / items, 1 + (number - 1) % items, 50));
        shipped = 0;
    }

    /** The warm-up has given the server time to renew its statistics. */
    @Override
    public void beforeTiming(Installer installer) throws SQLException {
        installer.define("DROP TABLE shipments", "DROP TABLE supplies");
        install(installer);
    }

    @Override
    public void operate(Terminal terminal) throws SQLException {
        int warehouse = terminal.between(1, WAREHOUSES);
        List<Object[]> rows = new ArrayList<>();
        for (int i = 1; i <= BATCH; i++) {
            int supplier = terminal.inPercentOfCases(1) ? terminal.between(1, WAREHOUSES) : warehouse;
            rows.add(new Object[] {warehouse, shipped + i, supplier, terminal.between(1, items), "a shipment"});
        }
        terminal.transact(() -> {
            terminal.batch("INSERT INTO shipments (warehouse, id, supplier, item, note) VALUES (?, ?, ?, ?, ?)", rows);
            return true;
        });
        shipped += BATCH;
    }

    @Override
    public List<Invariant> invariants() {
        return List.of(new Invariant("SELECT COUNT(*) FROM shipments", shipped));
    }
}
