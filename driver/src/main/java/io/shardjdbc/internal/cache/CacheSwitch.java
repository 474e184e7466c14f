package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.catalog.CacheRecord;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Nodes;
import io.shardjdbc.internal.node.Periodic;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the configured {@code cache} and {@code counters} into force as soon as every writer has them, and out again. */
public final class CacheSwitch {
    private static final Logger LOG = LoggerFactory.getLogger(CacheSwitch.class);
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(2);
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Catalog catalog;
    private final Versions versions;
    private final Transactions transactions;
    private final Periodic tries;

    CacheSwitch(Catalog catalog, Versions versions, Transactions transactions) {
        this.catalog = catalog;
        this.versions = versions;
        this.transactions = transactions;
        this.tries = catalog.layout().nodes().every(BETWEEN_TRIES, this::tryAll);
    }

    /** Waits a short while for the first try, so that a process that is alone uses Redis from its first statement. */
    void start() {
        Nodes nodes = catalog.layout().nodes();
        nodes.ticker().after(PATIENCE).awaitQuietly(nodes.workers().submit(this::tryAll));
        tries.start();
    }

    void stop() {
        tries.stop();
    }

    /** Returns false if some process that could write the table lacks its options. */
    public boolean turnOn(String table) throws SQLException {
        CacheRecord record = recordOf(table);
        record.allow();
        turnOn(record);
        return !record.isWanted(catalog.committedRecords());
    }

    /** Stays off, whatever the processes' configurations say, until {@link #turnOn}. */
    public void turnOff(String table) throws SQLException {
        CacheRecord record = recordOf(table);
        versions.changing(List.of(record.table().name()), () -> {
            record.turnOff();
            return true;
        });
    }

    private CacheRecord recordOf(String name) throws SQLException {
        TableLayout table = catalog.layout().of(name);
        if (!Caching.hasVersions(table.config()) || !catalog.committedRecords().hasTable(table.name())) {
            throw Errors.configuration("There is no table " + name + " with cache or counters in this configuration.");
        }
        return new CacheRecord(catalog, table);
    }

    private void tryAll() {
        for (TableLayout table : catalog.layout().tables()) {
            CacheRecord record = new CacheRecord(catalog, table);
            if (record.isWanted(catalog.lastRecords())) {
                try {
                    turnOn(record);
                } catch (SQLException e) {
                    LOG.debug("Reads of {} go to the database until its options can be recorded", table.name(), e);
                    if (catalog.layout().ddl().isDenied(e)) {
                        stop();
                    }
                }
            }
        }
    }

    private void turnOn(CacheRecord record) throws SQLException {
        String table = record.table().name();
        record.turnOn(() -> {
            // A writer that lacked the options may have died and left a branch prepared.
            if (!transactions.awaitCommits(PATIENCE)) {
                throw Errors.refused("A commit that may have written to " + table + " is still under way. Try again.");
            }
            versions.changing(List.of(table), () -> true);
        });
    }
}
