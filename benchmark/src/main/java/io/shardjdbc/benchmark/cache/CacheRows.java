package io.shardjdbc.benchmark.cache;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Sql;
import io.shardjdbc.testkit.TcpProxy;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;

/** Cached results and counters over a million rows, and the list of all rows that need Redis. */
public final class CacheRows {
    private static final String TABLE = "tables:\n  visits: {key: user_id, rule: {type: mod, count: 16}%s}\n";
    private static final String OPTIONS = ", cache: {ttl: 1h}, counters: [user_id]";
    private static final String COUNT = "SELECT COUNT(*) FROM visits";
    private static final int VISITS_PER_USER = 20;

    private final Bench bench;
    private final RedisServer redis;
    private final Fixture db;
    private final Connection cached;
    private final int visits;

    private CacheRows(Bench bench) throws SQLException {
        this.bench = bench;
        redis = bench.own(RedisServer.start());
        db = bench.own(bench.nodes(2).yaml(TABLE.formatted("")).create());
        visits = bench.scaled(1_000_000);
        Sql.execute(
                db.sharded(),
                "CREATE TABLE visits (user_id BIGINT, id BIGINT, page VARCHAR(20), millis BIGINT, PRIMARY KEY (user_id, id))");
        Jdbc.load(
                bench.engine(),
                db.sharded(),
                "visits",
                visits,
                id -> List.of(id / VISITS_PER_USER, id, "page " + id % 25, id % 500));
        cached = connect("cached.yaml", redis.url());
    }

    public static List<Row> all() {
        return List.of(
                new Row("cached", "an aggregate over a million rows, uncached", "100x or more", b -> of(b).aggregate()),
                new Row("counted", "COUNT(*) of a million rows, from a counter", "1 round trip", b -> of(b).count()),
                new Row("offloaded", "a page of 50 rows with 4 KB bodies, cold", "1.5x", OffloadedPage::measure),
                new Row(
                        "to-redis",
                        "2 million rows into a hash, as whole processes",
                        "pipe 1.2x or more",
                        BulkLoad::measure));
    }

    private static CacheRows of(Bench bench) throws Exception {
        return bench.shared(CacheRows.class, () -> new CacheRows(bench));
    }

    private Connection connect(String file, String redisUrl) throws SQLException {
        String yaml = "redis: {url: \"" + redisUrl + "\"}\n" + TABLE.formatted(OPTIONS);
        return bench.own(DriverManager.getConnection(Fixture.url(db.writeConfig(file, yaml))));
    }

    private List<Figure> aggregate() throws Exception {
        String sql = "SELECT SUM(millis), page FROM visits GROUP BY page";
        Work hit = number -> Jdbc.query(cached, sql);
        // The rounds for slow work have no warm-up of their own.
        for (int i = 0; i < bench.scaled(20_000); i++) {
            hit.run(i);
        }
        return bench.fewRounds()
                .compare(List.of(
                        new Contender("cached", hit),
                        new Contender("uncached", number -> Jdbc.query(db.sharded(), sql))));
    }

    private List<Figure> count() throws Exception {
        try (Jedis jedis = new Jedis(URI.create(redis.url()));
                TcpProxy counting = TcpProxy.to(redis.port())) {
            jedis.set("count", String.valueOf(visits));
            List<Figure> figures = new ArrayList<>(bench.rounds()
                    .compare(List.of(
                            new Contender("a bare GET", number -> Long.parseLong(jedis.get("count"))),
                            new Contender(Contender.DRIVER, number -> Sql.number(cached, COUNT)))));
            Connection watched = connect("watched.yaml", "redis://127.0.0.1:" + counting.port());
            Sql.number(watched, COUNT);
            long before = counting.requests();
            Jdbc.expect(visits, Sql.number(watched, COUNT));
            figures.add(Figure.single("round trips", (double) (counting.requests() - before), ""));
            return figures;
        }
    }
}
