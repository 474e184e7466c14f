package io.shardjdbc.internal.plugin.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.spi.ValueKey;
import io.shardjdbc.spi.ValueStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/** A plain string key for each value. Any number of values costs one round trip per server. */
record RedisValues(Redis redis, RedisKeys keys) implements ValueStore {
    private static final LuaScript HOLDS = new LuaScript("holds.lua");
    private static final int SCAN_COUNT = 1_000;

    @Override
    public @Nullable String risk(boolean acceptUnsynced) throws IOException {
        return redis.onPrimaries(server -> Durability.risk(server, acceptUnsynced)).stream()
                .flatMap(Optional::stream)
                .findFirst()
                .orElse(null);
    }

    @Override
    public void put(Map<ValueKey, byte[]> values, boolean replicated) throws IOException {
        redis.byServer(List.copyOf(values.keySet()), this::name, (jedis, share) -> {
            Pipeline pipeline = new Pipeline(jedis);
            List<Response<String>> replies = share.stream()
                    .map(key -> pipeline.set(name(key), values.get(key)))
                    .toList();
            Response<Object> replication = pipeline.sendCommand(Protocol.Command.INFO, "replication");
            pipeline.sync();
            // A pipeline reports a command's error only when its reply is asked for.
            replies.forEach(Response::get);
            if (replicated) {
                Durability.awaitReplicas(jedis, new String((byte[]) replication.get(), UTF_8));
            }
        });
    }

    @Override
    public List<byte @Nullable []> get(List<ValueKey> wanted) throws IOException {
        Map<ValueKey, byte[]> found = new HashMap<>();
        redis.byServer(wanted, this::name, (jedis, share) -> {
            // A cluster's server refuses an MGET over several slots, even its own.
            List<byte[]> values = redis.isCluster()
                    ? Redis.pipelined(jedis, share, (pipeline, key) -> pipeline.get(name(key)))
                    : jedis.mget(share.stream().map(this::name).toArray(byte[][]::new));
            if (values.contains(null) && jedis.info("replication").contains("role:slave")) {
                throw new JedisDataException("READONLY the server is a replica, and may not have the value yet");
            }
            for (int i = 0; i < share.size(); i++) {
                found.put(share.get(i), values.get(i));
            }
        });
        List<byte @Nullable []> values = new ArrayList<>();
        wanted.forEach(key -> values.add(found.get(key)));
        return values;
    }

    @Override
    public void forEachId(String table, Consumer<String> action) throws IOException {
        String prefix = keys.value(table, "");
        ScanParams matching = new ScanParams().match(prefix + "*").count(SCAN_COUNT);
        redis.onPrimaries(jedis -> {
            String cursor = ScanParams.SCAN_POINTER_START;
            ScanResult<String> page;
            do {
                page = jedis.scan(cursor, matching);
                page.getResult().forEach(name -> action.accept(name.substring(prefix.length())));
                cursor = page.getCursor();
            } while (!page.isCompleteIteration());
            return cursor;
        });
    }

    @Override
    public void delete(List<ValueKey> garbage) throws IOException {
        redis.byServer(
                garbage,
                this::name,
                (jedis, share) -> Redis.pipelined(jedis, share, (pipeline, key) -> pipeline.unlink(name(key))));
    }

    @Override
    public boolean hold(String holder, Duration time, boolean renewal) throws IOException {
        List<String> arguments = List.of(holder, String.valueOf(time.toMillis()), String.valueOf(renewal));
        return HOLDS.number(redis, List.of(keys.holds()), arguments) == 1;
    }

    @Override
    public void release(Collection<String> holders) throws IOException {
        redis.on(keys.holds(), jedis -> jedis.zrem(keys.holds(), holders.toArray(String[]::new)));
    }

    @Override
    public Set<String> holders() throws IOException {
        return Set.copyOf(HOLDS.strings(redis, List.of(keys.holds()), List.of()));
    }

    private byte[] name(ValueKey key) {
        return keys.value(key.table(), key.id()).getBytes(UTF_8);
    }
}
