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
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** A command that fills the shards with a whole database, and lists the tables. */
abstract class LoadCommand extends ClusterCommand {
    @Option(names = "--dry-run", description = "Say what would be carried and where, and change nothing.")
    boolean dryRun;

    @Option(
            names = "--leave-behind",
            paramLabel = "FILE",
            description = "Go on without what cannot work on the shards, and write its SQL to this file.")
    @Nullable
    Path leaveBehind;

    private final String verb;
    private final String participle;

    LoadCommand(String verb, String participle) {
        this.verb = verb;
        this.participle = participle;
    }

    abstract List<ImportedTable> load(Transfers transfers) throws SQLException, IOException;

    @Override
    public final Integer call() throws SQLException, IOException {
        long started = System.nanoTime();
        List<ImportedTable> tables = load(new Transfers(login(), new PrintingListener(out(), err())));
        if (tables.isEmpty()) {
            out().println("There were no rows left to load; the " + verb + " is now complete.");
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
                                ? "Would " + verb + " " + total + ". Nothing was changed."
                                : participle + " " + total + " in " + time + ".");
        return ExitCode.OK;
    }
}
