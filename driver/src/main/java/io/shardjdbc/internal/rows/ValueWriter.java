package io.shardjdbc.internal.rows;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes values, each after its {@link ValueTag}. Throws {@link IllegalArgumentException} for an unknown class. */
final class ValueWriter {
    /** An array of this length is kept as it is, rather than copied. */
    private static final int LONG_BYTES = 64 * 1024;

    /** What comes before the buffer. */
    private final List<byte[]> parts = new ArrayList<>(0);

    private int sizeOfParts;
    private byte[] buffer = new byte[256];
    private int size;

    ValueWriter value(@Nullable Object value) {
        if (value == null) {
            return number(ValueTag.NULL);
        }
        ValueTag<?> tag = ValueTag.BY_TYPE.get(value.getClass());
        if (tag != null) {
            tag.write(this, value);
            return this;
        } else if (value instanceof Object[] array) {
            return number(ValueTag.ARRAY)
                    .value(array.getClass().getComponentType().getName())
                    .row(array);
        } else if (value instanceof Map<?, ?> map) {
            return number(ValueTag.MAP)
                    .row(map.keySet().toArray())
                    .row(map.values().toArray());
        }
        @Nullable Object[] parts = VendorValues.takeApart(value);
        if (parts == null) {
            throw new IllegalArgumentException(
                    "cannot store a " + value.getClass().getName());
        }
        return number(ValueTag.VENDOR).row(parts);
    }

    ValueWriter row(@Nullable Object[] values) {
        number(values.length);
        for (Object value : values) {
            value(value);
        }
        return this;
    }

    /** Seven bits a byte, lowest first, with the sign moved to the lowest bit: small numbers take one byte. */
    ValueWriter number(long number) {
        reserve(10);
        long bits = (number << 1) ^ (number >> 63);
        for (; (bits & ~0x7fL) != 0; bits >>>= 7) {
            buffer[size++] = (byte) (bits | 0x80);
        }
        buffer[size++] = (byte) bits;
        return this;
    }

    ValueWriter bytes(byte[] bytes) {
        number(bytes.length);
        if (bytes.length >= LONG_BYTES) {
            parts.add(Arrays.copyOf(buffer, size));
            parts.add(bytes);
            sizeOfParts += size + bytes.length;
            size = 0;
            return this;
        }
        reserve(bytes.length);
        System.arraycopy(bytes, 0, buffer, size, bytes.length);
        size += bytes.length;
        return this;
    }

    int size() {
        return sizeOfParts + size;
    }

    /** The bytes, without copying the long values among them. */
    List<byte[]> toParts() {
        List<byte[]> all = new ArrayList<>(parts);
        all.add(Arrays.copyOf(buffer, size));
        return all;
    }

    byte[] toBytes() {
        ByteBuffer all = ByteBuffer.allocate(size());
        parts.forEach(all::put);
        return all.put(buffer, 0, size).array();
    }

    private void reserve(int more) {
        if (size + more > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(size + more, 2 * buffer.length));
        }
    }
}
