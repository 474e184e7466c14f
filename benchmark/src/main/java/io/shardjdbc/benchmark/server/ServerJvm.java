package io.shardjdbc.benchmark.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.ChildJvm;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** The server over a fixture's nodes, with a heap of 256 MB. */
final class ServerJvm implements AutoCloseable {
    static final String USER = "bench";
    static final String DATABASE = "shop";
    static final String USERS = "\ndatabase: %s\nusers: {%s: {password: %2$s}}".formatted(DATABASE, USER);

    final int port = Ports.free();
    private final ChildJvm jvm;
    private final Path pidFile;

    ServerJvm(Fixture db, String tables) {
        Path config = db.writeConfig("server.yaml", tables + USERS);
        pidFile = config.resolveSibling("server.pid");
        jvm = ChildJvm.java(List.of(
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "server",
                "run",
                "--config=" + config,
                "--port=" + port,
                "--pid-file=" + pidFile));
        jvm.awaitLine("INFO Serving");
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:mariadb://" + Ports.HOST + ":" + port + "/" + DATABASE, USER, USER);
    }

    /** The histogram follows a full collection, and ends in the total. */
    double liveMegabytes() throws IOException {
        String histogram = jcmd("GC.class_histogram").strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) / 1e6;
    }

    long threads() throws IOException {
        return jcmd("Thread.print")
                .lines()
                .filter(line -> line.startsWith("\""))
                .count();
    }

    private String jcmd(String command) throws IOException {
        return run(List.of(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                Files.readString(pidFile).strip(),
                command));
    }

    /** Returns the output of a program, which must succeed. */
    static String run(List<String> command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IllegalStateException(command.get(0) + " failed: " + output);
        }
        return output;
    }

    @Override
    public void close() {
        jvm.close();
    }
}
