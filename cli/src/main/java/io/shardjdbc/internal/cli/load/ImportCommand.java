package io.shardjdbc.internal.cli.load;

import io.shardjdbc.internal.catalog.Catalog;
import io.shardjdbc.internal.catalog.Layout;
import io.shardjdbc.internal.catalog.TableLayout;
import io.shardjdbc.internal.cli.bulk.BulkConnections;
import io.shardjdbc.internal.cli.bulk.PlainDatabase;
import io.shardjdbc.internal.cli.common.Bars;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.cli.common.ConfigOption;
import io.shardjdbc.internal.cli.common.TextTable;
import io.shardjdbc.internal.execute.Cluster;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "import", description = "Splits an existing database, schema and rows, into the shards.")
public final class ImportCommand extends BaseCommand {
    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Option(
            names = "--from",
            required = true,
            paramLabel = "JDBC_URL",
            description = "The plain database. It is only read.")
    private String from = "";

    @Option(names = "--dry-run", description = "Say what would be carried and where, and change nothing.")
    private boolean dryRun;

    @Override
    public Integer call() throws SQLException {
        long started = System.nanoTime();
        try (BulkConnections bench = BulkConnections.open(config.load(), config);
                PlainDatabase plain = PlainDatabase.open(from, config, bench)) {
            Inventory inventory = Inventory.of(plain);
            inventory.leftBehind().forEach(what -> out().println("Not carried: " + what));
            ImportTrial rehearsal = new ImportTrial(bench, plain, inventory);

            out().flush();
            Map<String, Long> rows;
            if (dryRun) {
                rows = rehearsal.run(err());
            } else {
                try (Connection logical = config.connect();
                        Catalog catalog = Catalog.open(bench.layout().config(), bench.nodes())) {
                    catalog.accompany(logical.unwrap(Cluster.class).catalog());
                    rows = new Import(bench, catalog, logical, plain, inventory).run(from, err());
                }
            }
            summarize(rows, bench.layout(), started);
        }
        return ExitCode.OK;
    }

    private void summarize(Map<String, Long> rows, Layout layout, long started) {
        if (rows.isEmpty()) {
            out().println("The rows were already there; the import is now complete.");
            return;
        }
        TextTable summary = new TextTable(out(), List.of("table", "rows", "placement")).alignRight(1);
        rows.forEach((name, count) -> {
            TableLayout table = layout.of(name);
            String placement =
                    table.isSharded() ? "sharded" : table.isBroadcast() ? "broadcast" : "whole on " + table.nodeOf(0);
            boolean offloads = !table.config().offload().isEmpty();
            summary.add(List.of(name, Bars.count(count), placement + (offloads ? "; run `shard offload` next" : "")));
        });
        summary.flush();
        String total =
                Bars.count(rows.values().stream().mapToLong(Long::longValue).sum(), "row") + " of "
                        + Bars.count(rows.size(), "table");
        out().println(
                        dryRun
                                ? "Would import " + total + ". Nothing was changed."
                                : "Imported " + total + " in " + Bars.duration(System.nanoTime() - started) + ".");
    }
}
