package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.tool.BackedUp;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.transfer.Transfers;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(name = "backup", description = "Writes one state of the whole cluster, while it is in use.")
public final class BackupCommand extends ClusterCommand {
    @Option(names = "--to", required = true, paramLabel = "FOLDER", description = "A new or empty folder.")
    private Path to = Path.of("");

    @Option(
            names = "--leave-behind",
            paramLabel = "FILE",
            description = "Go on without what a backup cannot hold, and list it in this file.")
    private @Nullable Path leaveBehind;

    @Override
    public Integer call() throws SQLException, IOException {
        long started = System.nanoTime();
        BackedUp backup = new Transfers(login(), new PrintingListener(out(), err())).backup(to, leaveBehind);
        out().printf(
                        "Backed up %s of %s to %s in %s.%nChecksum: %s%n",
                        Figures.count(backup.rows(), "row"),
                        Figures.count(backup.tables(), "table"),
                        to,
                        Figures.duration(System.nanoTime() - started),
                        backup.checksum());
        return ExitCode.OK;
    }
}
