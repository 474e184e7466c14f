package io.shardjdbc.internal.plugin.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** A Lua script from this package's resources. Its text is sent only to a server that does not have it. */
final class LuaScript {
    private final String source;
    private final String digest;

    LuaScript(String resource) {
        try {
            source = text("call.lua") + text(resource);
            digest = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(source.getBytes(UTF_8)));
        } catch (IOException | NoSuchAlgorithmException e) {
            throw new IllegalStateException("Cannot load " + resource, e);
        }
    }

    private static String text(String resource) throws IOException {
        try (InputStream in = Objects.requireNonNull(LuaScript.class.getResourceAsStream(resource), resource)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    long number(Redis redis, List<String> keys, List<String> arguments) throws IOException {
        return (Long) run(redis, keys, arguments);
    }

    List<String> strings(Redis redis, List<String> keys, List<String> arguments) throws IOException {
        return ((List<?>) run(redis, keys, arguments))
                .stream().map(String.class::cast).toList();
    }

    private Object run(Redis redis, List<String> keys, List<String> arguments) throws IOException {
        return redis.on(keys.get(0), jedis -> {
            try {
                return jedis.evalsha(digest, keys, arguments);
            } catch (JedisNoScriptException e) {
                return jedis.eval(source, keys, arguments);
            }
        });
    }
}
