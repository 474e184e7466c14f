package io.shardjdbc.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How MySQL is started, from the folder in which {@code ./test mysql} has put the program and an empty data folder. */
final class MySqlProgram {
    private static final String HOME_VARIABLE = "SHARD_TEST_MYSQL_HOME";

    private static final List<String> SETTINGS = List.of(
            "--gtid-mode=ON",
            "--enforce-gtid-consistency=ON",
            // With the binary log on, only an administrator could otherwise create a trigger or a function.
            "--log-bin-trust-function-creators=ON",
            "--character-set-server=utf8mb4",
            "--collation-server=utf8mb4_0900_ai_ci",
            // The default cannot sort the tests' longest texts.
            "--sort-buffer-size=4M",
            "--max-connections=1000",
            "--skip-name-resolve",
            "--tls-version=",
            "--mysqlx=OFF",
            // Commits reach the operating system, which is enough to survive a kill of the process.
            "--innodb-flush-log-at-trx-commit=2",
            "--sync-binlog=0",
            // The rest spares the processor, which counts under an emulator.
            "--skip-auto-generate-certs",
            "--innodb-doublewrite=OFF",
            "--innodb-file-per-table=OFF",
            "--innodb-log-writer-threads=OFF",
            "--innodb-sync-spin-loops=0",
            "--innodb-stats-persistent=OFF");

    private MySqlProgram() {}

    static void start(ServerProcess process, List<String> options) {
        String home = System.getenv(HOME_VARIABLE);
        if (home == null) {
            throw new IllegalStateException(HOME_VARIABLE + " is not set. ./test mysql installs MySQL and sets it.");
        }
        Path folder = process.folder().path();
        process.prepare(List.of("cp", "-R", Path.of(home, "empty-data").toString(), "data"));

        List<String> command = new ArrayList<>(List.of(Path.of(home, "mysqld").toString()));
        command.addAll(SETTINGS);
        command.addAll(Strict.options(Engine.MYSQL));
        command.addAll(List.of("--datadir=" + folder.resolve("data"), "--tmpdir=" + folder));
        command.addAll(MariaDbProgram.addressAndAccounts(process));
        command.addAll(options);
        process.start(command, new Server(Engine.MYSQL, process.port())::answers);
    }
}
