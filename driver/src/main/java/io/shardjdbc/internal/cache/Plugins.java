package io.shardjdbc.internal.cache;

import io.shardjdbc.internal.config.Configuration;
import io.shardjdbc.internal.config.RedisConfig;
import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.spi.CachePlugin;
import io.shardjdbc.spi.RedisAddress;
import io.shardjdbc.spi.Stores;
import java.sql.SQLException;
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
        if (!(redis.address() instanceof RedisAddress.Standalone one
                && one.url().startsWith("memory:"))) {
            return redis.address();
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
        try {
            return plugin.open(clusterId, address(config), config.memcached());
        } catch (IllegalArgumentException e) {
            throw Errors.configuration(String.valueOf(e.getMessage()), e);
        }
    }
}
