package io.shardjdbc.benchmark.applications;

import io.shardjdbc.benchmark.harness.Sharding;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** Inserts into the most ordinary table: its primary key is a generated id, and its shard key is the user. */
final class Articles implements Application {
    private static final int USERS = 100_000;

    private final LongAdder inserted = new LongAdder();
    private final AtomicLong highest = new AtomicLong();

    @Override
    public Sharding sharding() {
        return new Sharding(SHARDS, Map.of("articles", "user_id"), List.of(), List.of(), List.of("articles"));
    }

    @Override
    public void install(Installer installer) throws SQLException {
        installer.define(
                "CREATE TABLE articles (id GENERATED_ID, user_id BIGINT NOT NULL, title VARCHAR(40) NOT NULL)");
    }

    @Override
    public void operate(Terminal terminal) throws SQLException {
        long earlier = highest.get();
        long id = terminal.insert(
                "INSERT INTO articles (user_id, title) VALUES (?, 'new')", (long) terminal.between(1, USERS));
        inserted.increment();
        highest.accumulateAndGet(id, Math::max);
        Terminal.require(id > earlier, "an id is above those of inserts that had returned");
    }

    @Override
    public List<Invariant> invariants() {
        return List.of(
                new Invariant("SELECT COUNT(DISTINCT id) FROM articles", inserted.sum()),
                new Invariant("SELECT COUNT(*) FROM articles WHERE id = " + highest, 1));
    }
}
