package io.shardjdbc.internal.cli.common;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.internal.tool.ClusterLogin;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that takes the options which name a cluster. */
public abstract class ClusterCommand extends BaseCommand {
    @Option(
            names = {"-c", "--config"},
            required = true,
            paramLabel = "FILE_OR_FOLDER",
            description = "A shard.yaml, or a MyCat folder.")
    private String location = "";

    @Option(names = "--user", description = "The user for nodes that name none.")
    private @Nullable String user;

    @Option(
            names = "--password",
            arity = "0..1",
            interactive = true,
            description = "That user's password; asked for if no value follows. Default: the variable SHARD_PASSWORD.")
    private @Nullable String password;

    protected final ClusterLogin login() {
        return new ClusterLogin(
                location.startsWith(ShardDriver.URL_PREFIX)
                        ? location.substring(ShardDriver.URL_PREFIX.length())
                        : location,
                user,
                password != null ? password : System.getenv("SHARD_PASSWORD"));
    }
}
