package io.shardjdbc.benchmark.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.Database;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Ports;
import io.shardjdbc.testkit.Programs;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Server;
import io.shardjdbc.testkit.Sql;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;

/** Fills one hash from a table: by {@code shard to-redis}, by a pipe between the two clients, and by a call per row. */
final class BulkLoad {
    private static final String HASH = "events_all_time";
    private static final String QUERY = "SELECT action, count FROM events_all_time";
    private static final String CONFIG = """
            redis: {url: "%s"}
            tables:
              events_all_time: {key: id, rule: {type: mod, count: 16}}
            """;

    /** The client ends each row with the last line feed. */
    private static final String PROTOCOL =
            "SELECT CONCAT('*4\r\n$4\r\nHSET\r\n$15\r\nevents_all_time\r\n$', LENGTH(action),"
                    + " '\r\n', action, '\r\n$', LENGTH(CONCAT(count)), '\r\n', count, '\r') FROM events_all_time";

    private interface Load {
        void run() throws IOException, SQLException;
    }

    private BulkLoad() {}

    static List<Figure> measure(Bench bench) throws Exception {
        int rows = bench.scaled(2_000_000);
        try (RedisServer redis = RedisServer.start("appendonly no");
                Jedis jedis = new Jedis(URI.create(redis.url()), 60_000);
                Fixture db = bench.nodes(2).yaml(CONFIG.formatted(redis.url())).create();
                Database whole = bench.server().server().createDatabase();
                Connection plain = whole.connect()) {
            for (Connection connection : List.of(plain, db.sharded())) {
                Sql.execute(
                        connection,
                        "CREATE TABLE events_all_time (id INT PRIMARY KEY, action VARCHAR(255), count INT)");
                Jdbc.load(bench.engine(), connection, HASH, rows, id -> List.of(id, "action " + id, id % 9973));
            }
            List<Figure> figures = new ArrayList<>(bench.fewRounds()
                    .compare(List.of(
                            new Contender("to-redis", checked(jedis, rows, () -> run(toRedis(db)))),
                            new Contender(
                                    "pipe", checked(jedis, rows, () -> run(client(bench, whole), pipe(redis)))))));
            Work loop = checked(jedis, rows, () -> callPerRow(plain, jedis));
            loop.prepare(0);
            long started = System.nanoTime();
            loop.run(0);
            figures.add(Figure.single("a call per row, once", (System.nanoTime() - started) / 1e6, "ms"));
            return figures;
        }
    }

    private static Work checked(Jedis jedis, int rows, Load load) {
        return new Work() {
            @Override
            public void prepare(int number) {
                jedis.flushAll();
            }

            @Override
            public long run(int number) throws IOException, SQLException {
                load.run();
                return Jdbc.expect(rows, jedis.hlen(HASH)) + Long.parseLong(jedis.hget(HASH, "action " + rows));
            }
        };
    }

    /** As {@code ./shard} starts it. That script might first build again, and replace the jars under this JVM. */
    private static ProcessBuilder toRedis(Fixture db) {
        return new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xmx128m",
                "-cp",
                "cli/target/shard.jar",
                Main.class.getName(),
                "to-redis",
                "--config=" + db.config(),
                "--query=" + QUERY,
                "--hash=" + HASH);
    }

    private static ProcessBuilder client(Bench bench, Database database) {
        List<String> command = new ArrayList<>(
                bench.engine().isMySqlFamily()
                        ? List.of(Programs.find("mariadb"), "--raw", "--skip-column-names", "--quick", "-e", PROTOCOL)
                        : List.of(Programs.find("psql"), "-At", "-v", "FETCH_COUNT=10000", "-c", PROTOCOL));
        command.addAll(List.of(
                "--host=" + Ports.HOST, "--port=" + bench.server().port(), "--user=" + Server.USER, database.name()));
        ProcessBuilder client = new ProcessBuilder(command);
        client.environment().putAll(Map.of("MYSQL_PWD", Server.PASSWORD, "PGPASSWORD", Server.PASSWORD));
        return client;
    }

    private static ProcessBuilder pipe(RedisServer redis) {
        return new ProcessBuilder(Programs.find("redis-cli"), "-u", redis.url(), "--pipe");
    }

    private static void run(ProcessBuilder... pipeline) throws IOException {
        pipeline[pipeline.length - 1].redirectOutput(Redirect.DISCARD);
        for (Process process : ProcessBuilder.startPipeline(List.of(pipeline))) {
            String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IOException("A loader failed: " + errors);
            }
        }
    }

    private static void callPerRow(Connection plain, Jedis jedis) throws SQLException {
        try (Statement statement = plain.createStatement();
                ResultSet rows = statement.executeQuery(QUERY)) {
            while (rows.next()) {
                jedis.hset(HASH, rows.getString(1), rows.getString(2));
            }
        }
    }
}
