package io.shardjdbc.internal.server.protocol;

import java.util.Arrays;

/** One message from a client, with a position in it. Reading past its end is a {@link MalformedPacketException}. */
public final class Packet {
    private final byte[] bytes;
    private final int firstSequence;
    private final int nextSequence;
    private int at;

    Packet(byte[] bytes, int firstSequence, int nextSequence) {
        this.bytes = bytes;
        this.firstSequence = firstSequence;
        this.nextSequence = nextSequence;
    }

    /** Each command starts its numbering anew. */
    public boolean startsCommand() {
        return firstSequence == 0;
    }

    int nextSequence() {
        return nextSequence;
    }

    public int remaining() {
        return bytes.length - at;
    }

    public int int1() throws MalformedPacketException {
        return (int) integer(1);
    }

    /** Unsigned, unless it has eight bytes. */
    public long integer(int width) throws MalformedPacketException {
        int start = skip(width);
        long value = 0;
        for (int i = width - 1; i >= 0; i--) {
            value = value << 8 | (bytes[start + i] & 0xff);
        }
        return value;
    }

    public byte[] bytes(long count) throws MalformedPacketException {
        return Arrays.copyOfRange(bytes, skip(count), at);
    }

    /** Bytes that follow their length. */
    byte[] counted() throws MalformedPacketException {
        int first = int1();
        return bytes(
                switch (first) {
                    case 0xfc -> integer(2);
                    case 0xfd -> integer(3);
                    case 0xfe -> integer(8);
                    default -> first;
                });
    }

    /** The bytes before the next zero, or before the end. */
    public byte[] terminated() {
        int start = at;
        while (at < bytes.length && bytes[at] != 0) {
            at++;
        }
        byte[] text = Arrays.copyOfRange(bytes, start, at);
        at = Math.min(at + 1, bytes.length);
        return text;
    }

    public byte[] rest() throws MalformedPacketException {
        return bytes(remaining());
    }

    /** Returns the position before the bytes. */
    public int skip(long count) throws MalformedPacketException {
        if (count < 0 || count > remaining()) {
            throw new MalformedPacketException("The packet ends too early");
        }
        int start = at;
        at += (int) count;
        return start;
    }
}
