package io.shardjdbc.internal.server.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;

/** Builds and numbers the packets of a reply. Between replies it holds no buffer. One thread at a time. */
public final class PacketWriter {
    private static final int FIRST_CAPACITY = 512;

    private final Outbox outbox;
    private ByteBuf buffer = Unpooled.EMPTY_BUFFER;

    /** Where the packet that is being built starts. */
    private int start;

    private int sequence;

    public PacketWriter(Outbox outbox) {
        this.outbox = outbox;
    }

    /** What is written next continues this packet's numbering. */
    public void answer(Packet request) {
        sequence = request.nextSequence();
    }

    /** As {@link #answer}, for a command of one frame that was not read. */
    public void answerUnread() {
        sequence = 1;
    }

    /** Forgets a packet that was begun and not ended, as when reading a row fails midway. */
    public PacketWriter begin() {
        if (buffer.capacity() == 0) {
            buffer = Unpooled.buffer(FIRST_CAPACITY);
        }
        buffer.writerIndex(start).writeIntLE(0);
        return this;
    }

    public PacketWriter int1(int value) {
        buffer.writeByte(value);
        return this;
    }

    public PacketWriter integer(int width, long value) {
        for (int i = 0; i < width; i++) {
            buffer.writeByte((int) (value >>> (8 * i)));
        }
        return this;
    }

    /** An unsigned number in as few bytes as it needs. */
    PacketWriter count(long value) {
        if (value < 0 || value >= 1 << 24) {
            return int1(0xfe).integer(8, value);
        } else if (value >= 1 << 16) {
            return int1(0xfd).integer(3, value);
        }
        return value > 250 ? int1(0xfc).integer(2, value) : int1((int) value);
    }

    public PacketWriter bytes(byte[] bytes) {
        buffer.writeBytes(bytes);
        return this;
    }

    PacketWriter counted(byte[] bytes) {
        return count(bytes.length).bytes(bytes);
    }

    PacketWriter terminated(byte[] bytes) {
        return bytes(bytes).int1(0);
    }

    /** Sets one bit of what the current packet has so far. */
    void setBit(int bit) {
        int index = start + PacketDecoder.HEADER + bit / Byte.SIZE;
        buffer.setByte(index, buffer.getByte(index) | 1 << bit % Byte.SIZE);
    }

    public void end() throws IOException {
        int left = buffer.writerIndex() - start - PacketDecoder.HEADER;
        for (; left >= PacketDecoder.FULL_FRAME; left -= PacketDecoder.FULL_FRAME) {
            writeHeader(PacketDecoder.FULL_FRAME);
            sendUpTo(start + PacketDecoder.HEADER + PacketDecoder.FULL_FRAME);
            // The next frame's header takes the place of the last bytes that were sent.
            start += PacketDecoder.FULL_FRAME;
            buffer.readerIndex(start);
        }
        writeHeader(left);
        if (buffer.readableBytes() >= Outbox.CHUNK) {
            sendUpTo(buffer.writerIndex());
            buffer.clear();
        }
        start = buffer.writerIndex();
    }

    /** Ends the reply, and returns when the socket has taken it. */
    public void flush() throws IOException {
        sendUpTo(start);
        buffer = Unpooled.EMPTY_BUFFER;
        start = 0;
        outbox.drain();
    }

    private void writeHeader(int length) {
        buffer.setMediumLE(start, length).setByte(start + PacketDecoder.HEADER - 1, sequence++);
    }

    private void sendUpTo(int end) throws IOException {
        for (int at = buffer.readerIndex(); at < end; at += Outbox.CHUNK) {
            outbox.add(buffer.nioBuffer(at, Math.min(Outbox.CHUNK, end - at)));
        }
    }
}
