package io.shardjdbc.internal.cli.demo;

import io.shardjdbc.ShardDataSource;
import io.shardjdbc.internal.dialect.Queries;
import io.shardjdbc.internal.execute.Cluster;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The demo of offloaded columns, cached results and counters, on in-memory databases of its own. */
final class CacheDemo {
    private static final int ARTICLES = 10_000;
    private static final int AUTHORS = 50;
    private static final int TIMINGS = 21;
    private static final String TOP =
            "SELECT author, SUM(views) FROM article GROUP BY author ORDER BY 2 DESC, 1 LIMIT 1";
    private static final String BY_AUTHOR = "SELECT COUNT(*) FROM article WHERE author = 7";

    /** H2 would otherwise answer a repeated query from a cache of its own. */
    private static final String NO_OWN_CACHE = ";OPTIMIZE_REUSE_RESULTS=FALSE";

    private static final String OPTIONS = """
                offload: [body]
                cache: {ttl: 10m}
                counters: [author]
            """;

    /** The rows end with the demo, so Redis need not sync their values. */
    private static final String CONFIG = """
            nodes:
              db0: {url: "%1$s0"}
              db1: {url: "%1$s1"}
            redis: {url: '%2$s', durability: relaxed}
            tables:
              article:
                key: author
                rule: {type: mod, count: 4}
            """ + OPTIONS;

    private final PrintWriter out;
    private final @Nullable String redisUrl;
    private final String nodeUrl = "jdbc:h2:mem:" + UUID.randomUUID() + "_";

    /** Without a URL, it uses the in-process store. */
    CacheDemo(PrintWriter out, @Nullable String redisUrl) {
        this.out = out;
        this.redisUrl = redisUrl;
    }

    void run() throws SQLException {
        // An in-memory database lasts while a connection to it is open.
        try (Connection first = DriverManager.getConnection(nodeUrl + 0 + NO_OWN_CACHE);
                Connection second = DriverManager.getConnection(nodeUrl + 1 + NO_OWN_CACHE);
                ShardDataSource source = new ShardDataSource()) {
            source.setConfig(CONFIG.formatted(nodeUrl, redisUrl == null ? "memory:demo" : redisUrl.replace("'", "''")));
            try (Connection db = source.getConnection()) {
                out.printf(
                        Locale.ROOT,
                        "%,d articles on %s, with these options:%n%s%n",
                        ARTICLES,
                        redisUrl == null ? "the in-process store" : "Redis",
                        OPTIONS);
                out.flush();
                load(db);
                showOffload(db, second);
                showCache(db);
                showCounter(db);
                Queries.execute(db, "DROP TABLE article");
                if (redisUrl != null) {
                    db.unwrap(Cluster.class).caching().maintain(false).forEach(out::println);
                }
            }
        }
    }

    private static void load(Connection db) throws SQLException {
        Queries.execute(
                db,
                "CREATE TABLE article (author INT, id INT, views INT, body VARCHAR(4000), PRIMARY KEY (author, id))");
        try (PreparedStatement insert = db.prepareStatement("INSERT INTO article VALUES (?, ?, ?, ?)")) {
            for (int id = 1; id <= ARTICLES; id++) {
                insert.setInt(1, id % AUTHORS);
                insert.setInt(2, id);
                insert.setInt(3, id * 7919 % 1000);
                insert.setString(4, "Article " + id + " is about " + "sharding, ".repeat(id % 40) + "and little else.");
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    private void showOffload(Connection db, Connection secondNode) throws SQLException {
        out.println("Offload: SELECT body FROM article WHERE author = 1 AND id = 1");
        out.println("  the application reads  " + firstRow(db, "SELECT body FROM article WHERE author = 1 AND id = 1"));
        out.println("  the shard holds        " + firstRow(secondNode, "SELECT body FROM article_1 WHERE id = 1"));
        out.println();
    }

    private void showCache(Connection db) throws SQLException {
        out.println("Cache: " + TOP);
        // A transaction always reads the database.
        db.setAutoCommit(false);
        showTimed(db, "from the shards", TOP);
        db.setAutoCommit(true);
        showTimed(db, "from the store", TOP);
        showAfter(db, "UPDATE article SET views = 1000000 WHERE author = 7 AND id = 7", TOP);
    }

    private void showCounter(Connection db) throws SQLException {
        out.println("Counters: " + BY_AUTHOR);
        out.println("  counted once by the shards, then kept by the store: " + firstRow(db, BY_AUTHOR));
        showAfter(db, "DELETE FROM article WHERE author = 7 AND id < 1000", BY_AUTHOR);
    }

    private void showAfter(Connection db, String write, String query) throws SQLException {
        Queries.execute(db, write);
        out.println("  after " + write + ": " + firstRow(db, query));
        out.println();
        out.flush();
    }

    private void showTimed(Connection db, String label, String query) throws SQLException {
        long[] nanos = new long[TIMINGS];
        String answer = "";
        for (int i = 0; i < nanos.length; i++) {
            long started = System.nanoTime();
            answer = firstRow(db, query);
            nanos[i] = System.nanoTime() - started;
        }
        Arrays.sort(nanos);
        out.printf(Locale.ROOT, "  %-16s %-14s median %.2f ms%n", label, answer, nanos[TIMINGS / 2] / 1e6);
    }

    private static String firstRow(Connection db, String query) throws SQLException {
        return Queries.row(
                db,
                query,
                row -> row.getString(1) + (row.getMetaData().getColumnCount() > 1 ? ", " + row.getString(2) : ""));
    }
}
