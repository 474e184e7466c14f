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
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** {@code shard import} as a whole process with a heap of 256 MB, beside the database's own dump and client. */
public final class ImportRows {
    private static final String CONTENTS = "SELECT SUM(amount), MAX(name) FROM events";

    private final Bench bench;
    private final Rounds rounds;
    private final Database small;
    private final Database large;

    private ImportRows(Bench bench) throws SQLException {
        this.bench = bench;
        rounds = new Rounds(Duration.ZERO, Duration.ZERO, bench.isQuick() ? 1 : 3);
        small = source(bench.scaled(500_000));
        large = source(bench.scaled(5_000_000));
    }

    public static List<Row> all() {
        return List.of(
                new Row("import", "import 5 million rows into 16 shards", "1x", b -> of(b).againstDump()),
                new Row("import-growth", "import ten times the rows", "10x", b -> of(b).growth()));
    }

    private static ImportRows of(Bench bench) throws Exception {
        return bench.shared(ImportRows.class, () -> new ImportRows(bench));
    }

    private List<Figure> againstDump() throws Exception {
        return rounds.contrast(List.of(
                new Contender("dump piped into client", copy(large, false)),
                new Contender(Contender.DRIVER, copy(large, true))));
    }

    private List<Figure> growth() throws Exception {
        return rounds.contrast(List.of(
                new Contender("500,000 rows", copy(small, true)), new Contender("5 million rows", copy(large, true))));
    }

    /** Each copy goes into new databases, which are checked and dropped outside the time that counts. */
    private Work copy(Database source, boolean sharded) throws SQLException {
        long contents;
        try (Connection connection = source.connect()) {
            contents = Jdbc.query(connection, CONTENTS);
        }
        List<Fixture> target = new ArrayList<>();
        return new Work() {
            @Override
            public void prepare(int number) throws SQLException {
                target.add(bench.nodes(2)
                        .yaml("tables: {events: {key: id, rule: {type: mod, count: 16}}}")
                        .create());
            }

            @Override
            public long run(int number) throws IOException {
                if (sharded) {
                    importInto(target.get(0), source);
                } else {
                    pipe(source, target.get(0).database(0));
                }
                return 0;
            }

            @Override
            public void finish(int number) throws SQLException {
                Fixture db = target.remove(0);
                try (db) {
                    Jdbc.expect(contents, Jdbc.query(sharded ? db.sharded() : db.node(0), CONTENTS));
                }
                db.database(0).close();
                db.database(1).close();
            }
        };
    }

    private static void importInto(Fixture target, Database source) throws IOException {
        FreshJvm.run(
                System.getProperty("java.class.path"),
                List.of("-Xmx256m"),
                Main.class,
                "import",
                "--config=" + target.config(),
                "--from=" + source.url() + "?user=" + Server.USER + "&password=" + Server.PASSWORD);
    }

    private void pipe(Database source, Database target) throws IOException {
        boolean postgres = bench.engine() == Engine.POSTGRESQL;
        List<Process> pipeline = ProcessBuilder.startPipeline(List.of(
                client(postgres ? "pg_dump" : "mariadb-dump", source),
                client(postgres ? "psql" : "mariadb", target).redirectOutput(Redirect.DISCARD)));
        for (Process process : pipeline) {
            Jdbc.expect(0, process.onExit().join().exitValue());
        }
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
