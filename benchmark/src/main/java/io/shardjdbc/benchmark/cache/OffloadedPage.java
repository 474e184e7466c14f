package io.shardjdbc.benchmark.cache;

import io.shardjdbc.ShardDataSource;
import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Reads each page once, then starts the driver anew, so that no body is ever found in this process. */
final class OffloadedPage implements Work, AutoCloseable {
    private static final int PAGE_ROWS = 50;
    private static final int BODY_BYTES = 4096;
    private static final String CONFIG = """
            redis: {url: "%s"}
            tables:
              kept: {key: author, rule: {type: mod, count: 16}}
              offloaded: {key: author, rule: {type: mod, count: 16}, offload: [body]}
            """;

    private final Fixture db;
    private final String table;
    private final int pages;
    private final BitSet read = new BitSet();
    private ShardDataSource source;
    private Connection connection;

    private OffloadedPage(Fixture db, String table, int pages) throws SQLException {
        this.db = db;
        this.table = table;
        this.pages = pages;
        this.source = newSource();
        this.connection = source.getConnection();
    }

    static List<Figure> measure(Bench bench) throws Exception {
        int pages = bench.scaled(500);
        try (RedisServer redis = RedisServer.start();
                Fixture db = bench.nodes(2).yaml(CONFIG.formatted(redis.url())).create()) {
            for (String table : List.of("kept", "offloaded")) {
                Sql.execute(
                        db.sharded(),
                        "CREATE TABLE " + table + " (author INT, id INT, body TEXT, PRIMARY KEY (author, id))");
                Jdbc.load(
                        bench.engine(),
                        db.sharded(),
                        table,
                        (pages + 1) * PAGE_ROWS,
                        id -> List.of((id - 1) / PAGE_ROWS, id, body(id)));
            }
            try (OffloadedPage kept = new OffloadedPage(db, "kept", pages);
                    OffloadedPage offloaded = new OffloadedPage(db, "offloaded", pages)) {
                return bench.rounds()
                        .compare(List.of(new Contender("in SQL", kept), new Contender("offloaded", offloaded)));
            }
        }
    }

    @Override
    public void prepare(int number) throws SQLException {
        if (read.get(number % pages)) {
            close();
            read.clear();
            source = newSource();
            connection = source.getConnection();
            // A page that is never timed opens the connections and makes the plan.
            page(pages);
        }
        read.set(number % pages);
    }

    @Override
    public long run(int number) throws SQLException {
        return page(number % pages);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
        source.close();
    }

    private long page(int author) throws SQLException {
        return Jdbc.query(connection, "SELECT id, body FROM " + table + " WHERE author = ? ORDER BY id", author);
    }

    private ShardDataSource newSource() {
        ShardDataSource made = new ShardDataSource();
        made.setUrl(db.url());
        return made;
    }

    private static String body(int id) {
        byte[] bytes = new byte[BODY_BYTES / 2];
        new Random(id).nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
