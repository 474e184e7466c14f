package io.shardjdbc.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A main class run in another JVM on this one's class path, to be killed, frozen, starved of heap, or raced against. */
public final class ChildJvm implements AutoCloseable {
    private final Process process;
    private final List<String> lines = Collections.synchronizedList(new ArrayList<>());
    private final Thread reader = new Thread(this::readAll, "child-jvm-output");
    private int linesAwaited;

    private ChildJvm(Process process) {
        this.process = process;
    }

    public static ChildJvm start(Class<?> main, String... arguments) {
        return start(List.of(), main, arguments);
    }

    /** JVM options are such as {@code -Xmx96m} or {@code -Duser.timezone=Asia/Tokyo}. */
    public static ChildJvm start(List<String> jvmOptions, Class<?> main, String... arguments) {
        List<String> line = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        line.addAll(jvmOptions);
        line.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        line.addAll(List.of(arguments));
        return java(line);
    }

    /** Runs {@code java} with exactly these arguments. */
    public static ChildJvm java(List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-Dfile.encoding=UTF-8");
        command.addAll(arguments);
        try {
            ChildJvm child = new ChildJvm(
                    new ProcessBuilder(command).redirectErrorStream(true).start());
            child.reader.setDaemon(true);
            child.reader.start();
            return child;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the next line of output that starts with the prefix, and returns it. */
    public String awaitLine(String prefix) {
        try {
            Await.until("the child prints " + prefix, () -> hasEnded() || skipTo(prefix));
        } catch (AssertionError late) {
            throw new AssertionError(late.getMessage() + ":\n" + output(), late);
        }
        if (!skipTo(prefix)) {
            throw new AssertionError("The child ended without printing " + prefix + ":\n" + output());
        }
        return lines.get(linesAwaited++);
    }

    /** Writes a line to the child's standard input. */
    public void send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(output(), e);
        }
    }

    /** Waits for the end and returns the exit code. */
    public int awaitExit() {
        Await.until("the child has ended", Await.PATIENCE.multipliedBy(4), this::hasEnded);
        return process.onExit().join().exitValue();
    }

    /** Waits for the end, which must have exit code 0, and returns the output. */
    public String awaitSuccess() {
        int code = awaitExit();
        if (code != 0) {
            throw new AssertionError("The child ended with code " + code + ":\n" + output());
        }
        return output();
    }

    /** Standard output and standard error so far. */
    public List<String> lines() {
        return List.copyOf(lines);
    }

    public String output() {
        return String.join("\n", lines());
    }

    public boolean hasEnded() {
        return !reader.isAlive();
    }

    /** Stops all of the child's threads until {@link #thaw()}, and leaves its connections open. */
    public void freeze() {
        signal("STOP");
    }

    public void thaw() {
        signal("CONT");
    }

    /** Ends the child at once, with no shutdown hooks. All that it printed stays readable. */
    public void kill() {
        // Process.destroyForcibly would also close the pipe, and lose the lines still in it.
        process.toHandle().destroyForcibly();
        awaitExit();
    }

    @Override
    public void close() {
        kill();
    }

    private void signal(String name) {
        if (!process.isAlive()) {
            return;
        }
        try {
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean skipTo(String prefix) {
        while (linesAwaited < lines.size()) {
            if (lines.get(linesAwaited).startsWith(prefix)) {
                return true;
            }
            linesAwaited++;
        }
        return false;
    }

    private void readAll() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            output.lines().forEach(lines::add);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
