package io.shardjdbc.testkit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Redis process of one test's own. It starts in milliseconds, never evicts, and syncs before it answers. */
public final class RedisServer implements AutoCloseable {
    private static final List<String> DURABLE = List.of("appendonly yes", "appendfsync always", "save \"\"");
    private static @Nullable Integer sharedPort;

    private final ServerProcess process = new ServerProcess("redis");

    private RedisServer(List<String> settings, List<String> overrides, String... flags) {
        List<String> lines = new ArrayList<>(List.of("bind " + Ports.HOST, "port {port}"));
        lines.addAll(settings);
        lines.addAll(overrides);
        String text = String.join("\n", lines).replace("{port}", String.valueOf(port())) + "\n";
        List<String> command = new ArrayList<>(List.of(
                Programs.find("redis-server"),
                process.folder().write("redis.conf", text).toString()));
        command.addAll(List.of(flags));
        process.start(command, this::hasLoaded);
    }

    /** The URL of a server that all tests of this JVM share: never flush or reconfigure it. */
    public static synchronized String sharedUrl() {
        if (sharedPort == null) {
            sharedPort = Containers.AVAILABLE
                    ? Containers.start(
                            "redis:7", 6379, Map.of(), List.of("--appendonly", "yes", "--appendfsync", "always"))
                    : start().port();
        }
        return url(sharedPort);
    }

    /**
     * Takes lines of {@code redis.conf}, which override the defaults. {@code {port}} stands for the server's port, as in
     * {@code start("port 0", "tls-port {port}", ...)}.
     */
    public static RedisServer start(String... configuration) {
        return new RedisServer(DURABLE, List.of(configuration));
    }

    /** Takes lines such as {@code sentinel monitor main 127.0.0.1 6379 1}. */
    public static RedisServer startSentinel(String... configuration) {
        return new RedisServer(List.of(), List.of(configuration), "--sentinel");
    }

    public int port() {
        return process.port();
    }

    public String url() {
        return url(port());
    }

    private static String url(int port) {
        return "redis://" + Ports.HOST + ":" + port;
    }

    public void kill() {
        process.kill();
    }

    /** Starts again on the same port and data, after a kill if it still runs. */
    public void restart() {
        process.restart();
    }

    @Override
    public void close() {
        process.close();
    }

    private boolean hasLoaded() throws IOException {
        try (Socket socket = Ports.connect(port())) {
            socket.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
            try {
                return !new String(socket.getInputStream().readNBytes(5), US_ASCII).equals("-LOAD");
            } catch (SocketException tlsRejectedPlainText) {
                return true;
            }
        }
    }
}
