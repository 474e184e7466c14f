package io.shardjdbc.internal.server.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslContext;
import java.util.List;

/** Looks at a client's first packet, and gives way to TLS if it asks for that. The handshake follows without a pause. */
public final class TlsSwitch extends ByteToMessageDecoder {
    private static final int REQUEST_LENGTH = 32;

    private final SslContext tls;

    public TlsSwitch(SslContext tls) {
        this.tls = tls;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (in.readableBytes() < PacketDecoder.HEADER) {
            return;
        }
        int length = in.getUnsignedMediumLE(in.readerIndex());
        if (length == REQUEST_LENGTH && in.readableBytes() < PacketDecoder.HEADER + length) {
            return;
        }
        if (length == REQUEST_LENGTH
                && (in.getIntLE(in.readerIndex() + PacketDecoder.HEADER) & Capabilities.SSL) != 0) {
            in.skipBytes(PacketDecoder.HEADER + length);
            ((ClientSocket) context.channel()).encrypted = true;
            context.pipeline().replace(this, "tls", tls.newHandler(context.alloc()));
        } else {
            context.pipeline().remove(this);
        }
    }
}
