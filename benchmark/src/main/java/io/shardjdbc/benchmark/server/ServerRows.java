package io.shardjdbc.benchmark.server;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Ports;
import io.shardjdbc.testkit.Programs;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** What the server adds to a statement's time, and what its clients cost in memory. Its nodes are never PostgreSQL. */
public final class ServerRows {
    /** Starts the name of each row, and stands for all of them. */
    public static final String GROUP = "server";

    private static final int SHARDS = 8;
    private static final String TABLES = "tables: {sbtest1: {key: id, rule: {type: mod, count: " + SHARDS
            + "}}, events: {key: id, rule: {type: mod, count: 16}}}";
    private static final Pattern EVENTS = Pattern.compile("total number of events:\\s+(\\d+)");
    private static final Pattern SECONDS = Pattern.compile("total time:\\s+([\\d.]+)s");

    private record Deployment(Fixture db, ServerJvm server) {}

    private record Target(int port, String database, String user, String password) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Comparison(double[] directMicros, double[] ratios) {}

    private ServerRows() {}

    public static List<Row> all() {
        return List.of(
                new Row("server-point-read", "sysbench's point reads, 1 client", "2.5x", bench -> pointReads(bench, 1)),
                new Row("server-point-reads", "the same, 16 clients", "2.5x", bench -> pointReads(bench, 16)),
                new Row("server-idle", "5,000 idle clients", "in 256 MB", ServerRows::idleClients),
                new Row("server-stream", "5 million rows read in order", "in 256 MB", ServerRows::stream));
    }

    private static Deployment deployment(Bench bench) throws Exception {
        return bench.shared(Deployment.class, () -> {
            Fixture db = bench.own(bench.nodes(2).plainBesideNodes().create());
            Deployment deployment = new Deployment(db, bench.own(new ServerJvm(db, TABLES)));
            for (Target target : List.of(direct(bench, db), served(deployment.server.port))) {
                sysbench(bench, target, "prepare");
            }
            return deployment;
        });
    }

    private static Target direct(Bench bench, Fixture db) throws SQLException {
        return new Target(bench.server().port(), db.plainDatabase().name(), Server.USER, Server.PASSWORD);
    }

    private static Target served(int port) {
        return new Target(port, ServerJvm.DATABASE, ServerJvm.USER, ServerJvm.USER);
    }

    private static List<Figure> pointReads(Bench bench, int clients) throws Exception {
        Deployment deployment = deployment(bench);
        Target direct = direct(bench, deployment.db);
        Comparison own = compare(bench, direct, served(deployment.server.port), clients);
        try (ProxyJvm proxy = new ProxyJvm(deployment.db, SHARDS)) {
            return List.of(
                    Figure.of("direct", own.directMicros, "µs"),
                    Figure.of(Contender.DRIVER, own.ratios, Figure.RATIO),
                    Figure.of(ProxyJvm.NAME, compare(bench, direct, served(proxy.port), clients).ratios, Figure.RATIO));
        }
    }

    private static Comparison compare(Bench bench, Target direct, Target served, int clients) throws Exception {
        microsPerRead(bench, served, clients, bench.isQuick() ? 1 : 20);
        double[] micros = new double[bench.isQuick() ? 1 : 9];
        double[] ratios = new double[micros.length];
        for (int round = 0; round < micros.length; round++) {
            micros[round] = microsPerRead(bench, direct, clients, 1);
            ratios[round] = microsPerRead(bench, served, clients, 1) / micros[round];
        }
        return new Comparison(micros, ratios);
    }

    private static double microsPerRead(Bench bench, Target target, int clients, int seconds) throws Exception {
        String report = sysbench(bench, target, "--threads=" + clients, "--time=" + seconds, "run");
        return 1e6 * number(SECONDS, report) / number(EVENTS, report);
    }

    private static double number(Pattern line, String report) {
        return Double.parseDouble(
                line.matcher(report).results().findFirst().orElseThrow().group(1));
    }

    private static String sysbench(Bench bench, Target target, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Programs.find("sysbench"),
                "oltp_point_select",
                "--table-size=" + bench.scaled(100_000),
                "--mysql-host=" + Ports.HOST,
                "--mysql-port=" + target.port,
                "--mysql-db=" + target.database,
                "--mysql-user=" + target.user,
                "--mysql-password=" + target.password));
        command.addAll(List.of(arguments));
        return ServerJvm.run(command);
    }

    private static List<Figure> idleClients(Bench bench) throws Exception {
        Deployment deployment = deployment(bench);
        List<Connection> clients = new ArrayList<>();
        try {
            for (int number = 0; number < bench.scaled(5_000); number++) {
                clients.add(deployment.server.connect());
                Jdbc.queryText(clients.get(number), "SELECT k, c FROM sbtest1 WHERE id = " + (number + 1));
            }
            return List.of(
                    Figure.single("live heap", deployment.server.liveMegabytes(), "MB"),
                    Figure.single("the JVM has", (double) deployment.server.threads(), "threads"));
        } finally {
            for (Connection client : clients) {
                client.close();
            }
        }
    }

    private static List<Figure> stream(Bench bench) throws Exception {
        Deployment deployment = deployment(bench);
        int count = bench.scaled(5_000_000);
        try (Connection loader = DriverManager.getConnection(
                Fixture.url(deployment.db.writeConfig("loader.yaml", TABLES + ServerJvm.USERS)),
                ServerJvm.USER,
                ServerJvm.USER)) {
            Sql.execute(loader, "CREATE TABLE events (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL)");
            Jdbc.load(bench.engine(), loader, "events", count, id -> List.of(id, "event " + id));
        }
        long started = System.nanoTime();
        try (Connection client = deployment.server.connect();
                Statement statement = client.createStatement()) {
            statement.setFetchSize(1000);
            ResultSet rows = statement.executeQuery("SELECT id, name FROM events ORDER BY id");
            double megabytes = 0;
            long read = 0;
            while (rows.next()) {
                Jdbc.expect(++read, rows.getLong(1));
                megabytes = read == count / 2 ? deployment.server.liveMegabytes() : megabytes;
            }
            Jdbc.expect(count, read);
            return List.of(
                    Figure.single("all rows", (System.nanoTime() - started) / 1e9, "s"),
                    Figure.single("live heap halfway", megabytes, "MB"));
        }
    }
}
