package io.shardjdbc.internal.cli.transfer;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.transfer.Transfers;
import io.shardjdbc.internal.transfer.Transfers.Checked;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description =
                "Checks placement, index tables and broadcast copies, and compares rows and objects with a plain database.")
public final class VerifyCommand extends ClusterCommand {
    @Option(
            names = "--against",
            paramLabel = "JDBC_URL",
            description = "The plain database. Without it, the shards are only checked against each other.")
    private @Nullable String against;

    @Option(
            names = "--left-behind",
            paramLabel = "FILE",
            description = "What import --leave-behind wrote. The objects in it are not expected on the shards.")
    private @Nullable Path leftBehind;

    @Override
    public Integer call() throws SQLException, IOException {
        Checked checked = new Transfers(login(), new PrintingListener(out(), err())).verify(against, leftBehind);
        String scope = Figures.count(checked.tables().size(), "table")
                + (against == null ? "" : " and " + Figures.count(checked.rows(), "row"));
        out().println("Checked " + scope + ": "
                + (checked.faults() == 0 ? "no differences." : Figures.count(checked.faults(), "fault") + "."));
        return checked.faults() == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
