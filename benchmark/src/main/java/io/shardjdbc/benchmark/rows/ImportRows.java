package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.FreshJvm;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Rounds;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Ports;
import io.shardjdbc.testkit.Programs;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TemporaryFolder;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Import, backup and restore as whole processes with a heap of 256 MB, beside the database's own dump and client. */
public final class ImportRows {
    private static final String CONTENTS = "SELECT SUM(amount), MAX(name) FROM events";
    private static final int SHARDS = 16;

    private interface Filling {
        long into(Fixture target) throws IOException;
    }

    private final Bench bench;
    private final Rounds rounds;
    private final Database small;
    private final Database large;

    private ImportRows(Bench bench) throws SQLException, IOException {
        // The script's first run after a build makes its archive of classes.
        run(launcher("--version"));
        this.bench = bench;
        rounds = new Rounds(Duration.ZERO, Duration.ZERO, bench.isQuick() ? 1 : 3);
        small = source(bench.scaled(500_000));
        large = source(bench.scaled(5_000_000));
    }

    public static List<Row> all() {
        return List.of(
                new Row("import", "import 5 million rows into 16 shards", "1x", b -> of(b).againstDump()),
                new Row("import-growth", "import ten times the rows", "10x", b -> of(b).growth()),
                new Row(
                        "backup",
                        "back up 5 million rows from 16 shards, and restore them to 6",
                        "2x",
                        b -> of(b).backupAndRestore()));
    }

    private static ImportRows of(Bench bench) throws Exception {
        return bench.shared(ImportRows.class, () -> new ImportRows(bench));
    }

    private List<Figure> againstDump() throws Exception {
        return rounds.contrast(List.of(
                new Contender(
                        "dump piped into client", fill(large, 0, target -> run(dump(large), load(target.database(0))))),
                new Contender(Contender.DRIVER, imported(large)),
                new Contender(
                        "through ./shard",
                        fill(
                                large,
                                SHARDS,
                                target -> run(launcher("import", "--config=" + target.config(), from(large)))))));
    }

    private List<Figure> growth() throws Exception {
        return rounds.contrast(List.of(
                new Contender("500,000 rows", imported(small)), new Contender("5 million rows", imported(large))));
    }

    private Work imported(Database source) throws SQLException {
        return fill(source, SHARDS, target -> importInto(target, source));
    }

    /** Each runs once, on what the one before it wrote. The dump is not compressed. */
    private List<Figure> backupAndRestore() throws Exception {
        try (TemporaryFolder folder = TemporaryFolder.create("backup");
                Fixture cluster = nodes(SHARDS)) {
            importInto(cluster, large);
            File script = folder.path().resolve("dump.sql").toFile();
            Path backup = folder.path().resolve("backup");
            double dumping = millis(number -> run(dump(large).redirectOutput(script)));
            double backingUp = millis(number -> shard(cluster, "backup", "--to=" + backup));
            Path second = folder.path().resolve("second");
            double launched =
                    millis(number -> run(launcher("backup", "--config=" + cluster.config(), "--to=" + second)));
            double loading =
                    millis(fill(large, 0, target -> run(load(target.database(0)).redirectInput(script))));
            double restoring = millis(fill(large, 6, target -> shard(target, "restore", "--from=" + backup)));
            return List.of(
                    Figure.single("dump to a file", dumping, "ms"),
                    Figure.single("backup", backingUp / dumping, "x"),
                    Figure.single("backup through ./shard", launched / dumping, "x"),
                    Figure.single("load of that file", loading, "ms"),
                    Figure.single("restore", restoring / loading, "x"));
        }
    }

    private static double millis(Work work) throws Exception {
        work.prepare(0);
        long started = System.nanoTime();
        work.run(0);
        double millis = (System.nanoTime() - started) / 1e6;
        work.finish(0);
        return millis;
    }

