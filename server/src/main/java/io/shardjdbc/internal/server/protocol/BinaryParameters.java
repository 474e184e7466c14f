package io.shardjdbc.internal.server.protocol;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parameters of one prepared statement. A client sends their types only when they change. */
public final class BinaryParameters {
    private static final int UNSIGNED = 0x8000;
    private static final int HOURS_PER_DAY = 24;
    private static final int PIECE_OVERHEAD = 128;

    private static final double EXACT_IN_DOUBLE = 0x1p53;

    private final int count;
    private int @Nullable [] types;
    private final Map<Integer, ByteArrayOutputStream> sentInPieces = new HashMap<>(0);

    public BinaryParameters(int count) {
        this.count = count;
    }

    /** Returns what it adds to the heap, roughly. */
    public int addPiece(int index, byte[] piece) throws MalformedPacketException {
        if (index >= count) {
            throw new MalformedPacketException("The statement has no such parameter");
        }
        int overhead = sentInPieces.containsKey(index) ? 0 : PIECE_OVERHEAD;
        sentInPieces
                .computeIfAbsent(index, absent -> new ByteArrayOutputStream())
                .writeBytes(piece);
        return overhead + piece.length;
    }

    /** Returns the sum of what {@link #addPiece} has returned. */
    public long dropPieces() {
        long size = 0;
        for (ByteArrayOutputStream piece : sentInPieces.values()) {
            size += PIECE_OVERHEAD + piece.size();
        }
        sentInPieces.clear();
        return size;
    }

    /** Each is null, a Number, bytes, or a String as {@link ClientCharset#decode} gives it. Times are strings too. */
    public List<@Nullable Object> read(Packet packet, ClientCharset charset) throws MalformedPacketException {
        List<@Nullable Object> values = new ArrayList<>(count);
        if (count == 0) {
            return values;
        }
        BitSet nulls = BitSet.valueOf(packet.bytes((count + Byte.SIZE - 1) / Byte.SIZE));
        int[] known = readTypes(packet);
        for (int i = 0; i < count; i++) {
            FieldType type = FieldType.of(known[i] & 0xff);
            ByteArrayOutputStream pieces = sentInPieces.get(i);
            if (pieces != null) {
                values.add(string(pieces.toByteArray(), type, charset));
            } else {
                values.add(nulls.get(i) ? null : value(packet, type, (known[i] & UNSIGNED) != 0, charset));
            }
        }
        return values;
    }

    private int[] readTypes(Packet packet) throws MalformedPacketException {
        if (packet.int1() != 0) {
            types = new int[count];
            for (int i = 0; i < count; i++) {
                types[i] = (int) packet.integer(2);
            }
        } else if (types == null) {
            throw new MalformedPacketException("The parameters have no types");
        }
        return types;
    }

    private static @Nullable Object value(Packet packet, FieldType type, boolean unsigned, ClientCharset charset)
            throws MalformedPacketException {
        return switch (type) {
            case NULL -> null;
            case TINY, SHORT, LONG, INT24, LONGLONG, YEAR -> integer(packet.integer(type.width), type.width, unsigned);
            case FLOAT -> real(Float.intBitsToFloat((int) packet.integer(Float.BYTES)));
            case DOUBLE -> real(Double.longBitsToDouble(packet.integer(Double.BYTES)));
            case DATE -> date(padded(packet), false);
            case DATETIME, TIMESTAMP -> date(padded(packet), true);
            case TIME -> time(padded(packet));
            case DECIMAL -> decimal(charset.decode(packet.counted()));
            default -> string(packet.counted(), type, charset);
        };
    }

    private static Object string(byte[] bytes, FieldType type, ClientCharset charset) {
        return type.isBlob() || type == FieldType.BIT || type == FieldType.GEOMETRY ? bytes : charset.decode(bytes);
    }

    private static Number integer(long bits, int width, boolean unsigned) {
        if (unsigned && bits < 0) {
            return new BigInteger(Long.toUnsignedString(bits));
        }
        int unused = unsigned ? 0 : Long.SIZE - Byte.SIZE * width;
        return bits << unused >> unused;
    }

    /** JavaScript sends every number so, and a node's driver would spell 1 as 1.0. SQL has no spelling for NaN. */
    private static Object real(double number) {
        if (number == Math.rint(number) && Math.abs(number) < EXACT_IN_DOUBLE) {
            return (long) number;
        }
        return Double.isFinite(number) ? (Object) number : String.valueOf(number);
    }

    /** A huge exponent would be spelt out in full. */
    private static Object decimal(String text) {
        return text.matches("[+-]?\\d{1,200}(\\.\\d{0,200})?([eE][+-]?\\d{1,3})?") ? new BigDecimal(text) : text;
    }

    /** A time leaves out its last parts where they are zero. */
    private static Packet padded(Packet packet) throws MalformedPacketException {
        return new Packet(Arrays.copyOf(packet.counted(), 12), 0, 0);
    }

    private static String date(Packet parts, boolean withTime) throws MalformedPacketException {
        String date = String.format(Locale.ROOT, "%04d-%02d-%02d", parts.integer(2), parts.int1(), parts.int1());
        return withTime ? date + " " + clock(0, parts) : date;
    }

    private static String time(Packet parts) throws MalformedPacketException {
        return (parts.int1() == 0 ? "" : "-") + clock(parts.integer(4), parts);
    }

    private static String clock(long days, Packet parts) throws MalformedPacketException {
        String clock = String.format(
                Locale.ROOT,
                "%02d:%02d:%02d.%06d",
                days * HOURS_PER_DAY + parts.int1(),
                parts.int1(),
                parts.int1(),
                parts.integer(4));
        return clock.replace(".000000", "");
    }
}
