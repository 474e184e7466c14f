package io.shardjdbc.internal.config;

import java.sql.SQLException;
import java.util.List;

/** Reads {@code redis} and {@code memcached}. */
final class StoreReader {
    private StoreReader() {}

    static RedisConfig redis(Setting setting) throws SQLException {
        Section redis =
                setting.section("url", "sentinel", "cluster", "user", "password", "database", "tls", "durability");
        String way = redis.exactlyOne("url", "sentinel", "cluster");
        if (way.equals("url")) {
            redis.forbid(List.of("database", "tls"), "the url says this: redis://host:6379/3, or rediss:// for TLS");
        } else if (way.equals("cluster")) {
            redis.forbid(List.of("database"), "a Redis cluster has only one database");
        }
        return new RedisConfig(
                redis.optional("url", StoreReader::url),
                redis.optional("sentinel", StoreReader::sentinel),
                redis.orElse(
                        "cluster", s -> servers(s.isMap() ? s.section("servers").get("servers") : s), List.of()),
                redis.optional("user", Setting::text),
                redis.optional("password", Setting::text),
                redis.orElse("database", s -> s.integer(0, Integer.MAX_VALUE), 0),
                redis.flag("tls"),
                redis.is("durability", "strict", "relaxed"));
    }

    static MemcachedConfig memcached(Setting setting) throws SQLException {
        return new MemcachedConfig(servers(setting.section("servers").get("servers")));
    }

    private static String url(Setting setting) throws SQLException {
        String url = setting.name();
        if (!url.matches("[a-z][a-z0-9+-]*:.+") || url.matches("[^/]*:[0-9]+")) {
            throw setting.error("expected a URL such as redis://127.0.0.1:6379");
        }
        return url;
    }

    private static RedisConfig.Sentinel sentinel(Setting setting) throws SQLException {
        Section sentinel = setting.section("master", "servers", "user", "password");
        return new RedisConfig.Sentinel(
                sentinel.get("master").name(),
                servers(sentinel.get("servers")),
                sentinel.optional("user", Setting::text),
                sentinel.optional("password", Setting::text));
    }

    private static List<String> servers(Setting setting) throws SQLException {
        for (Setting server : setting.items()) {
            if (!server.name().matches("[^\\s/@,]+:[0-9]{1,5}")) {
                throw server.error("expected host:port");
            }
        }
        if (setting.items().isEmpty()) {
            throw setting.error("it lists no server");
        }
        return setting.names();
    }
}
