package io.shardjdbc.testkit;

import java.util.ArrayList;
import java.util.List;

/** A memcached process of one test's own. It starts in milliseconds. */
public final class MemcachedServer implements AutoCloseable {
    private final ServerProcess process = new ServerProcess("memcached");

    private MemcachedServer() {
        List<String> command = new ArrayList<>(
                List.of(Programs.find("memcached"), "--listen=" + Ports.HOST, "--port=" + port(), "--threads=2"));
        if (Programs.RUNNING_AS_ROOT) {
            command.add("--user=root");
        }
        process.start(command, () -> {
            Ports.connect(port()).close();
            return true;
        });
    }

    public static MemcachedServer start() {
        return new MemcachedServer();
    }

    public int port() {
        return process.port();
    }

    /** Host and port, as the configuration's {@code servers} list takes them. */
    public String address() {
        return Ports.HOST + ":" + port();
    }

    public void kill() {
        process.kill();
    }

    /** Starts again, empty, on the same port. */
    public void restart() {
        process.restart();
    }

    @Override
    public void close() {
        process.close();
    }
}
