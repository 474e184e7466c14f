package io.shardjdbc.benchmark.rows;

import static io.shardjdbc.benchmark.harness.Contender.DRIVER;
import static io.shardjdbc.benchmark.harness.Contender.HAND_ROUTED;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Contender;
import io.shardjdbc.benchmark.harness.Figure;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Row;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** What atomic commits and global keys cost. */
public final class TransactionRows {
    private static final int ARTICLES_PER_USER = 10;

    /** Articles in 100 shards by user, whose primary key is a generated id and so has a global index. */
    private record Articles(Fixture db, int rows) {}

    private TransactionRows() {}

    public static List<Row> all() {
        return List.of(
                new Row("one-node-commit", "two updates on one node and a commit", "1.05x", b -> twoUpdates(b, 2)),
                new Row("two-node-commit", "an update on each of two nodes and a commit", "2x", b -> twoUpdates(b, 1)),
                new Row(
                        "find-by-id",
                        "read by a primary key that is not the shard key, 100 shards",
                        "2.5x",
                        TransactionRows::findById));
    }

    /** Ids that are an even distance apart are on one node. By hand, each node that was written commits by itself. */
    private static List<Figure> twoUpdates(Bench bench, int distance) throws Exception {
        Accounts accounts = Accounts.of(bench);
        List<String> perShard = Accounts.perShard(Accounts.VISIT);
        List<Connection> nodes = accounts.connectToNodes(bench);
        Connection sharded = bench.own(accounts.db().connect());
        for (Connection node : nodes) {
            node.setAutoCommit(false);
        }
        Work byHand = number -> {
            long first = Jdbc.key(number, accounts.rows() - distance);
            int from = Accounts.shard(first);
            int to = Accounts.shard(first + distance);
            long changed = Jdbc.update(nodes.get(from % 2), perShard.get(from), first)
                    + Jdbc.update(nodes.get(to % 2), perShard.get(to), first + distance);
            nodes.get(from % 2).commit();
            if (from % 2 != to % 2) {
                nodes.get(to % 2).commit();
            }
            return changed;
        };
        Work driver = Workloads.twoUpdates(accounts, sharded, distance);
        return bench.rounds()
                .onSeparateCores()
                .compare(List.of(new Contender(HAND_ROUTED, byHand), new Contender(DRIVER, driver)));
    }

    private static List<Figure> findById(Bench bench) throws Exception {
        Articles articles = articles(bench);
        Connection sharded = articles.db().sharded();
        String byId = "SELECT id, title FROM articles WHERE id = ?";
        String byKey = byId + " AND user_id = ?";
        Work withKey = number -> {
            long id = Jdbc.key(number, articles.rows());
            return Jdbc.query(sharded, byKey, id, id / ARTICLES_PER_USER);
        };
        return bench.rounds()
                .onSeparateCores()
                .compare(List.of(
                        new Contender("with the shard key", withKey),
                        new Contender(
                                "by id alone",
                                number -> Jdbc.query(sharded, byId, Jdbc.key(number, articles.rows())))));
    }

    private static Articles articles(Bench bench) throws Exception {
        return bench.shared(Articles.class, () -> loadArticles(bench));
    }

    private static Articles loadArticles(Bench bench) throws SQLException {
        Fixture db = bench.own(bench.nodes(2).yaml("""
                tables:
                  articles: {key: user_id, rule: {type: mod, count: 100}}
                """).create());
        Sql.execute(db.sharded(), create(bench, "articles"));
        int rows = bench.scaled(100_000);
        Jdbc.load(
                bench.engine(),
                db.sharded(),
                "articles",
                rows,
                id -> List.of(id, id / ARTICLES_PER_USER, "title " + id));
        return new Articles(db, rows);
    }

    private static String create(Bench bench, String table) {
        return "CREATE TABLE %s (id %s PRIMARY KEY, user_id BIGINT NOT NULL, title VARCHAR(40) NOT NULL)"
                .formatted(table, bench.engine().isMySqlFamily() ? "BIGINT AUTO_INCREMENT" : "BIGSERIAL");
    }
}
