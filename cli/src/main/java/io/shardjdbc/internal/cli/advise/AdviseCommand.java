package io.shardjdbc.internal.cli.advise;

import io.shardjdbc.internal.advise.Advice;
import io.shardjdbc.internal.advise.Advisor;
import io.shardjdbc.internal.cli.common.ClusterCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "advise",
        description =
                "Chooses keys for an existing database, and grades its statements. Given a configuration with tables, grades that.")
public final class AdviseCommand extends ClusterCommand {
    private static final int MOST_SHARDS = 1024;

    @Option(
            names = "--from",
            required = true,
            paramLabel = "JDBC_URL",
            description = "The plain database. It is only read.")
    private String from = "";

    @Option(
            names = "--queries",
            paramLabel = "FILE",
            description =
                    "A script or a log of its statements; may be repeated. Default: the database's own statistics.")
    private List<Path> queries = new ArrayList<>();

    @Option(
            names = "--write",
            paramLabel = "NEW_CONFIG",
            description = "Write the configuration to this file, which must not exist.")
    private @Nullable Path write;

    @Option(
            names = "--shards",
            paramLabel = "COUNT",
            description = "The shards of each table. Default: four for each node.")
    private @Nullable Integer shards;

    @Override
    public Integer call() throws SQLException, IOException {
        if (shards != null && (shards < 1 || shards > MOST_SHARDS)) {
            throw wrongUsage("--shards must be from 1 to " + MOST_SHARDS + ".");
        }
        if (write != null) {
            requireRoom(write);
        }
        Advice advice = new Advisor(login(), from, queries, shards).advise();
        new AdviceReport(out()).print(advice);
        if (write == null) {
            out().println(
                            advice.chosen()
                                    ? "Nothing was written. Add --write NEW_CONFIG to get these tables as a configuration."
                                    : "Nothing was changed.");
        } else if (advice.yaml() == null) {
            out().println(
                            "Nothing was written, since a MyCat folder has its tables already. shard convert prints it as YAML.");
        } else {
            save(write, advice.yaml());
            out().println(
                            advice.chosen()
                                    ? "Wrote " + write
                                            + ". Next: shard import --dry-run with it, or shard reshard --dry-run to split the database where it is."
                                    : "Wrote " + write + ", a copy: the configuration has its tables already.");
        }
        return ExitCode.OK;
    }

    private static void requireRoom(Path file) throws IOException {
        Path folder = file.toAbsolutePath().getParent();
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new IOException(file + " exists, and advise overwrites nothing. Remove it, or name another file.");
        } else if (folder == null || !Files.isDirectory(folder)) {
            throw new IOException("The folder of " + file + " does not exist.");
        }
    }

    /** It appears whole or not at all. It may hold passwords, so only its owner can read it. */
    private static void save(Path file, String yaml) throws IOException {
        Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".advise", ".yaml");
        try {
            Files.writeString(draft, yaml);
            requireRoom(file);
            Files.move(draft, file);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
