package io.shardjdbc.testkit;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How MariaDB is set up and started. */
final class MariaDbProgram {
    private static final List<String> SETTINGS = List.of(
            "--character-set-server=utf8mb4",
            "--collation-server=utf8mb4_general_ci",
            "--max-connections=1000",
            "--skip-name-resolve",
            "--skip-ssl",
            // Commits and DDL reach the operating system, which is enough to survive a kill of the process.
            "--innodb-flush-log-at-trx-commit=2",
            "--debug-no-sync");

    private static final List<String> CREATE_USERS = List.of(
            "SET sql_log_bin = 0",
            "CREATE USER IF NOT EXISTS '%s'@'%%' IDENTIFIED BY '%s'".formatted(Server.USER, Server.PASSWORD),
            "CREATE USER IF NOT EXISTS '%1$s'@'%%' IDENTIFIED BY '%1$s'".formatted(Server.ADMINISTRATOR),
            "GRANT ALL ON *.* TO '%s'@'%%' WITH GRANT OPTION".formatted(Server.ADMINISTRATOR));

    private MariaDbProgram() {}

    static void start(ServerProcess process, List<String> options) {
        Path folder = process.folder().path();
        List<String> files = new ArrayList<>(
                List.of("--no-defaults", "--datadir=" + folder.resolve("data"), "--innodb-log-file-size=32M"));
        // A server that starts deletes all temporary tables in its folder for them, whoever made them.
        files.add("--tmpdir=" + folder);
        if (Programs.RUNNING_AS_ROOT) {
            files.add("--user=root");
        }

        List<String> install = new ArrayList<>(List.of(Programs.find("mariadb-install-db")));
        install.addAll(files);
        install.addAll(List.of("--skip-test-db", "--skip-name-resolve"));
        process.prepare(install);

        List<String> command = new ArrayList<>(List.of(Programs.find("mariadbd")));
        command.addAll(files);
        command.addAll(SETTINGS);
        command.addAll(Strict.options(Engine.MARIADB));
        command.addAll(addressAndAccounts(process));
        command.addAll(options);
        process.start(command, new Server(Engine.MARIADB, process.port())::answers);
    }

    /** Options that MySQL takes too. */
    static List<String> addressAndAccounts(ServerProcess process) {
        return List.of(
                "--bind-address=" + Ports.HOST,
                "--port=" + process.port(),
                "--server-id=" + process.port(),
                "--socket=" + process.folder().path().resolve("socket"),
                "--init-file=" + process.folder().write("init.sql", String.join(";\n", CREATE_USERS) + ";\n"));
    }

    static int startContainer() {
        int port = Containers.start("mariadb:10.11", 3306, Map.of("MARIADB_ROOT_PASSWORD", Server.PASSWORD), SETTINGS);
        Await.until("MariaDB accepts its user", () -> {
            try (Connection root = DriverManager.getConnection(Engine.MARIADB.url(port, ""), "root", Server.PASSWORD)) {
                Sql.execute(root, CREATE_USERS.toArray(String[]::new));
                return true;
            }
        });
        return port;
    }
}
