package io.shardjdbc.internal.config;

import io.shardjdbc.spi.RedisAddress;

/**
 * How to reach Redis. The URL of the in-process store is kept as that of one server.
 *
 * @param relaxedDurability whether offloading accepts a server that answers before it has synced
 */
public record RedisConfig(RedisAddress address, boolean relaxedDurability) {
    @Override
    public String toString() {
        return Secrets.hide(address.toString());
    }
}
