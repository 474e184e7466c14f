package io.shardjdbc.internal.cli.admin;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.config.ConfigLoader;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(
        name = "convert",
        description = "Prints the shard.yaml that means the same as a MyCat folder, passwords included.")
public final class ConvertCommand extends ClusterCommand {
    @Override
    public Integer call() throws SQLException {
        String yaml = ConfigLoader.convert(login().location(), login().user());
        // What the driver would refuse is not printed.
        ConfigLoader.fromYaml(yaml);
        out().print(yaml);
        return ExitCode.OK;
    }
}
