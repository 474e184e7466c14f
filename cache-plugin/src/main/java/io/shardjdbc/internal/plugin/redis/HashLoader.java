package io.shardjdbc.internal.plugin.redis;

import io.shardjdbc.spi.RedisAddress;
import java.io.IOException;
import java.util.List;
import redis.clients.jedis.Protocol;

/** Fills hashes in bulk. Thread-safe; each calling thread gets a connection of its own. */
public final class HashLoader implements AutoCloseable {
    private final Redis redis;

    /** Throws {@link IllegalArgumentException} if the address is malformed, or not that of a real Redis. */
    public HashLoader(RedisAddress address) {
        this.redis = new Redis(address);
    }

    /** Fails unless every server answers. */
    public void ping() throws IOException {
        redis.onPrimaries(jedis -> jedis.ping());
    }

    /**
     * Sends the commands in one round trip per server, and checks every reply.
     *
     * @param commands the arguments of one {@code HSET} each: the key, then fields and values in turn
     */
    public void load(List<byte[][]> commands) throws IOException {
        redis.byServer(
                commands,
                command -> command[0],
                (jedis, share) -> Redis.pipelined(
                        jedis, share, (pipeline, command) -> pipeline.sendCommand(Protocol.Command.HSET, command)));
    }

    @Override
    public void close() {
        redis.close();
    }
}
