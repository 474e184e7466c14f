package io.shardjdbc.internal.plugin.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.spi.Ledger;
import io.shardjdbc.spi.RedisAddress;
import io.shardjdbc.spi.ResultStore;
import io.shardjdbc.spi.Stores;
import io.shardjdbc.spi.ValueStore;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.params.SetParams;

/** A cluster's stores on Redis. */
public final class RedisStores implements Stores {
    private final Redis redis;
    private final RedisKeys keys;
    private final Ledger ledger;

    public RedisStores(String clusterId, RedisAddress address) {
        this.redis = new Redis(address);
        this.keys = new RedisKeys(clusterId);
        this.ledger = new RedisLedger(redis, keys);
    }

    @Override
    public Ledger ledger() {
        return ledger;
    }

    @Override
    public ResultStore results() {
        return new Results();
    }

    @Override
    public ValueStore values() {
        return new RedisValues(redis, keys);
    }

    @Override
    public boolean takeTurn(String job, Duration period) throws IOException {
        String key = keys.turn(job);
        return redis.on(key, jedis -> jedis.set(key, "", expiring(period).nx()) != null);
    }

    @Override
    public void close() {
        redis.close();
    }

    private static SetParams expiring(Duration time) {
        return SetParams.setParams().px(Math.max(1, time.toMillis()));
    }

    private final class Results implements ResultStore {
        @Override
        public byte @Nullable [] find(String table, String digest, Predicate<byte[]> current) throws IOException {
            String key = keys.result(table, digest);
            byte[] entry = redis.on(key, jedis -> jedis.get(key.getBytes(UTF_8)));
            return entry != null && current.test(entry) ? entry : null;
        }

        @Override
        public void put(String table, String digest, byte[] entry, Duration timeToLive) throws IOException {
            String key = keys.result(table, digest);
            redis.on(key, jedis -> jedis.set(key.getBytes(UTF_8), entry, expiring(timeToLive)));
        }
    }
}
