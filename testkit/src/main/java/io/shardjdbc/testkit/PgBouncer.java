package io.shardjdbc.testkit;

import java.util.ArrayList;
import java.util.List;

/** A connection pooler of one test's own, in front of a PostgreSQL server. */
public final class PgBouncer implements AutoCloseable {
    private final ServerProcess process = new ServerProcess("pgbouncer");

    /** Takes lines of its configuration, such as {@code pool_mode = session}. */
    public PgBouncer(Server server, String... settings) {
        String users = "\"%s\" \"%s\"\n".formatted(Server.USER, Server.PASSWORD);
        List<String> lines = new ArrayList<>(List.of(
                "[databases]",
                "* = host=" + Ports.HOST + " port=" + server.port(),
                "[pgbouncer]",
                "listen_addr = " + Ports.HOST,
                "listen_port = " + process.port(),
                "unix_socket_dir =",
                "auth_type = trust",
                "auth_file = " + process.folder().write("users", users),
                "ignore_startup_parameters = extra_float_digits"));
        lines.addAll(List.of(settings));
        if (Programs.RUNNING_AS_ROOT) {
            lines.add("user = nobody");
        }
        String file = process.folder()
                .write("pgbouncer.ini", String.join("\n", lines) + "\n")
                .toString();
        process.start(List.of(Programs.find("pgbouncer"), file), () -> {
            Ports.connect(process.port()).close();
            return true;
        });
    }

    public int port() {
        return process.port();
    }

    @Override
    public void close() {
        process.close();
    }
}
