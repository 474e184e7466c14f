package io.shardjdbc.benchmark.rows;

import io.shardjdbc.benchmark.harness.Bench;
import io.shardjdbc.benchmark.harness.Jdbc;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The main data set: 100,000 rows in 16 shards on 2 nodes, placed by their primary key. */
record Accounts(Fixture db, int rows, int shards) {
    static final int SHARDS = 16;
    static final int THREADS = 16;
    static final String VISIT = "UPDATE accounts SET visits = visits + 1 WHERE id = ?";
    static final String POINT_READ = "SELECT balance, name FROM accounts WHERE id = ?";

    static Accounts of(Bench bench) throws Exception {
        return bench.shared(Accounts.class, () -> create(bench, SHARDS));
    }

    static Accounts create(Bench bench, int shards) throws SQLException {
        Accounts accounts = onEmptyNodes(bench, shards);
        accounts.fill(bench, accounts.db().sharded());
        return accounts;
    }

    /** No driver has connected yet, so any build can {@link #fill} them. */
    static Accounts onEmptyNodes(Bench bench, int shards) throws SQLException {
        Fixture db = bench.own(bench.nodes(2)
                .nodeOptions("pool: {maximumPoolSize: " + THREADS + "}")
                .yaml("""
                        tables:
                          accounts: {key: id, rule: {type: mod, count: %d}}
                          entries: {key: id, rule: {type: mod, count: %d}}
                        """.formatted(shards, SHARDS))
                .create());
        return new Accounts(db, bench.scaled(100_000), shards);
    }

    void fill(Bench bench, Connection sharded) throws SQLException {
        Sql.execute(
                sharded,
                "CREATE TABLE accounts (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL, score BIGINT NOT NULL,"
                        + " balance BIGINT NOT NULL, visits BIGINT NOT NULL)",
                "CREATE INDEX accounts_by_score ON accounts (score)",
                "CREATE TABLE entries (id BIGINT PRIMARY KEY, name VARCHAR(40) NOT NULL, amount BIGINT NOT NULL)");
        Jdbc.load(bench.engine(), sharded, "accounts", rows, id -> List.of(id, name(id), Jdbc.key(id, rows), id, 0));
    }

    static String name(long id) {
        return "account " + id;
    }

    /** The digest of {@link #POINT_READ}. */
    static long answer(long id) {
        return Jdbc.digest(id, name(id));
    }

    /** The statement as each shard takes it. */
    static List<String> perShard(String sql) {
        return perShard(sql, SHARDS);
    }

    static List<String> perShard(String sql, int shards) {
        return IntStream.range(0, shards)
                .mapToObj(shard -> sql.replaceAll("\\b(accounts|entries)\\b", "$1_" + shard))
                .toList();
    }

    static int shard(long id) {
        return (int) (id % SHARDS);
    }

    long key(int number) {
        return Jdbc.key(number, rows);
    }

    /** A new connection to each node; shard {@code i} is on the one at {@code i % 2}. */
    List<Connection> connectToNodes(Bench bench) throws SQLException {
        List<Connection> nodes = new ArrayList<>();
        for (int node = 0; node < 2; node++) {
            nodes.add(bench.own(db.database(node).connect()));
        }
        return nodes;
    }
}
