package io.shardjdbc.benchmark.harness;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Keeps the client and the servers on separate cores, as they are in production. Left alone, the scheduler now and then
 * moves a connection's server thread beside the client or away from it, which changes a round trip by a third.
 */
final class Cores implements AutoCloseable {
    private static final Path TASKSET = Path.of("/usr/bin/taskset");
    private static final int COUNT = Runtime.getRuntime().availableProcessors();

    private static final boolean UNPINNED = Boolean.getBoolean("unpinned");

    private final boolean apart;

    /** Does nothing unless {@code wanted}, with {@code -Dunpinned=true}, or where there is no way to. */
    Cores(boolean wanted) throws IOException {
        apart = wanted && !UNPINNED && COUNT > 1 && Files.isExecutable(TASKSET);
        if (apart) {
            assign(range(0, COUNT / 2), range(COUNT / 2, COUNT));
        }
    }

    @Override
    public void close() throws IOException {
        if (apart) {
            assign(range(0, COUNT), range(0, COUNT));
        }
    }

    private static String range(int from, int to) {
        return from + "-" + (to - 1);
    }

    private static void assign(String servers, String client) throws IOException {
        for (ProcessHandle server : ProcessHandle.current().descendants().toList()) {
            assign(server, servers);
        }
        assign(ProcessHandle.current(), client);
    }

    /** Fails quietly for a process that has ended meanwhile. */
    private static void assign(ProcessHandle process, String cores) throws IOException {
        new ProcessBuilder(
                        TASKSET.toString(), "--all-tasks", "--cpu-list", "--pid", cores, Long.toString(process.pid()))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start()
                .onExit()
                .join();
    }
}
