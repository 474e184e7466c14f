package io.shardjdbc.benchmark.harness;

import io.shardjdbc.testkit.Engine;
import io.shardjdbc.testkit.Fixture;
import io.shardjdbc.testkit.FixtureBuilder;
import io.shardjdbc.testkit.PrivateServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What the rows measured on one database share: its server, the data that is loaded once, and the way of timing. */
public final class Bench implements AutoCloseable {
    private static final int QUICK_DIVISOR = 100;

    private final Engine engine;
    private final boolean quick;
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();
    private final Map<Class<?>, Object> shared = new HashMap<>();
    private @Nullable PrivateServer server;

    /** A quick bench only shows that the rows run: its data is small and its figures mean nothing. */
    public Bench(Engine engine, boolean quick) {
        this.engine = engine;
        this.quick = quick;
    }

    public Engine engine() {
        return engine;
    }

    public boolean isQuick() {
        return quick;
    }

    /** A number of rows or repetitions, cut down on a quick bench. */
    public int scaled(int count) {
        return quick ? Math.max(1, count / QUICK_DIVISOR) : count;
    }

    public Rounds rounds() {
        return quick
                ? new Rounds(Duration.ofMillis(50), Duration.ofMillis(10), 2)
                : new Rounds(Duration.ofSeconds(3), Duration.ofMillis(50), 41);
    }

    /** For telling apart contenders that differ by a percent or so. */
    public Rounds manyRounds() {
        return quick ? rounds() : new Rounds(Duration.ofSeconds(8), Duration.ofMillis(50), 301);
    }

    /** For rows that must be done in seconds: the warm-up ends on time, however few operations it had. */
    public Rounds briefRounds() {
        return quick ? rounds() : new Rounds(Duration.ofSeconds(3), 0, Duration.ofMillis(25), 81, false);
    }

    /** For work that takes a second or more. */
    public Rounds fewRounds() {
        return new Rounds(Duration.ZERO, Duration.ZERO, quick ? 1 : 7);
    }

    /** Syncs every commit to disk, as a production server does, and holds all the data and tables in memory. */
    public PrivateServer server() {
        if (server == null) {
            server = own(
                    engine.isMySqlFamily()
                            ? PrivateServer.start(
                                    engine,
                                    "--innodb-flush-log-at-trx-commit=1",
                                    "--debug-no-sync=OFF",
                                    "--innodb-buffer-pool-size=2G",
                                    "--innodb-log-file-size=512M",
                                    "--table-open-cache=16000",
                                    "--table-definition-cache=16000")
                            : PrivateServer.start(engine, "--fsync=on", "--shared_buffers=2GB", "--max_wal_size=4GB"));
        }
        return server;
    }

    /** Nodes that are databases on the one server. */
    public FixtureBuilder nodes(int count) {
        PrivateServer[] servers = new PrivateServer[count];
        Arrays.fill(servers, server());
        return Fixture.builder(engine).on(servers);
    }

    /** Made on first use, and kept for the rows that follow. */
    public <T> T shared(Class<T> type, Callable<T> make) throws Exception {
        if (!shared.containsKey(type)) {
            shared.put(type, make.call());
        }
        return type.cast(shared.get(type));
    }

    /** Closes the resource with the bench. */
    public <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    @Override
    public void close() throws SQLException {
        try {
            while (!owned.isEmpty()) {
                owned.pop().close();
            }
        } catch (Exception e) {
            throw new SQLException("The bench did not close cleanly", e);
        }
    }
}
