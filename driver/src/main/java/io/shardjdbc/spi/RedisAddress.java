package io.shardjdbc.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where Redis is, and how to log in. Servers are given as {@code host:port}. */
public sealed interface RedisAddress {
    /** One server, as {@code redis://} or {@code rediss://}. What the URL leaves out is taken from {@code access}. */
    record Standalone(String url, RedisLogin access) implements RedisAddress {
        @Override
        public String toString() {
            return url.substring(url.lastIndexOf('@') + 1);
        }
    }

    /** The server that these sentinels know as {@code master}. */
    record Sentinel(String master, List<String> sentinels, RedisLogin sentinelAccess, RedisLogin access)
            implements RedisAddress {}

    /** The cluster to which these servers belong. */
    record RedisCluster(List<String> servers, RedisLogin access) implements RedisAddress {}

    /** A stand-in that lives and dies with this process. */
    record InProcess() implements RedisAddress {}

    /** The login and the database number, and whether to use TLS. */
    record RedisLogin(@Nullable String user, @Nullable String password, int database, boolean tls) {
        @Override
        public String toString() {
            return "user " + user;
        }
    }
}
