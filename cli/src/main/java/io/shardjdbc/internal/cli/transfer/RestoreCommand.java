package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.transfer.Transfers;
import io.shardjdbc.internal.transfer.Transfers.ImportedTable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "restore", description = "Fills empty nodes from a backup, under any layout.")
public final class RestoreCommand extends LoadCommand {
    @Option(names = "--from", required = true, paramLabel = "FOLDER", description = "What backup wrote.")
    private Path from = Path.of("");

    @Option(
            names = "--checksum",
            paramLabel = "SHA256",
            description = "What backup printed. Refuses a backup that was changed together with its own checksums.")
    private @Nullable String checksum;

    public RestoreCommand() {
        super("restore", "Restored");
    }

    @Override
    List<ImportedTable> load(Transfers transfers) throws SQLException, IOException {
        return transfers.restore(from, checksum, leaveBehind, dryRun);
    }
}
