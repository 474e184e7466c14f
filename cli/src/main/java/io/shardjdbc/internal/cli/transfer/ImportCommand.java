package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.transfer.Transfers;
import io.shardjdbc.internal.transfer.Transfers.ImportedTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "import", description = "Splits an existing database, schema and rows, into the shards.")
public final class ImportCommand extends LoadCommand {
    @Option(
            names = "--from",
            required = true,
            paramLabel = "JDBC_URL",
            description = "The plain database. It is only read.")
    private String from = "";

    public ImportCommand() {
        super("import", "Imported");
    }

    @Override
    List<ImportedTable> load(Transfers transfers) throws SQLException, IOException {
        return transfers.importFrom(from, leaveBehind, dryRun);
    }
}
