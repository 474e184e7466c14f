package io.shardjdbc.internal.server.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.TooLongFrameException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts a client's bytes into {@link Packet}s. One that is too large fails at its header, before it takes memory. */
public final class PacketDecoder extends ByteToMessageDecoder {
    static final int HEADER = 4;

    /** A frame of this length is continued by the next. */
    static final int FULL_FRAME = 0xffffff;

    private static final int LIMIT_BEFORE_LOGIN = 1 << 14;

    private volatile int limit = LIMIT_BEFORE_LOGIN;
    private final Allowance.Portion unfinished;
    private boolean failed;

    public PacketDecoder(Allowance memory) {
        this.unfinished = memory.newPortion();
    }

    /** For the event loop. */
    public boolean isBetweenPackets() {
        return !failed && actualReadableBytes() == 0;
    }

    /** Null unless the bytes are one whole packet, and no more. They must be too few to pass any limit. */
    public static @Nullable Packet single(ByteBuf in) {
        int size = in.readableBytes() - HEADER;
        return size >= 0 && in.getUnsignedMediumLE(in.readerIndex()) == size ? join(in, size, in.writerIndex()) : null;
    }

    public void allow(String user, int bytes) {
        unfinished.passTo(user);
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

    /** Small packets are not counted, so that a server whose memory is taken can still be told to kill a session. */
    @Override
    protected void callDecode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
        super.callDecode(context, in, out);
        if (!unfinished.resize(Math.max(0, in.readableBytes() - LIMIT_BEFORE_LOGIN - HEADER))) {
            failed = true;
            in.skipBytes(in.readableBytes());
            unfinished.release();
            throw new TooLongFrameException(
                    "The server has no memory left for so large a packet. Try again, or raise its heap.");
        }
    }

    @Override
    protected void handlerRemoved0(ChannelHandlerContext context) {
        unfinished.release();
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
