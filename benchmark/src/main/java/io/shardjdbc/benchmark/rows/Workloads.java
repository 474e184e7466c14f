package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.FreshJvm;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.benchmark.harness.Work;
import io.shardjdbc.testkit.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Work that several rows time. */
final class Workloads {
    static final String INSERT = "INSERT INTO entries (id, name, amount) VALUES (?, ?, ?)";

    private static final AtomicLong NEXT_ENTRY = new AtomicLong();
    private static final int READS_PER_THREAD = 100;
    private static final int TOP = 10;
    private static final String TOP_TEN = "SELECT score, name FROM accounts ORDER BY score DESC LIMIT " + TOP;

    private record Scored(long score, String name) {}

    private Workloads() {}

    static Work pointRead(Accounts accounts, Connection connection) {
        return number -> Jdbc.query(connection, Accounts.POINT_READ, accounts.key(number));
    }

    static Work literalRead(Accounts accounts, Connection connection) {
        String start = Accounts.POINT_READ.replace("?", "");
        return number -> Jdbc.queryText(connection, start + accounts.key(number));
    }

    static Work pointReadByHand(Accounts accounts, List<Connection> nodes) {
        List<String> sql = Accounts.perShard(Accounts.POINT_READ, accounts.shards());
        return number -> {
            long id = accounts.key(number);
            int shard = (int) (id % accounts.shards());
            return Jdbc.query(nodes.get(shard % 2), sql.get(shard), id);
        };
    }

    static Work update(Accounts accounts, Connection connection) {
        return number -> Jdbc.update(connection, Accounts.VISIT, accounts.key(number));
    }

    /** Updates two accounts whose ids are this far apart, and commits. */
    static Work twoUpdates(Accounts accounts, Connection connection, int distance) throws SQLException {
        connection.setAutoCommit(false);
        return number -> {
            long first = Jdbc.key(number, accounts.rows() - distance);
            long changed = Jdbc.update(connection, Accounts.VISIT, first)
                    + Jdbc.update(connection, Accounts.VISIT, first + distance);
            connection.commit();
            return changed;
        };
    }

    static Work topTen(Connection connection) {
        return number -> scores(connection, TOP_TEN).hashCode();
    }

    static Work topTenByHand(List<Connection> nodes) {
        List<String> perShard = Accounts.perShard(TOP_TEN);
        return number -> {
            List<Scored> best = new ArrayList<>();
            for (int shard = 0; shard < Accounts.SHARDS; shard++) {
                best.addAll(scores(nodes.get(shard % 2), perShard.get(shard)));
            }
            best.sort(Comparator.comparingLong(Scored::score).reversed());
            return best.subList(0, TOP).hashCode();
        };
    }

    private static List<Scored> scores(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet result = statement.executeQuery()) {
            List<Scored> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(new Scored(result.getLong(1), result.getString(2)));
            }
            return rows;
        }
    }

    /** One batch of new rows and a commit. Returns how many went in. */
    static Work batch(Connection connection, int size) throws SQLException {
        connection.setAutoCommit(false);
        return number -> {
            long inserted = insert(connection, INSERT, reserveEntries(size), size, 1);
            connection.commit();
            return Jdbc.expect(size, inserted);
        };
    }

    /** The first of this many unused ids, which is one of shard 0 if all counts are multiples of the shards. */
    static long reserveEntries(int count) {
        return NEXT_ENTRY.getAndAdd(count);
    }

    static long insert(Connection connection, String sql, long firstId, int count, int step) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(sql)) {
            for (int i = 0; i < count; i++) {
                insert.setLong(1, firstId + (long) i * step);
                insert.setString(2, "entry");
                insert.setLong(3, i);
                insert.addBatch();
            }
            return IntStream.of(insert.executeBatch())
                    .filter(rows -> rows == 1 || rows == Statement.SUCCESS_NO_INFO)
                    .count();
        }
    }

    /** Each piece of work a hundred times, all at once. */
    static Work together(ExecutorService threads, List<Work> pieces) {
        return number -> {
            List<Callable<Long>> tasks = new ArrayList<>();
            for (Work piece : pieces) {
                int first = (number % 100_000 * pieces.size() + tasks.size()) * READS_PER_THREAD;
                tasks.add(() -> {
                    long digest = 0;
                    for (int i = 0; i < READS_PER_THREAD; i++) {
                        digest += piece.run(first + i);
                    }
                    return digest;
                });
            }
            long digest = 0;
            for (Future<Long> task : threads.invokeAll(tasks)) {
                digest += task.get();
            }
            return digest;
        };
    }

    /** A new JVM that reads the account with id 16, which is in shard 0. */
    static Work firstRow(String classPath, String url, String query) {
        return number -> Long.parseLong(
                FreshJvm.run(classPath, List.of(), FirstRow.class, url, Server.USER, Server.PASSWORD, query, "16"));
    }
}
