package io.shardjdbc.testkit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Finds the databases' server and client programs, which Debian keeps off an ordinary user's PATH. */
public final class Programs {
    static final boolean RUNNING_AS_ROOT = "root".equals(System.getProperty("user.name"));

    private Programs() {}

    /** The full path of a program such as {@code pg_dump} or {@code redis-cli}. */
    public static String find(String name) {
        List<Path> folders = new ArrayList<>();
        for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1)) {
            folders.add(Path.of(folder));
        }
        folders.add(Path.of("/usr/sbin"));
        folders.addAll(debianPostgresFolders());
        return folders.stream()
                .map(folder -> folder.resolve(name))
                .filter(program -> Files.isRegularFile(program) && Files.isExecutable(program))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "The program " + name + " is not installed. ./test installs the servers that tests need."))
                .toAbsolutePath()
                .toString();
    }

    private static List<Path> debianPostgresFolders() {
        Path versions = Path.of("/usr/lib/postgresql");
        if (!Files.isDirectory(versions)) {
            return List.of();
        }
        try (Stream<Path> each = Files.list(versions)) {
            return each.sorted(Comparator.reverseOrder())
                    .map(version -> version.resolve("bin"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
