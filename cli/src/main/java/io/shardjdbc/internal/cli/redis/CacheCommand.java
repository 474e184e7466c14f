package io.shardjdbc.internal.cli.redis;

import io.shardjdbc.internal.cache.CacheSwitch;
import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.execute.Cluster;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Takes a table's cached results and counters out of force, or puts them back. */
@Command(name = "cache", description = "Turns a table's cache and counters off in every process, or on again.")
public final class CacheCommand extends ClusterCommand {
    @Option(names = "--table", required = true, description = "A table that has the cache or counters option.")
    private String table = "";

    @Option(names = "--off", description = "Stop using them, so that a process without the options may write.")
    private boolean off;

    @Override
    public Integer call() throws SQLException {
        try (Cluster cluster = login().openCluster()) {
            CacheSwitch options = cluster.caching().cacheSwitch();
            if (off) {
                options.turnOff(table);
                out().println("Reads of " + table + " now go to the database. You can remove its cache and counters.");
            } else if (options.turnOn(table)) {
                out().println("Reads of " + table + " now use Redis.");
            } else {
                out().println("Reads of " + table
                        + " will use Redis once every process that may write it has the options.");
            }
        }
        return ExitCode.OK;
    }
}
