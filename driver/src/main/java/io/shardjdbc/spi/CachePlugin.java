package io.shardjdbc.spi;

import java.util.List;

/** Found through {@link java.util.ServiceLoader}. */
public interface CachePlugin {
    /**
     * Returns one cluster's stores. It connects to nothing yet, so that the driver starts while Redis is down.
     *
     * @param memcached {@code host:port} of the servers that hold results in place of Redis; may be empty
     * @throws IllegalArgumentException if an address is malformed
     */
    Stores open(String clusterId, RedisAddress redis, List<String> memcached);
}
