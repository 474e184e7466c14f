package io.shardjdbc.internal.plugin.redis;

import static java.util.stream.Collectors.toSet;

import io.shardjdbc.spi.RedisAddress;
import io.shardjdbc.spi.RedisAddress.RedisLogin;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import javax.net.ssl.SSLParameters;
import redis.clients.jedis.Connection;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.providers.ClusterConnectionProvider;
import redis.clients.jedis.providers.ConnectionProvider;
import redis.clients.jedis.providers.PooledConnectionProvider;
import redis.clients.jedis.providers.SentineledConnectionProvider;
import redis.clients.jedis.util.JedisURIHelper;
import redis.clients.jedis.util.Pool;

/** Jedis's pools for one address, and those among them whose servers take writes. */
record Pools(ConnectionProvider provider, Supplier<Collection<? extends Pool<Connection>>> primaries) {
    private static final int POOL_SIZE = 32;
    private static final int CONNECT_MILLIS = 2_000;
    private static final int REPLY_MILLIS = 5_000;

    /** Checks the address now, and leaves connecting to the supplier. */
    static Supplier<Pools> of(RedisAddress address) {
        if (address instanceof RedisAddress.Standalone standalone) {
            return standalone(standalone);
        } else if (address instanceof RedisAddress.Sentinel sentinel) {
            Set<HostAndPort> sentinels = servers(sentinel.sentinels());
            return () -> {
                SentineledConnectionProvider provider = new SentineledConnectionProvider(
                        sentinel.master(),
                        settings(sentinel.access()),
                        sizes(),
                        sentinels,
                        settings(sentinel.sentinelAccess()));
                return new Pools(
                        provider, () -> provider.getPrimaryNodesConnectionMap().values());
            };
        } else if (address instanceof RedisAddress.RedisCluster cluster) {
            Set<HostAndPort> servers = servers(cluster.servers());
            return () -> {
                ClusterConnectionProvider provider =
                        new ClusterConnectionProvider(servers, settings(cluster.access()), sizes());
                return new Pools(provider, () -> provider.getPrimaryNodes().values());
            };
        }
        throw new IllegalArgumentException("This needs a real Redis, not the in-process store.");
    }

    /** Asks a cluster again which server has which keys. */
    void refresh() {
        if (provider instanceof ClusterConnectionProvider cluster) {
            cluster.renewSlotCache();
        }
    }

    private static Supplier<Pools> standalone(RedisAddress.Standalone address) {
        URI url = parse(address.url());
        RedisLogin given = address.access();
        String login = url.getUserInfo();
        RedisLogin access = new RedisLogin(
                login != null ? JedisURIHelper.getUser(url) : given.user(),
                login != null && login.contains(":") ? JedisURIHelper.getPassword(url) : given.password(),
                JedisURIHelper.hasDbIndex(url) ? JedisURIHelper.getDBIndex(url) : given.database(),
                JedisURIHelper.isRedisSSLScheme(url) || given.tls());
        HostAndPort server = new HostAndPort(url.getHost(), url.getPort() < 0 ? Protocol.DEFAULT_PORT : url.getPort());
        return () -> {
            PooledConnectionProvider provider = new PooledConnectionProvider(server, settings(access), sizes());
            return new Pools(provider, () -> List.of(provider.getPool()));
        };
    }

    private static URI parse(String text) {
        try {
            URI url = new URI(text).parseServerAuthority();
            if (url.getHost() != null && (JedisURIHelper.isRedisScheme(url) || JedisURIHelper.isRedisSSLScheme(url))) {
                return url;
            }
        } catch (URISyntaxException quotesThePassword) {
            // Reported below, without the cause.
        }
        throw new IllegalArgumentException("The Redis URL must read redis://[user:password@]host[:port][/database],"
                + " or rediss:// for TLS, with any of @ : / # ? % in the password percent-encoded.");
    }

    private static Set<HostAndPort> servers(List<String> servers) {
        return servers.stream().map(HostAndPort::from).collect(toSet());
    }

    // The replacement, SslOptions, builds a context of its own and so ignores the JVM's default key store.
    @SuppressWarnings("deprecation")
    private static JedisClientConfig settings(RedisLogin access) {
        SSLParameters checkHostName = new SSLParameters();
        checkHostName.setEndpointIdentificationAlgorithm("HTTPS");
        return DefaultJedisClientConfig.builder()
                .resp2()
                .connectionTimeoutMillis(CONNECT_MILLIS)
                .socketTimeoutMillis(REPLY_MILLIS)
                .blockingSocketTimeoutMillis(REPLY_MILLIS)
                .user(access.user())
                .password(access.password())
                .database(access.database())
                .ssl(access.tls())
                .sslParameters(checkHostName)
                .build();
    }

    private static ConnectionPoolConfig sizes() {
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setMaxTotal(POOL_SIZE);
        pool.setMaxIdle(POOL_SIZE);
        pool.setMaxWait(Duration.ofMillis(REPLY_MILLIS));
        // No evictor thread: work that meets a dead connection is repeated.
        pool.setTimeBetweenEvictionRuns(Duration.ofMillis(-1));
        pool.setJmxEnabled(false);
        return pool;
    }
}
