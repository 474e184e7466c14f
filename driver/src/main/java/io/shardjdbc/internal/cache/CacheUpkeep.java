package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.cache.offload.Offload;
import io.shardjdbc.internal.cache.offload.StoreFailure;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Databases;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.spi.Stores;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Clears dead writers' marks, reconciles counts and collects garbage, on demand or in the background. */
record CacheUpkeep(Stores stores, Catalog catalog, Versions versions, Offload offload) {
    /** How often a process asks whether it is its turn. */
    static final Duration PAUSE = Duration.ofMinutes(1);

    private static final Logger LOG = LoggerFactory.getLogger(CacheUpkeep.class);
    private static final Duration BETWEEN_RECONCILIATIONS = Duration.ofMinutes(10);
    private static final Duration BETWEEN_COLLECTIONS = Duration.ofHours(1);
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    List<String> run(boolean dryRun) throws SQLException {
        try {
            List<String> report = reconcile(dryRun);
            report.addAll(offload.collectGarbage(dryRun));
            return report;
        } catch (IOException e) {
            throw StoreFailure.of("Cannot check counters and offloaded values while Redis fails", e);
        }
    }

    void runInBackground() {
        try {
            if (stores.takeTurn("reconcile", BETWEEN_RECONCILIATIONS)) {
                reconcile(false).forEach(LOG::debug);
            }
            if (stores.takeTurn("collect", BETWEEN_COLLECTIONS)) {
                offload.collectGarbage(false).forEach(LOG::info);
            }
        } catch (SQLException | IOException e) {
            LOG.warn("Could not check counters and offloaded values: {}", e.getMessage());
        }
    }

    private List<String> reconcile(boolean dryRun) throws SQLException, IOException {
        List<String> report = new ArrayList<>();
        Layout layout = catalog.layout();
        for (TableLayout configured : layout.tables()) {
            String name = configured.name();
            if (Caching.hasVersions(configured.config()) && !dryRun && !versions.settle(name, PATIENCE)) {
                report.add(name + ": reads go to the database until a commit that is under way has ended");
            }
            Table table = configured.config().counters() == null
                    ? null
                    : catalog.table(name, Databases.committed(layout).access());
            if (table != null && !table.hasRowSecurity()) {
                Reconciliation pass =
                        new Reconciliation(versions.recount(new CountedTable(table, layout.dialect())), dryRun);
                List<String> lines = pass.run();
                report.addAll(lines);
                if (pass.foundDrift() && !dryRun) {
                    LOG.warn("Something writes past the driver: {}", String.join("; ", lines));
                    versions.renew(name);
                }
            }
        }
        return report;
    }
}
