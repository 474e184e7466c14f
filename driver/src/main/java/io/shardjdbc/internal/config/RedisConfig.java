package io.shardjdbc.internal.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to reach Redis: by one {@code url}, through a {@code sentinel}, or as a {@code cluster}.
 * Exactly one of the three is given.
 *
 * @param cluster {@code host:port} of some of the cluster's servers
 * @param user with {@code password} and {@code tls}, what a {@code url} would otherwise carry
 * @param relaxedDurability whether offloading accepts a server that answers before it has synced
 */
public record RedisConfig(
        @Nullable String url,
        @Nullable Sentinel sentinel,
        List<String> cluster,
        @Nullable String user,
        @Nullable String password,
        int database,
        boolean tls,
        boolean relaxedDurability) {

    public RedisConfig {
        cluster = List.copyOf(cluster);
    }

    /** The sentinels, as {@code host:port}, that know the server named {@code master}; the login is their own. */
    public record Sentinel(
            String master,
            List<String> servers,
            @Nullable String user,
            @Nullable String password) {
        public Sentinel {
            servers = List.copyOf(servers);
        }

        @Override
        public String toString() {
            return master + " through " + servers;
        }
    }

    @Override
    public String toString() {
        return url != null ? Secrets.hide(url) : sentinel != null ? sentinel.toString() : cluster.toString();
    }
}
