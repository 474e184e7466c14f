package io.shardjdbc.internal.plugin.redis;

import io.shardjdbc.spi.Counter;
import io.shardjdbc.spi.Ledger;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/** Each call is one run of {@code ledger.lua}, and so one round trip. */
final class RedisLedger implements Ledger {
    private static final LuaScript SCRIPT = new LuaScript("ledger.lua");
    private static final Counter NO_COUNTER = new Counter("", "");
    private static final int PAGE_SIZE = 2_000;

    private final Redis redis;
    private final RedisKeys keys;
    private final String tokenPrefix = UUID.randomUUID() + "-";
    private final AtomicLong tokens = new AtomicLong();

    RedisLedger(Redis redis, RedisKeys keys) {
        this.redis = redis;
        this.keys = keys;
    }

    @Override
    public Standing read(String table, List<String> topics, @Nullable Counter counter) throws IOException {
        Counter wanted = counter == null ? NO_COUNTER : counter;
        List<String> arguments = operation("read", wanted.slot(), wanted.value());
        arguments.addAll(topics);
        List<String> reply = SCRIPT.strings(redis, keysOf(table), arguments);
        return new Standing(
                reply.get(0).isEmpty() ? null : reply.get(0),
                reply.get(1).isEmpty() ? null : Long.valueOf(reply.get(1)),
                reply.subList(2, reply.size()));
    }

    @Override
    public void mark(String table, String writer, Set<String> topics, Duration patience) throws IOException {
        List<String> arguments = operation("mark", writer, String.valueOf(patience.toMillis()));
        arguments.addAll(topics);
        SCRIPT.number(redis, keysOf(table), arguments);
    }

    @Override
    public void finish(String table, String writer, @Nullable Map<Counter, Long> deltas) throws IOException {
        List<String> arguments = operation("finish", writer, String.valueOf(deltas != null));
        if (deltas != null) {
            deltas.forEach(
                    (counter, delta) -> arguments.addAll(List.of(counter.slot(), counter.value(), delta.toString())));
        }
        SCRIPT.number(redis, keysOf(table), arguments);
    }

    @Override
    public int clear(String table, Collection<String> writers) throws IOException {
        List<String> arguments = operation("clear");
        arguments.addAll(writers);
        return (int) SCRIPT.number(redis, keysOf(table), arguments);
    }

    @Override
    public boolean setCount(String table, String topic, String version, Counter counter, long count)
            throws IOException {
        List<String> arguments =
                operation("setCount", topic, version, counter.slot(), counter.value(), String.valueOf(count));
        return SCRIPT.number(redis, keysOf(table), arguments) == 1;
    }

    @Override
    public @Nullable String beginCount(String table, String topic, String version, Counter counter) throws IOException {
        List<String> arguments = operation("beginCount", topic, version, counter.slot(), counter.value());
        return SCRIPT.number(redis, keysOf(table), arguments) == 1 ? arguments.get(1) : null;
    }

    @Override
    public boolean endCount(String table, String ticket, long rows) throws IOException {
        return SCRIPT.number(redis, keysOf(table), operation("endCount", ticket, String.valueOf(rows))) == 1;
    }

    @Override
    public void forget(String table, Collection<Counter> counters) throws IOException {
        String key = keys.counts(table);
        if (!counters.isEmpty()) {
            redis.on(
                    key,
                    jedis ->
                            jedis.hdel(key, counters.stream().map(Counter::slot).toArray(String[]::new)));
        }
    }

    @Override
    public CountPage counts(String table, @Nullable String from) throws IOException {
        String key = keys.counts(table);
        String cursor = from == null ? ScanParams.SCAN_POINTER_START : from;
        ScanResult<Map.Entry<String, String>> page =
                redis.on(key, jedis -> jedis.hscan(key, cursor, new ScanParams().count(PAGE_SIZE)));
        Map<Counter, Long> counts = new HashMap<>();
        for (Map.Entry<String, String> entry : page.getResult()) {
            String[] countAndValue = entry.getValue().split(" ", 2);
            counts.put(new Counter(entry.getKey(), countAndValue[1]), Long.valueOf(countAndValue[0]));
        }
        return new CountPage(counts, page.isCompleteIteration() ? null : page.getCursor());
    }

    @Override
    public void discard(String table) throws IOException {
        redis.on(keys.ledger(table), jedis -> jedis.unlink(keysOf(table).toArray(String[]::new)));
    }

    private List<String> keysOf(String table) {
        return List.of(keys.ledger(table), keys.counts(table));
    }

    private List<String> operation(String name, String... first) {
        List<String> arguments = new ArrayList<>(List.of(name, tokenPrefix + tokens.incrementAndGet()));
        arguments.addAll(List.of(first));
        return arguments;
    }
}
