package io.shardjdbc.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How PostgreSQL is set up and started. */
final class PostgresProgram {
    // A language's collation, because under "C" a merge that compared text as Java does would pass every test.
    private static final List<String> LOCALE =
            List.of("--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US");

    // Without fsync commits still reach the operating system, which is enough to survive a kill of the process.
    private static final List<String> SETTINGS =
            List.of("--max_prepared_transactions=200", "--max_connections=500", "--fsync=off");

    private static final String UNPRIVILEGED_USER = "nobody";

    private PostgresProgram() {}

    static void start(ServerProcess process, List<String> options) {
        handOver(process.folder().path());
        List<String> initdb = command("initdb", "--pgdata=data", "--username=" + Server.ADMINISTRATOR, "--auth=md5");
        initdb.add("--pwfile=" + handOver(process.folder().write("password", Server.ADMINISTRATOR)));
        initdb.add("--no-sync");
        initdb.addAll(LOCALE);
        process.prepare(initdb);
        run(process, options);
        createUser(process.port());
    }

    private static void createUser(int port) {
        try {
            new Server(Engine.POSTGRESQL, port).createLogin(Server.USER);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static void startReplica(ServerProcess process, int primaryPort) {
        handOver(process.folder().path());
        String primary = "host=%s port=%d user=%s password=%s"
                .formatted(Ports.HOST, primaryPort, Server.ADMINISTRATOR, Server.ADMINISTRATOR);
        process.prepare(command(
                "pg_basebackup",
                "--pgdata=data",
                "--dbname=" + primary,
                "--write-recovery-conf",
                "--checkpoint=fast",
                "--no-sync"));
        run(process, List.of("--wal_retrieve_retry_interval=200ms"));
    }

    static int startContainer() {
        int port = Containers.start(
                "postgres:15",
                5432,
                Map.of(
                        "POSTGRES_USER", Server.ADMINISTRATOR,
                        "POSTGRES_PASSWORD", Server.ADMINISTRATOR,
                        "POSTGRES_INITDB_ARGS", String.join(" ", LOCALE)),
                SETTINGS);
        Await.until("PostgreSQL answers", new Server(Engine.POSTGRESQL, port)::answers);
        createUser(port);
        return port;
    }

    private static void run(ServerProcess process, List<String> options) {
        List<String> command = command(
                "postgres",
                "-D",
                "data",
                "--listen_addresses=" + Ports.HOST,
                "--port=" + process.port(),
                "--unix_socket_directories=",
                // The default lies outside the folder, where a killed server would leave it behind.
                "--dynamic_shared_memory_type=mmap");
        command.addAll(SETTINGS);
        command.addAll(options);
        process.start(command, new Server(Engine.POSTGRESQL, process.port())::answers);
    }

    /** PostgreSQL's programs refuse to run as root. */
    private static List<String> command(String program, String... arguments) {
        List<String> command = new ArrayList<>();
        if (Programs.RUNNING_AS_ROOT) {
            command.addAll(List.of(Programs.find("setpriv"), "--reuid=" + UNPRIVILEGED_USER, "--regid=65534"));
            command.add("--clear-groups");
        }
        command.add(Programs.find(program));
        command.addAll(List.of(arguments));
        return command;
    }

    private static Path handOver(Path file) {
        if (!Programs.RUNNING_AS_ROOT) {
            return file;
        }
        try {
            return Files.setOwner(
                    file,
                    file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(UNPRIVILEGED_USER));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
