package io.shardjdbc.internal.cli.server;

import io.shardjdbc.internal.catalog.MadeUpNames;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds the id of a server's process, from when it takes logins. The server locks the file for as long as it lives, so a
 * file that a crash has left cannot get another process stopped.
 */
record PidFile(Path path) {
    private static final Pattern PORT = Pattern.compile("server-\\w+-(\\d+)\\.pid");

    /** In the user's home, named for the configuration and the port. */
    static PidFile of(String location, int port) {
        return new PidFile(folder().resolve(prefix(location) + port + ".pid"));
    }

    /** Those that {@link #of} names for this configuration, on any port, and whose server runs. */
    static List<PidFile> running(String location) throws IOException {
        List<PidFile> running = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder(), prefix(location) + "*.pid")) {
            for (Path file : files) {
                if (new PidFile(file).isHeld()) {
                    running.add(new PidFile(file));
                }
            }
        } catch (NoSuchFileException none) {
            return List.of();
        }
        return running;
    }

    private static Path folder() {
        return Path.of(System.getProperty("user.home"), ".shard");
    }

    private static String prefix(String location) {
        return "server-"
                + MadeUpNames.digest(
                        Path.of(location).toAbsolutePath().normalize().toString()) + "-";
    }

    /** The port in a name that {@link #of} has made. */
    @Nullable
    Integer port() {
        Matcher name = PORT.matcher(path.getFileName().toString());
        return name.matches() ? Integer.valueOf(name.group(1)) : null;
    }

    Path log() {
        return path.resolveSibling(path.getFileName().toString().replaceFirst("\\.pid$", "") + ".log");
    }

    /** Empties the file and locks it until the channel is closed. This process must not open it otherwise. */
    FileChannel hold() throws IOException {
        Files.createDirectories(path.toAbsolutePath().getParent());
        FileChannel file = FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (file.tryLock() == null) {
            file.close();
            throw new IOException("A server is already running with " + path);
        }
        return file.truncate(0);
    }

    boolean isHeld() throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            return file.tryLock(0, Long.MAX_VALUE, true) == null;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /** Returns when the server has ended. */
    void awaitRelease() throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            file.lock(0, Long.MAX_VALUE, true).release();
        } catch (NoSuchFileException alreadyGone) {
            // The server deletes it last.
        }
    }

    /** 0 while the file has none. */
    long pid() throws IOException {
        try {
            String text = Files.readString(path).strip();
            return text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
        } catch (NoSuchFileException e) {
            return 0;
        }
    }
}
