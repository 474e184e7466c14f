package io.shardjdbc.internal.transfer.adopt;

import io.shardjdbc.internal.catalog.Adoption;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.commit.Transactions;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.tool.Progress;
import io.shardjdbc.internal.tool.TransferListener;
import io.shardjdbc.internal.transfer.bulk.BulkConnections;
import io.shardjdbc.internal.transfer.bulk.Caches;
import io.shardjdbc.internal.transfer.bulk.IdCounters;
import io.shardjdbc.internal.transfer.verify.Findings;
import io.shardjdbc.internal.transfer.verify.StoredCodeCheck;
import io.shardjdbc.internal.transfer.verify.TableChecks;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Takes over shards that were filled without the driver.
 *
 * @param estimatedRows by table
 */
public record Takeover(
        BulkConnections bulk, TransferListener listener, Progress progress, Map<String, Long> estimatedRows) {
    /** Changes nothing. Returns the configured tables that exist. */
    public List<Table> check(Findings findings) throws SQLException {
        List<Table> tables = survey();
        // Each key's values are read once to check them, and once more for its index table.
        progress.expect(tables.stream()
                .mapToLong(table -> rows(table) + 2 * entries(table))
                .sum());
        for (Table table : tables) {
            progress.stage(table.name());
            checkRows(new TableChecks(bulk, table, findings, progress));
        }
        reportStoredCode(tables);
        return tables;
    }

    private long rows(Table table) {
        return estimatedRows.getOrDefault(table.name(), 0L);
    }

    private long entries(Table table) {
        return rows(table)
                * table.uniqueKeys().stream().filter(table::needsIndexTable).count();
    }

    private List<Table> survey() throws SQLException {
        List<Table> tables = new ArrayList<>();
        for (TableLayout layout : bulk.layout().tables()) {
            bulk.requireRecordedLayout(layout);
            // This fails if only some shards are there, or if there are more than the rule has.
            new Adoption(bulk.databases()).survey(layout);
            Table table = bulk.peek(layout);
            if (table == null) {
                listener.note(layout.name() + ": no shards exist, so there is nothing to adopt");
            } else {
                IndexTables.requireEnforceable(table);
                tables.add(table);
            }
        }
        if (tables.isEmpty()) {
            throw Errors.configuration("None of the configured tables exists on the nodes. Check `name` and `nodes`.");
        }
        return tables;
    }

    private static void checkRows(TableChecks checks) throws SQLException {
        checks.shapes();
        checks.placement();
        checks.copies();
        for (UniqueKey key : checks.table().uniqueKeys()) {
            if (checks.table().needsIndexTable(key)) {
                checks.duplicates(key);
            }
        }
    }

    /** Such code goes on working, but on one shard only, which the driver cannot prevent. */
    private void reportStoredCode(List<Table> tables) throws SQLException {
        for (Node node : bulk.nodes().all()) {
            for (Table table : tables.stream().filter(Table::isSharded).toList()) {
                for (String code : StoredCodeCheck.naming(
                        bulk, node, name -> table.layout().shardOf(node, name).isPresent())) {
                    listener.note("Warning: %s on %s sees only one shard of %s.".formatted(code, node, table.name()));
                }
            }
        }
    }

    /** The tables must have passed {@link #check}. */
    public void adopt(List<Table> tables) throws SQLException {
        try (Catalog catalog = Catalog.open(bulk.layout().config(), bulk.nodes());
                Transactions transactions = new Transactions(catalog)) {
            bulk.excludeOtherCommands(catalog);
            // The account that runs the application may have no right to make them.
            transactions.createTables();
            for (Table before : tables) {
                progress.stage("index tables and ids of " + before.name());
                Caches.changing(catalog, List.of(before.name()), () -> {
                    // The first use of a table records it and builds what it lacks. What it had may be out of date.
                    catalog.table(before.name(), bulk);
                    if (before.uniqueKeys().stream().anyMatch(key -> key.indexTable() != null)) {
                        rebuildIndexTables(catalog, before.layout());
                    }
                    IdCounters.advance(bulk, catalog, bulk.table(before.layout()), BigInteger.ZERO);
                    return true;
                });
                progress.worked(entries(before));
            }
        }
    }

    private void rebuildIndexTables(Catalog catalog, TableLayout table) throws SQLException {
        try (Locks locks = new Locks(catalog, bulk.databases(), false, Cancellation.NEVER)) {
            locks.change(List.of(table.name()));
            locks.fence(List.of(table.name()), true);
            for (Shard shard : bulk.shards(table)) {
                bulk.databases().execute(shard.node(), bulk.layout().ddl().awaitWriters(shard.qualifiedName()));
            }
            new IndexTables(bulk.databases()).rebuild(table);
            catalog.announce();
        }
    }
}
