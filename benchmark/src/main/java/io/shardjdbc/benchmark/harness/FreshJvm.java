package io.shardjdbc.benchmark.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a main class of the benchmark in a JVM of its own, with default compilers and only an application's jars. */
public final class FreshJvm {
    private static final String APPLICATION_JARS = "(shard-driver|shard-rules|slf4j-api|slf4j-simple)-.*";
    private static final String DATABASE_JARS = "(mariadb-java-client|postgresql)-.*";

    private FreshJvm() {}

    public static String plainClassPath() {
        return ownClassPath(DATABASE_JARS);
    }

    /** What another build of the driver needs besides its own jars. */
    public static String librariesClassPath() {
        return ownClassPath(DATABASE_JARS + "|slf4j-.*");
    }

    public static String driverClassPath() {
        return ownClassPath(DATABASE_JARS + "|" + APPLICATION_JARS);
    }

    /** Waits for the end, which must be a success, and returns what was printed. */
    public static String run(String classPath, List<String> options, Class<?> main, String... arguments)
            throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
        command.add("-Dorg.slf4j.simpleLogger.log.io.shardjdbc=error");
        command.addAll(options);
        command.addAll(List.of("-cp", ownClassPath("classes") + File.pathSeparator + classPath, main.getName()));
        command.addAll(List.of(arguments));
        Process process =
                new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw new IllegalStateException(main.getSimpleName() + " failed: " + output);
        }
        return output;
    }

    private static String ownClassPath(String fileNames) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> new File(entry).getName().matches(fileNames))
                .collect(Collectors.joining(File.pathSeparator));
    }
}
