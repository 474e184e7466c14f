package io.shardjdbc.internal.cli.adopt;

import io.shardjdbc.internal.catalog.Adoption;
import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.IndexTables;
import io.shardjdbc.internal.catalog.Locks;
import io.shardjdbc.internal.catalog.Shard;
import io.shardjdbc.internal.catalog.Table;
import io.shardjdbc.internal.catalog.TableAssembler;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.catalog.UniqueKey;
import io.shardjdbc.internal.cli.bulk.BulkConnections;
import io.shardjdbc.internal.cli.bulk.Caches;
import io.shardjdbc.internal.cli.bulk.Counters;
import io.shardjdbc.internal.cli.common.Bars;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.cli.common.ConfigOption;
import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.cli.verify.Findings;
import io.shardjdbc.internal.cli.verify.StoredCodeCheck;
import io.shardjdbc.internal.cli.verify.TableChecks;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.node.Cancellation;
import io.shardjdbc.internal.node.Node;
import io.shardjdbc.internal.session.Transactions;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "adopt",
        description =
                "Takes over shards that were filled without the driver: checks placement and unique keys, builds index tables, sets id counters and records the layout.")
public final class AdoptCommand extends BaseCommand {
    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Option(names = "--dry-run", description = "Only check, and change nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws SQLException {
        try (BulkConnections bench = BulkConnections.open(config.load(), config)) {
            Findings findings = new Findings(out());
            List<Table> tables = survey(bench);
            try (ProgressBar progress = new ProgressBar(err(), "checked", ProgressBar.UNKNOWN_TOTAL)) {
                for (Table table : tables) {
                    check(new TableChecks(bench, table, findings, progress));
                }
            }
            reportStoredCode(bench, tables);
            if (findings.count() > 0) {
                out().println("Found " + Bars.count(findings.count(), "fault")
                        + ". Nothing was changed; correct the rows or the configuration.");
                return ExitCode.SOFTWARE;
            }
            if (!dryRun) {
                adopt(bench, tables);
            }
            String names = Bars.count(tables.size(), "table") + ": "
                    + tables.stream().map(Table::name).collect(Collectors.joining(", "));
            out().println(dryRun ? "Would adopt " + names + ". Nothing was changed." : "Adopted " + names + ".");
            return ExitCode.OK;
        }
    }

    private List<Table> survey(BulkConnections bench) throws SQLException {
        List<Table> tables = new ArrayList<>();
        for (TableLayout layout : bench.layout().tables()) {
            bench.requireRecordedLayout(layout);
            // This fails if only some shards are there, or if there are more than the rule has.
            new Adoption(bench.databases()).survey(layout);
            Table table = bench.peek(layout);
            if (table == null) {
                out().println(layout.name() + ": no shards exist, so there is nothing to adopt");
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

    private static void check(TableChecks checks) throws SQLException {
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
    private void reportStoredCode(BulkConnections bench, List<Table> tables) throws SQLException {
        for (Node node : bench.nodes().all()) {
            for (Table table : tables.stream().filter(Table::isSharded).toList()) {
                for (String code : StoredCodeCheck.naming(
                        bench, node, name -> table.layout().shardOf(node, name).isPresent())) {
                    out().println("Warning: %s on %s sees only one shard of %s.".formatted(code, node, table.name()));
                }
            }
        }
    }

    private static void adopt(BulkConnections bench, List<Table> tables) throws SQLException {
        try (Catalog catalog = Catalog.open(bench.layout().config(), bench.nodes());
                Transactions transactions = new Transactions(catalog)) {
            bench.excludeOtherCommands(catalog);
            // The account that runs the application may have no right to make them.
            transactions.createTables();
            for (Table before : tables) {
                Caches.changing(catalog, List.of(before.name()), () -> {
                    // The first use of a table records it and builds what it lacks. What it had may be out of date.
                    catalog.table(before.name(), bench);
                    if (before.uniqueKeys().stream().anyMatch(key -> key.indexTable() != null)) {
                        rebuildIndexTables(bench, catalog, before.layout());
                    }
                    Counters.advance(
                            bench,
                            catalog,
                            new TableAssembler(bench.databases()).require(before.layout()),
                            BigInteger.ZERO);
                    return true;
                });
            }
        }
    }

    private static void rebuildIndexTables(BulkConnections bench, Catalog catalog, TableLayout table)
            throws SQLException {
        try (Locks locks = new Locks(catalog, bench.databases(), false, Cancellation.NEVER)) {
            locks.change(List.of(table.name()));
            locks.fence(List.of(table.name()), true);
            for (Shard shard : bench.shards(table)) {
                bench.databases().execute(shard.node(), bench.layout().ddl().awaitWriters(shard.qualifiedName()));
            }
            new IndexTables(bench.databases()).rebuild(table);
            catalog.announce();
        }
    }
}
