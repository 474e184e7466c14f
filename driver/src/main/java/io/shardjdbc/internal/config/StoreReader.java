package io.shardjdbc.internal.config;

import io.shardjdbc.spi.RedisAddress;
import io.shardjdbc.spi.RedisAddress.RedisLogin;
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
        RedisLogin login =
                login(redis, redis.orElse("database", s -> s.integer(0, Integer.MAX_VALUE), 0), redis.flag("tls"));
        Setting where = redis.get(way);
        RedisAddress address = switch (way) {
            case "url" -> new RedisAddress.Standalone(url(where), login);
            case "sentinel" -> sentinel(where, login);
            default ->
                new RedisAddress.RedisCluster(
                        servers(where.isMap() ? where.section("servers").get("servers") : where), login);
        };
        return new RedisConfig(address, redis.is("durability", "strict", "relaxed"));
    }

    private static RedisLogin login(Section section, int database, boolean tls) throws SQLException {
        return new RedisLogin(
                section.optional("user", Setting::text), section.optional("password", Setting::text), database, tls);
    }

    static List<String> memcached(Setting setting) throws SQLException {
        return servers(setting.section("servers").get("servers"));
    }

    private static String url(Setting setting) throws SQLException {
        String url = setting.name();
        if (!url.matches("[a-z][a-z0-9+-]*:.+") || url.matches("[^/]*:[0-9]+")) {
            throw setting.error("expected a URL such as redis://127.0.0.1:6379");
        }
        return url;
    }

    private static RedisAddress sentinel(Setting setting, RedisLogin login) throws SQLException {
        Section sentinel = setting.section("master", "servers", "user", "password");
        return new RedisAddress.Sentinel(
                sentinel.get("master").name(),
                servers(sentinel.get("servers")),
                login(sentinel, 0, login.tls()),
                login);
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
        return List.copyOf(setting.names());
    }
}
