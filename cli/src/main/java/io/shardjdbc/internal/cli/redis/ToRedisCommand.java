package io.shardjdbc.internal.cli.redis;

import static java.util.Objects.requireNonNull;

import io.shardjdbc.internal.cache.Plugins;
import io.shardjdbc.internal.cli.common.ClusterCommand;
import io.shardjdbc.internal.cli.common.ProgressBar;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.plugin.redis.HashLoader;
import io.shardjdbc.internal.tool.Figures;
import io.shardjdbc.internal.tool.Progress;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Streams a query's rows into Redis hashes. */
@Command(name = "to-redis", description = "Loads a query's rows into a Redis hash, or into a hash per row.")
public final class ToRedisCommand extends ClusterCommand {
    private static final int FETCH_SIZE = 2_000;

    @Option(names = "--query", required = true, paramLabel = "SQL", description = "The query.")
    private String query = "";

    @ArgGroup(multiplicity = "1")
    private HashOptions target = new HashOptions();

    private long skipped;

    private static final class HashOptions {
        @Option(names = "--hash", paramLabel = "NAME", description = "One hash; the query gives field and value.")
        private @Nullable String hash;

        @Option(
                names = "--key",
                paramLabel = "TEMPLATE",
                description = "A hash per row, with a field per column, under a key such as 'user:{id}'.")
        private @Nullable String key;
    }

    @Override
    public Integer call() throws SQLException, IOException {
        long started = System.nanoTime();
        long read;
        try (Progress progress = new ProgressBar(err(), "to Redis", Progress.UNKNOWN_TOTAL);
                HashLoader loader = loader();
                HashSender sender = new HashSender(loader);
                Connection connection = login().connect();
                Statement statement = connection.createStatement()) {
            statement.setFetchSize(FETCH_SIZE);
            try (ResultSet rows = statement.executeQuery(query)) {
                read = copy(rows, hashes(new RowBytes(rows), sender), progress);
                sender.finish();
            }
        }
        out().printf(
                        Locale.ROOT,
                        "Loaded %s into %s in %.1f s.%n",
                        Figures.count(read - skipped, "row"),
                        target.hash != null ? "the hash " + target.hash : "the hashes " + target.key,
                        (System.nanoTime() - started) / 1e9);
        if (skipped > 0) {
            out().println("Left out " + Figures.count(skipped, "row") + " for a NULL, which Redis cannot hold.");
        }
        return ExitCode.OK;
    }

    private long copy(ResultSet rows, Hashes hashes, Progress progress) throws SQLException, IOException {
        long read = 0;
        while (rows.next()) {
            skipped += hashes.addRow() ? 0 : 1;
            if (++read % FETCH_SIZE == 0) {
                progress.advance(FETCH_SIZE);
            }
        }
        hashes.flush();
        progress.advance(read % FETCH_SIZE);
        return read;
    }

    private HashLoader loader() throws SQLException {
        try {
            return new HashLoader(Plugins.address(login().load()));
        } catch (IllegalArgumentException e) {
            throw Errors.configuration(String.valueOf(e.getMessage()), e);
        }
    }

    private Hashes hashes(RowBytes values, HashSender sender) {
        try {
            return target.hash != null
                    ? new OneHash(target.hash, values, sender)
                    : new HashPerRow(requireNonNull(target.key), values, sender);
        } catch (IllegalArgumentException e) {
            throw wrongUsage(String.valueOf(e.getMessage()));
        }
    }
}
