package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.cli.common.TextTable;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.transfer.Transfers;
import io.shardjdbc.internal.transfer.Transfers.ImportedTable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(name = "import", description = "Splits an existing database, schema and rows, into the shards.")
public final class ImportCommand extends ClusterCommand {
    @Option(
            names = "--from",
            required = true,
            paramLabel = "JDBC_URL",
            description = "The plain database. It is only read.")
    private String from = "";

    @Option(names = "--dry-run", description = "Say what would be carried and where, and change nothing.")
    private boolean dryRun;

    @Option(
            names = "--leave-behind",
            paramLabel = "FILE",
            description = "Go on without what cannot work on the shards, and write its SQL to this file.")
    private @Nullable Path leaveBehind;

    @Override
    public Integer call() throws SQLException, IOException {
        long started = System.nanoTime();
        List<ImportedTable> tables =
                new Transfers(login(), new PrintingListener(out(), err())).importFrom(from, leaveBehind, dryRun);
        if (tables.isEmpty()) {
            out().println("The rows were already there; the import is now complete.");
            return ExitCode.OK;
        }
        TextTable summary = new TextTable(out(), List.of("table", "rows", "placement")).alignRight(1);
        for (ImportedTable table : tables) {
            String next = table.offloads() ? "; run `shard offload` next" : "";
            summary.add(List.of(table.name(), Figures.count(table.rows()), table.placement() + next));
        }
        summary.flush();

        long rows = tables.stream().mapToLong(ImportedTable::rows).sum();
        String total = Figures.count(rows, "row") + " of " + Figures.count(tables.size(), "table");
        String time = Figures.duration(System.nanoTime() - started);
        out().println(
                        dryRun
                                ? "Would import " + total + ". Nothing was changed."
                                : "Imported " + total + " in " + time + ".");
        return ExitCode.OK;
    }
}
