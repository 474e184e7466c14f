package io.shardjdbc.internal.cli.admin;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
        name = "convert",
        description = "Prints the shard.yaml that means the same as a MyCat folder, passwords included.")
public final class ConvertCommand extends ClusterCommand {
    @Override
    public Integer call() throws SQLException {
        out().print(login().converted());
        return ExitCode.OK;
    }
}
