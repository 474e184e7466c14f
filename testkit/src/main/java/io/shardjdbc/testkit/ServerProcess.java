package io.shardjdbc.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A server program with a port and a folder of its own, both of which outlast a kill and a restart. */
final class ServerProcess implements AutoCloseable {
    private static final Set<ServerProcess> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(ServerProcess::close)));
    }

    private final String name;
    private final TemporaryFolder folder;
    private final int port = Ports.free();
    private List<String> command = List.of();
    private Callable<Boolean> ready = () -> true;
    private @Nullable Process process;

    ServerProcess(String name) {
        this.name = name;
        this.folder = TemporaryFolder.create(name);
        OPEN.add(this);
    }

    int port() {
        return port;
    }

    TemporaryFolder folder() {
        return folder;
    }

    /** Runs a program that prepares the folder, to its end. */
    void prepare(List<String> preparation) {
        if (launch(preparation).onExit().join().exitValue() != 0) {
            throw failure(String.join(" ", preparation) + " failed");
        }
    }

    synchronized void start(List<String> command, Callable<Boolean> ready) {
        this.command = command;
        this.ready = ready;
        restart();
    }

    synchronized void restart() {
        kill();
        Process started = launch(command);
        process = started;
        try {
            Await.until(name + " answers", () -> !started.isAlive() || ready.call());
        } catch (AssertionError late) {
            IllegalStateException failure = failure(name + " did not answer");
            failure.initCause(late);
            throw failure;
        }
        if (!started.isAlive()) {
            throw failure(name + " could not start");
        }
    }

    /** Ends the server and its children at once, as a crash would. */
    synchronized void kill() {
        if (process == null) {
            return;
        }
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
        // A dead child that nobody has reaped still counts as alive, but no longer has a command.
        Await.until(
                "the children of " + name + " have ended",
                () -> children.stream().allMatch(child -> child.info().command().isEmpty()));
        process = null;
    }

    @Override
    public synchronized void close() {
        kill();
        folder.close();
        OPEN.remove(this);
    }

    private Process launch(List<String> line) {
        try {
            return new ProcessBuilder(line)
                    .directory(folder.path().toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log().toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path log() {
        return folder.path().resolve("server.log");
    }

    private IllegalStateException failure(String what) {
        try {
            return new IllegalStateException(what + ":\n" + new String(Files.readAllBytes(log()), UTF_8));
        } catch (IOException e) {
            return new IllegalStateException(what, e);
        }
    }
}
