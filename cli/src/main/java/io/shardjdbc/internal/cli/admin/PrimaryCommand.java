package io.shardjdbc.internal.cli.admin;

import io.shardjdbc.internal.cli.common.ClusterCommand;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
        name = "primary",
        description = "Names the host that all processes are to use as a node's primary. It must take writes already.")
public final class PrimaryCommand extends ClusterCommand {
    @Parameters(index = "0", paramLabel = "NODE", description = "The node's name.")
    private String node = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "HOST",
            description = "The host's address, or its number from 1. A node with one address needs none.")
    private @Nullable String host;

    @Override
    public Integer call() throws SQLException {
        String address = login().appointPrimary(node, host);
        out().println("The primary of node " + node + " is " + address + ".");
        return ExitCode.OK;
    }
}
