package io.shardjdbc.internal.cli.convert;

import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.cli.common.ConfigOption;
import io.shardjdbc.internal.config.ConfigLoader;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
        name = "convert",
        description = "Prints the shard.yaml that means the same as a MyCat folder, passwords included.")
public final class ConvertCommand extends BaseCommand {
    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Override
    public Integer call() throws SQLException {
        String yaml =
                ConfigLoader.convert(config.login().location(), config.login().user());
        // What the driver would refuse is not printed.
        ConfigLoader.fromYaml(yaml);
        out().print(yaml);
        return ExitCode.OK;
    }
}
