package io.shardjdbc.internal.plugin.memcached;

import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.PrimitiveTypeTranscoder;

/** Replaces xmemcached's transcoder, which would deserialize Java objects if the server's flags told it to. */
final class PlainBytes extends PrimitiveTypeTranscoder<byte[]> {
    @Override
    public CachedData encode(byte[] bytes) {
        return new CachedData(0, bytes, bytes.length, -1);
    }

    @Override
    public byte[] decode(CachedData data) {
        return data.getData();
    }
}
