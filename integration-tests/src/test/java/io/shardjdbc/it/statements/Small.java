package io.shardjdbc.it.statements;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.Sql;
import java.sql.SQLException;
import java.util.List;

/** Five tables of a few rows, placed so that a statement run shard by shard gives a wrong answer. */
final class Small {
    private Small() {}

    /** {@code t} and {@code u} are split by id, {@code m} by t_id; {@code b} is broadcast, {@code w} whole on db1. */
    static Fixture create(Engine engine) throws SQLException {
        Fixture db = Fixture.create(engine, 2, """
                tables:
                  t: {key: id, rule: {type: mod, count: 4}}
                  u: {key: id, rule: {type: mod, count: 4}}
                  m: {key: t_id, rule: {type: mod, count: 4}}
                  b: {broadcast: true}
                  w: {node: db1}
                """);
        db.both(
                "CREATE TABLE t (id INT PRIMARY KEY, g VARCHAR(10), v INT)",
                "CREATE TABLE u (id INT PRIMARY KEY, t_id INT)",
                "CREATE TABLE m (id INT PRIMARY KEY, t_id INT NOT NULL)",
                "CREATE TABLE w (id INT PRIMARY KEY, t_id INT)",
                "CREATE TABLE b (g VARCHAR(10) PRIMARY KEY)",
                "INSERT INTO t VALUES (1, 'x', 10), (2, 'x', 10), (3, 'y', NULL), (4, 'y', 40), (6, 'x', 1)",
                "INSERT INTO u VALUES (1, 2), (2, 2), (3, 6)",
                "INSERT INTO m VALUES (1, 2), (2, 2), (3, 6)",
                "INSERT INTO w VALUES (1, 2), (2, 2), (3, 6)",
                "INSERT INTO b VALUES ('x'), ('y'), ('z')");
        return db;
    }

    /** Each step of a statement's route, as its kind and node. */
    static List<String> route(Fixture db, String sql, Object... parameters) throws SQLException {
        return Sql.rows(db.sharded(), "EXPLAIN ROUTE " + sql, parameters).stream()
                .map(row -> row.substring(0, row.indexOf('|', row.indexOf('|') + 1)))
                .toList();
    }

    static void assertSame(Fixture db, String lines) throws SQLException {
        for (String sql : lines.lines().toList()) {
            db.assertSame(sql);
        }
    }
}