    private Fixture nodes(int shards) throws SQLException {
        return bench.nodes(2)
                .yaml(shards == 0 ? "" : "tables: {events: {key: id, rule: {type: mod, count: " + shards + "}}}")
                .create();
    }

    /**
     * Each copy goes into new databases, which are checked and dropped outside the time that counts.
     *
     * @param shards 0 for a copy into the first database, past the driver
     */
    private Work fill(Database source, int shards, Filling filling) throws SQLException {
        long contents;
        try (Connection connection = source.connect()) {
            contents = Jdbc.query(connection, CONTENTS);
        }
        List<Fixture> target = new ArrayList<>();
        return new Work() {
            @Override
            public void prepare(int number) throws SQLException {
                target.add(nodes(shards));
            }

            @Override
            public long run(int number) throws IOException {
                return filling.into(target.get(0));
            }

            @Override
            public void finish(int number) throws SQLException {
                Fixture db = target.remove(0);
                try (db) {
                    Jdbc.expect(contents, Jdbc.query(shards > 0 ? db.sharded() : db.node(0), CONTENTS));
                }
                db.database(0).close();
                db.database(1).close();
            }
        };
    }

    private static long importInto(Fixture target, Database source) throws IOException {
        return shard(target, "import", from(source));
    }

    private static String from(Database source) {
        return "--from=" + source.url() + "?user=" + Server.USER + "&password=" + Server.PASSWORD;
    }

    private static long shard(Fixture cluster, String command, String option) throws IOException {
        FreshJvm.run(
                System.getProperty("java.class.path"),
                List.of("-Xmx256m"),
                Main.class,
                command,
                "--config=" + cluster.config(),
                option);
        return 0;
    }

    /** As an operator starts a command: from the packaged jar, with the script's options for the JVM. */
    private static ProcessBuilder launcher(String... arguments) {
        List<String> command = new ArrayList<>(List.of("./shard"));
        command.addAll(List.of(arguments));
        ProcessBuilder process =
                new ProcessBuilder(command).redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT);
        process.environment().put("JAVA_HOME", System.getProperty("java.home"));
        process.environment().put("JAVA_OPTS", "-Xmx256m");
        return process;
    }

    private ProcessBuilder dump(Database source) {
        return client(bench.engine() == Engine.POSTGRESQL ? "pg_dump" : "mariadb-dump", source);
    }

    private ProcessBuilder load(Database target) {
        return client(bench.engine() == Engine.POSTGRESQL ? "psql" : "mariadb", target)
                .redirectOutput(Redirect.DISCARD);
    }

    private static long run(ProcessBuilder... pipeline) throws IOException {
        for (Process process : ProcessBuilder.startPipeline(List.of(pipeline))) {
            Jdbc.expect(0, process.onExit().join().exitValue());
        }
        return 0;
    }

    private ProcessBuilder client(String program, Database database) {
        boolean postgres = bench.engine() == Engine.POSTGRESQL;
        List<String> command = new ArrayList<>(List.of(Programs.find(program)));
        command.addAll(
                postgres
                        ? List.of("--username=" + Server.USER)
                        : List.of("--no-defaults", "--user=" + Server.USER, "--password=" + Server.PASSWORD));
        command.addAll(
                List.of("--host=" + Ports.HOST, "--port=" + database.server().port(), database.name()));
        ProcessBuilder process = new ProcessBuilder(command).redirectError(Redirect.INHERIT);
        process.environment().put("PGPASSWORD", Server.PASSWORD);
        return process;
    }

    private Database source(int rows) throws SQLException {
        Database source = bench.server().server().createDatabase();
        try (Connection connection = source.connect()) {
            Sql.execute(
                    connection,
                    "CREATE TABLE events (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL, amount BIGINT NOT NULL)");
            Jdbc.load(bench.engine(), connection, "events", rows, id -> List.of(id, "event " + id, id % 1000));
        }
        return source;
    }
}
