package io.shardjdbc.internal.plugin.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.spi.RedisAddress;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisClusterException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.providers.ClusterConnectionProvider;
import redis.clients.jedis.util.IOUtils;
import redis.clients.jedis.util.JedisClusterCRC16;
import redis.clients.jedis.util.Pool;

/**
 * Runs work on the server that has its keys, whether Redis is standalone, behind sentinels or a cluster. It connects on
 * first use. Work may be run again, so it must be repeatable.
 *
 * <p>Work gets a whole connection because {@code WAIT} covers only the writes of its own, and because Jedis's cluster
 * pipeline follows no redirections.
 */
final class Redis implements AutoCloseable {
    private static final int MAX_REDIRECTIONS = 5;

    /** The address may lead to the new primary by now. */
    private static final Pattern FROM_REPLICA =
            Pattern.compile("\\b(READONLY|MASTERDOWN|UNBLOCKED)\\b|replica instances");

    private final Supplier<Pools> connect;
    private final boolean cluster;
    private volatile @Nullable Pools pools;
    private boolean closed;

    Redis(RedisAddress address) {
        this.connect = Pools.of(address);
        this.cluster = address instanceof RedisAddress.RedisCluster;
    }

    boolean isCluster() {
        return cluster;
    }

    <T extends @Nullable Object> T on(String key, Function<Jedis, T> work) throws IOException {
        List<T> answer = new ArrayList<>(1);
        byServer(List.of(key), name -> name.getBytes(UTF_8), (jedis, same) -> answer.add(work.apply(jedis)));
        return answer.get(0);
    }

    /** Gives each server its share of the items. The work's first command must name the key of its first item. */
    <I> void byServer(List<I> items, Function<I, byte[]> key, BiConsumer<Jedis, List<I>> work) throws IOException {
        retrying(open -> {
            if (open.provider() instanceof ClusterConnectionProvider servers) {
                Map<HostAndPort, List<I>> shares = new HashMap<>();
                for (I item : items) {
                    HostAndPort owner = servers.getNode(JedisClusterCRC16.getSlot(key.apply(item)));
                    shares.computeIfAbsent(owner, any -> new ArrayList<>()).add(item);
                }
                shares.forEach((owner, share) -> follow(servers, owner, false, 0, share, work));
            } else {
                try (Connection connection = open.provider().getConnection()) {
                    work.accept(new Jedis(connection), items);
                }
            }
            return items;
        });
    }

    /** Sends a command for each item in one round trip, and fails if any of them does. */
    static <I, T> List<T> pipelined(Jedis jedis, List<I> items, BiFunction<Pipeline, I, Response<T>> command) {
        Pipeline pipeline = new Pipeline(jedis);
        List<Response<T>> replies =
                items.stream().map(item -> command.apply(pipeline, item)).toList();
        pipeline.sync();
        // A pipeline reports a command's error only when its reply is asked for.
        return replies.stream().map(Response::get).toList();
    }

    /** Asks each server that takes writes. */
    <T> List<T> onPrimaries(Function<Jedis, T> work) throws IOException {
        return retrying(open -> {
            open.refresh();
            List<T> answers = new ArrayList<>();
            for (Pool<Connection> pool : open.primaries().get()) {
                try (Connection connection = pool.getResource()) {
                    answers.add(work.apply(new Jedis(connection)));
                }
            }
            return answers;
        });
    }

    @Override
    public synchronized void close() {
        closed = true;
        Pools open = pools;
        if (open != null) {
            IOUtils.closeQuietly(open.provider());
        }
    }

    private static <I> void follow(
            ClusterConnectionProvider servers,
            @Nullable HostAndPort server,
            boolean asking,
            int redirections,
            List<I> items,
            BiConsumer<Jedis, List<I>> work) {
        try (Connection connection = servers.getConnection(server)) {
            if (asking) {
                connection.executeCommand(Protocol.Command.ASKING);
            }
            work.accept(new Jedis(connection), items);
        } catch (JedisRedirectionException e) {
            if (redirections == MAX_REDIRECTIONS) {
                throw e;
            }
            boolean midMove = e instanceof JedisAskDataException;
            if (!midMove) {
                servers.renewSlotCache();
            }
            if (items.size() == 1) {
                follow(servers, e.getTargetNode(), midMove, redirections + 1, items, work);
            } else {
                items.forEach(item -> follow(servers, server, false, redirections, List.of(item), work));
            }
        }
    }

    private <T> T retrying(Function<Pools, T> work) throws IOException {
        try {
            Pools open = pools();
            try {
                return work.apply(open);
            } catch (JedisConnectionException | JedisDataException e) {
                if (!mayPassOnNewConnection(e)) {
                    throw e;
                }
                // After a restart, a demotion or the server's idle timeout, no pooled connection is better than this
                // one.
                open.primaries().get().forEach(Pool::clear);
                open.refresh();
                if (e.getCause() instanceof SocketTimeoutException) {
                    throw e;
                }
                return work.apply(open);
            }
        } catch (JedisException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static boolean mayPassOnNewConnection(JedisException e) {
        return e instanceof JedisConnectionException
                || e instanceof JedisClusterException
                || FROM_REPLICA.matcher(String.valueOf(e.getMessage())).find();
    }

    private Pools pools() throws IOException {
        Pools open = pools;
        // Outside the lock, so that threads do not queue for one timeout each while the server is down.
        return open != null ? open : keepFirst(connect.get());
    }

    private synchronized Pools keepFirst(Pools made) throws IOException {
        Pools first = pools;
        if (first == null && !closed) {
            pools = made;
            return made;
        }
        IOUtils.closeQuietly(made.provider());
        if (first == null) {
            throw new IOException("the driver was closed");
        }
        return first;
    }
}
