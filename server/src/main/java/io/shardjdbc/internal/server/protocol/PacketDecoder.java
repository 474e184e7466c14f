package io.shardjdbc.internal.server.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.TooLongFrameException;
import java.util.List;

/** Cuts a client's bytes into {@link Packet}s. One that is too large fails at its header, before it takes memory. */
public final class PacketDecoder extends ByteToMessageDecoder {
    static final int HEADER = 4;

    /** A frame of this length is continued by the next. */
    static final int FULL_FRAME = 0xffffff;

    private static final int LIMIT_BEFORE_LOGIN = 1 << 16;

    private volatile int limit = LIMIT_BEFORE_LOGIN;
    private boolean failed;

    public void allow(int bytes) {
        limit = bytes;
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        if (failed) {
            in.skipBytes(in.readableBytes());
            return;
        }
        long size = 0;
        int end = in.readerIndex();
        for (int frame = FULL_FRAME; frame == FULL_FRAME; end += HEADER + frame) {
            if (in.writerIndex() - end < HEADER) {
                return;
            }
            frame = in.getUnsignedMediumLE(end);
            size += frame;
            if (size > limit) {
                failed = true;
                throw new TooLongFrameException("The packet is larger than the limit of " + limit + " bytes");
            }
        }
        if (end <= in.writerIndex()) {
            out.add(join(in, (int) size, end));
        }
    }

    private static Packet join(ByteBuf in, int size, int end) {
        byte[] payload = new byte[size];
        int first = in.getUnsignedByte(in.readerIndex() + HEADER - 1);
        int last = first;
        for (int copied = 0; in.readerIndex() < end; ) {
            int frame = in.readUnsignedMediumLE();
            last = in.readUnsignedByte();
            in.readBytes(payload, copied, frame);
            copied += frame;
        }
        return new Packet(payload, first, last + 1);
    }
}
