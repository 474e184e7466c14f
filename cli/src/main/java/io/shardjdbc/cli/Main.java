package io.shardjdbc.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.internal.cli.admin.CheckCommand;
import io.shardjdbc.internal.cli.admin.ConvertCommand;
import io.shardjdbc.internal.cli.admin.MaintainCommand;
import io.shardjdbc.internal.cli.admin.PrimaryCommand;
import io.shardjdbc.internal.cli.admin.StatusCommand;
import io.shardjdbc.internal.cli.advise.AdviseCommand;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.cli.demo.DemoCommand;
import io.shardjdbc.internal.cli.redis.CacheCommand;
import io.shardjdbc.internal.cli.redis.OffloadCommand;
import io.shardjdbc.internal.cli.redis.ToRedisCommand;
import io.shardjdbc.internal.cli.server.ServerCommand;
import io.shardjdbc.internal.cli.sql.SqlCommand;
import io.shardjdbc.internal.cli.transfer.AdoptCommand;
import io.shardjdbc.internal.cli.transfer.BackupCommand;
import io.shardjdbc.internal.cli.transfer.ImportCommand;
import io.shardjdbc.internal.cli.transfer.RepairCommand;
import io.shardjdbc.internal.cli.transfer.ReshardCommand;
import io.shardjdbc.internal.cli.transfer.RestoreCommand;
import io.shardjdbc.internal.cli.transfer.VerifyCommand;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point. A command exits with 0 on success, 1 on a failure or a difference found, and 2 on wrong usage. */
@Command(
        name = "shard",
        description = "Works with a sharded database.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT)
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            SqlCommand.class,
            ServerCommand.class,
            CheckCommand.class,
            StatusCommand.class,
            AdviseCommand.class,
            ImportCommand.class,
            VerifyCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            ReshardCommand.class,
            AdoptCommand.class,
            PrimaryCommand.class,
            RepairCommand.class,
            ConvertCommand.class,
            ToRedisCommand.class,
            OffloadCommand.class,
            CacheCommand.class,
            MaintainCommand.class);

    private Main() {}

    public static void main(String[] arguments) throws SQLException {
        loadDriversMeanwhile();
        PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8);
        PrintWriter err = new PrintWriter(System.err, true, UTF_8);
        int code = commandLine(needed(arguments)).setOut(out).setErr(err).execute(arguments);
        out.flush();
        // Closes the clusters, so that the servers log no aborted connections.
        DriverManager.deregisterDriver(DriverManager.getDriver(ShardDriver.URL_PREFIX));
        System.exit(code);
    }

    /** On another core, while the arguments and the configuration are read. */
    private static void loadDriversMeanwhile() {
        Thread thread = new Thread(DriverManager::getDrivers, "shard-drivers");
        thread.setDaemon(true);
        thread.start();
    }

    /** Reading the options of every command would add a tenth of a second to the start of each. */
    private static List<Class<?>> needed(String[] arguments) {
        for (Class<?> command : COMMANDS) {
            if (arguments.length > 0
                    && command.getAnnotation(Command.class).name().equals(arguments[0])) {
                return List.of(command);
            }
        }
        return COMMANDS;
    }

    public static CommandLine commandLine() {
        return commandLine(COMMANDS);
    }

    private static CommandLine commandLine(List<Class<?>> commands) {
        CommandLine line = new CommandLine(new Main());
        commands.forEach(line::addSubcommand);
        return line.setCaseInsensitiveEnumValuesAllowed(true)
                // An argument that starts with @ is the user's text, not the name of a file of arguments.
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    command.getOut().flush();
                    BaseCommand.printFailure(failure, command.getErr());
                    return ExitCode.SOFTWARE;
                });
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"shard-jdbc " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
