package io.shardjdbc.internal.cli.server;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts this program again, with this JVM's options, where closing the terminal does not end it. */
final class BackgroundJvm {
    private static final List<String> DATED_LOG = List.of(
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss");

    private BackgroundJvm() {}

    /** The process that it starts becomes the JVM, and so has its id. */
    static List<String> commandLine(List<String> arguments) {
        List<String> line = new ArrayList<>();
        // macOS has no setsid.
        line.add(Files.isExecutable(Path.of("/usr/bin/setsid")) ? "/usr/bin/setsid" : "nohup");
        line.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        line.addAll(DATED_LOG);
        line.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        line.addAll(List.of("-cp", System.getProperty("java.class.path"), "io.shardjdbc.cli.Main"));
        line.addAll(arguments);
        return line;
    }
}
