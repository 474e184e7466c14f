package io.shardjdbc.it.cache;

import io.shardjdbc.cli.Main;
import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.FixtureBuilder;
import io.shardjdbc.testkit.RedisServer;
import io.shardjdbc.testkit.Sql;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import redis.clients.jedis.Jedis;

/** Two nodes and a Redis of the test's own. Tables that use {@link #BY_ID} have their even ids on the first node. */
record Rig(Fixture db, RedisServer redis, String tables) implements AutoCloseable {
    static final String BY_ID = "key: id, rule: {type: mod, count: 2}";

    record Printed(int exitCode, String text) {}

    static Rig of(Engine engine, String tables) throws SQLException {
        return of(Fixture.builder(engine), tables);
    }

    /** {@code tables} is the rest of the configuration. */
    static Rig of(FixtureBuilder nodes, String tables) throws SQLException {
        RedisServer redis = RedisServer.start();
        return new Rig(nodes.yaml(yaml(redis.url(), tables)).create(), redis, tables);
    }

    static String yaml(String redisUrl, String tables) {
        return "redis: {url: \"" + redisUrl + "\"}\n" + tables;
    }

    static Printed shard(Path config, String command, String... arguments) {
        List<String> line = new ArrayList<>(List.of(command, "--config", config.toString()));
        line.addAll(List.of(arguments));
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        int code = Main.commandLine().setOut(out).setErr(out).execute(line.toArray(String[]::new));
        return new Printed(code, text.toString());
    }

    /** Runs a command, which must succeed, and returns what it printed. */
    String shard(String command, String... arguments) {
        return succeeding(db.config(), command, arguments);
    }

    String maintain() {
        return shard("maintain");
    }

    private static String succeeding(Path config, String command, String... arguments) {
        Printed printed = shard(config, command, arguments);
        if (printed.exitCode() != 0) {
            throw new AssertionError("shard " + command + " failed: " + printed.text());
        }
        return printed.text();
    }

    /** A connection that shares nothing with the fixture's but the servers. */
    Connection otherProcess() throws SQLException {
        return connect(yaml(redis.url(), tables));
    }

    Connection connect(String yamlAfterNodes) throws SQLException {
        return DriverManager.getConnection(Fixture.url(db.writeConfig(UUID.randomUUID() + ".yaml", yamlAfterNodes)));
    }

    /** Changes the first node's rows without the driver's knowledge, so that a stale answer proves a cached one. */
    void behindItsBack(String sql) throws SQLException {
        Sql.execute(db.node(0), sql);
    }

    Jedis jedis() {
        return Redises.client(redis.url());
    }

    Set<String> valueKeys() {
        try (Jedis jedis = jedis()) {
            return jedis.keys("*:value:*");
        }
    }

    @Override
    public void close() throws SQLException {
        try (redis) {
            db.close();
        }
    }
}
