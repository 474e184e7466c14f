package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.MemcachedConfig;
import io.shardjdbc.internal.config.RedisConfig;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.spi.CachePlugin;
import io.shardjdbc.spi.RedisAddress;
import io.shardjdbc.spi.RedisAddress.RedisLogin;
import io.shardjdbc.spi.Stores;
import java.sql.SQLException;
import java.util.List;
import java.util.ServiceLoader;

/** Finds the plug-in, and tells it what the configuration says. */
public final class Plugins {
    private Plugins() {}

    public static RedisAddress address(Configuration config) throws SQLException {
        RedisConfig redis = config.redis();
        if (redis == null) {
            throw Errors.configuration(
                    "The configuration names no Redis. Add one, as in redis: {url: \"redis://127.0.0.1:6379\"}.");
        }
        RedisLogin access = new RedisLogin(redis.user(), redis.password(), redis.database(), redis.tls());
        RedisConfig.Sentinel sentinel = redis.sentinel();
        String url = redis.url();
        if (sentinel != null) {
            RedisLogin own = new RedisLogin(sentinel.user(), sentinel.password(), 0, redis.tls());
            return new RedisAddress.Sentinel(sentinel.master(), sentinel.servers(), own, access);
        } else if (url == null) {
            return new RedisAddress.Cluster(redis.cluster(), access);
        } else if (!url.startsWith("memory:")) {
            return new RedisAddress.Standalone(url, access);
        } else if (!config.nodes().stream().allMatch(node -> node.url().startsWith("jdbc:h2:mem:"))) {
            throw Errors.configuration("The in-process store ends with this process and is hidden from others, so it"
                    + " serves only nodes at jdbc:h2:mem: URLs. Give the URL of a Redis server.");
        }
        return new RedisAddress.InProcess();
    }

    static Stores open(Configuration config, String clusterId, String neededByTable) throws SQLException {
        CachePlugin plugin = ServiceLoader.load(CachePlugin.class, Plugins.class.getClassLoader())
                .findFirst()
                .or(() -> ServiceLoader.load(CachePlugin.class).findFirst())
                .orElseThrow(() ->
                        Errors.configuration("The options cache, counters and offload, as on table " + neededByTable
                                + ", need the plug-in. Add io.shardjdbc:shard-cache-plugin to the class path."));
        MemcachedConfig memcached = config.memcached();
        try {
            return plugin.open(clusterId, address(config), memcached == null ? List.of() : memcached.servers());
        } catch (IllegalArgumentException e) {
            throw Errors.configuration(String.valueOf(e.getMessage()), e);
        }
    }
}
