package io.shardjdbc.internal.config;

import java.util.List;

/** The memcached servers, as {@code host:port}, that hold cached results in place of Redis. */
public record MemcachedConfig(List<String> servers) {
    public MemcachedConfig {
        servers = List.copyOf(servers);
    }
}
