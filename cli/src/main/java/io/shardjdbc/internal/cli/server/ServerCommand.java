package io.shardjdbc.internal.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.ShardDriver;
import io.shardjdbc.internal.cli.common.BaseCommand;
import io.shardjdbc.internal.server.ServerOptions;
import io.shardjdbc.internal.server.ShardServer;
import io.shardjdbc.internal.server.config.MyCatProxy;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "server", description = "Serves the database to MySQL's clients.", sortOptions = false)
public final class ServerCommand extends BaseCommand {
    private static final Logger LOG = LoggerFactory.getLogger(ShardServer.class);
    private static final long POLL_MILLIS = 25;

    enum ServerAction {
        START,
        STOP,
        RESTART,
        STATUS,
        RUN
    }

    @Parameters(
            paramLabel = "ACTION",
            description = "start, stop, restart or status; or run, which stays in the foreground.")
    private ServerAction action = ServerAction.STATUS;

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE_OR_FOLDER",
            description = "A shard.yaml with users, or a MyCat folder.")
    private @Nullable String location;

    @Option(names = "--port", description = "Default: serverPort in server.xml, or 8066.")
    private @Nullable Integer port;

    @Option(names = "--bind", paramLabel = "ADDRESS", description = "Default: bindIp in server.xml, or 127.0.0.1.")
    private @Nullable String address;

    @Option(names = "--pid-file", paramLabel = "FILE", description = "Default: one in ~/.shard.")
    private @Nullable Path pidFile;

    @Option(names = "--log", paramLabel = "FILE", description = "For start and restart. Default: beside the pid file.")
    private @Nullable Path log;

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE",
            description = "A certificate chain in PEM. Default: a self-signed one.")
    private @Nullable Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its key, in PKCS #8 PEM.")
    private @Nullable Path key;

    @Option(names = "--require-tls", description = "Deny logins without TLS.")
    private boolean requiresTls;

    @Option(names = "--max-connections", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    private int maxConnections = ServerOptions.DEFAULT_MAX_CONNECTIONS;

    @Option(names = "--max-packet", paramLabel = "BYTES", description = "Default: ${DEFAULT-VALUE}.")
    private int maxPacket = ServerOptions.DEFAULT_MAX_PACKET;

    @Option(
            names = "--max-cursors",
            paramLabel = "BYTES",
            description = "For the rows of all open cursors. Default: ${DEFAULT-VALUE}.")
    private long maxCursorBytes = ServerOptions.DEFAULT_MAX_CURSOR_BYTES;

    @Option(names = "--login-timeout", paramLabel = "SECONDS", description = "Default: ${DEFAULT-VALUE}.")
    private int loginSeconds = ServerOptions.DEFAULT_LOGIN_SECONDS;

    @Override
    public Integer call() throws SQLException, IOException, InterruptedException {
        if ((certificate == null) != (key == null)) {
            throw wrongUsage("--tls-cert and --tls-key go together.");
        } else if ((port != null && (port < 1 || port > 0xffff))
                || maxConnections < 1
                || maxPacket < 1024
                || maxCursorBytes < 1
                || loginSeconds < 1) {
            throw wrongUsage("--port goes from 1 to 65535, --max-packet from 1024, and the other limits from 1.");
        }
        return switch (action) {
            case RUN -> run(options());
            case START -> start(options());
            case STOP -> stop(running());
            case STATUS -> status(running());
            case RESTART -> restart();
        };
    }

    private String location() {
        if (location == null) {
            throw wrongUsage("Missing required option: '--config=FILE_OR_FOLDER'");
        }
        return location.replaceFirst("^" + ShardDriver.URL_PREFIX, "");
    }

    private ServerOptions options() throws SQLException {
        MyCatProxy myCat = MyCatProxy.read(location());
        int usualPort = myCat == null ? ServerOptions.DEFAULT_PORT : myCat.port(ServerOptions.DEFAULT_PORT);
        String usualAddress =
                myCat == null ? ServerOptions.DEFAULT_ADDRESS : myCat.address(ServerOptions.DEFAULT_ADDRESS);
        return new ServerOptions(
                Objects.requireNonNullElse(address, usualAddress),
                Objects.requireNonNullElse(port, usualPort),
                maxConnections,
                maxPacket,
                maxCursorBytes,
                Runtime.getRuntime().maxMemory() / 2,
                Duration.ofSeconds(loginSeconds),
                certificate,
                key,
                requiresTls);
    }

    private PidFile pidFile(int onPort) {
        return pidFile != null ? new PidFile(pidFile) : PidFile.of(location(), onPort);
    }

    /** The server that the options mean, if it runs. The configuration is not read, since it may have changed. */
    private @Nullable PidFile running() throws IOException {
        if (pidFile != null || port != null) {
            PidFile named = pidFile(Objects.requireNonNullElse(port, 0));
            return named.isHeld() ? named : null;
        }
        List<PidFile> all = PidFile.running(location());
        if (all.size() > 1) {
            throw wrongUsage("Servers run with this configuration on the ports "
                    + all.stream().map(PidFile::port).toList() + ". Choose one with --port.");
        }
        return all.isEmpty() ? null : all.get(0);
    }

    private int run(ServerOptions options) throws SQLException, IOException, InterruptedException {
        PidFile file = pidFile(options.port());
        FileChannel held = file.hold();
        ShardServer server;
        try {
            server = ShardServer.start(location(), options);
        } catch (SQLException | IOException | RuntimeException e) {
            try (held) {
                Files.deleteIfExists(file.path());
            }
            throw e;
        }
        // The lock goes with the process, and so only after its port and its connections have.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            server.close();
            LOG.info("Stopped");
            file.path().toFile().delete();
        }));
        try (held) {
            held.write(UTF_8.encode(ProcessHandle.current().pid() + "\n"));
            Thread.currentThread().join();
        }
        return ExitCode.OK;
    }

    private int start(ServerOptions options) throws IOException, InterruptedException {
        PidFile file = pidFile(options.port());
        if (file.isHeld()) {
            throw new IOException("The server is already running, as process " + file.pid());
        }
        Path logFile = (log != null ? log : file.log()).toAbsolutePath();
        Files.createDirectories(logFile.getParent());
        long earlier = Files.exists(logFile) ? Files.size(logFile) : 0;
        Process server = new ProcessBuilder(BackgroundJvm.commandLine(runArguments(options, file)))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()))
                .start();
        server.getOutputStream().close();
        while (file.pid() != server.pid()) {
            if (server.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                try (InputStream written = Files.newInputStream(logFile)) {
                    written.skipNBytes(earlier);
                    err().print(new String(written.readAllBytes(), UTF_8));
                }
                throw new IOException("The server did not start. Its log is " + logFile);
            }
        }
        out().printf(
                        "The server listens on %s:%d, as process %d. Its log is %s%n",
                        options.address(), options.port(), server.pid(), logFile);
        return ExitCode.OK;
    }

    private List<String> runArguments(ServerOptions options, PidFile file) {
        List<String> arguments = new ArrayList<>(List.of(
                "server",
                "run",
                "--config=" + location(),
                "--port=" + options.port(),
                "--bind=" + options.address(),
                "--pid-file=" + file.path(),
                "--max-connections=" + maxConnections,
                "--max-packet=" + maxPacket,
                "--max-cursors=" + maxCursorBytes,
                "--login-timeout=" + loginSeconds));
        arguments.addAll(requiresTls ? List.of("--require-tls") : List.of());
        arguments.addAll(key == null ? List.of() : List.of("--tls-cert=" + certificate, "--tls-key=" + key));
        return arguments;
    }

    private int stop(@Nullable PidFile file) throws IOException {
        if (file == null) {
            out().println("The server is not running.");
            return ExitCode.OK;
        }
        long pid = file.pid();
        if (pid == 0 || !ProcessHandle.of(pid).map(ProcessHandle::destroy).orElse(true)) {
            throw new IOException(
                    pid == 0 ? "The server is still starting. Try again." : "This user may not stop process " + pid);
        }
        file.awaitRelease();
        out().println("The server has stopped.");
        return ExitCode.OK;
    }

    private int restart() throws SQLException, IOException, InterruptedException {
        PidFile file = running();
        if (file != null && port == null) {
            port = file.port();
        }
        ServerOptions options = options();
        if (file != null) {
            stop(file);
        }
        return start(options);
    }

    private int status(@Nullable PidFile file) throws IOException {
        if (file == null) {
            out().println("The server is not running.");
            return ExitCode.SOFTWARE;
        }
        out().println("The server is running" + (file.port() == null ? "" : " on port " + file.port()) + ", as process "
                + file.pid() + ".");
        return ExitCode.OK;
    }
}
