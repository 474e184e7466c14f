package io.shardjdbc.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decodes what {@link ValueWriter} wrote. Damaged bytes cause an unchecked exception. */
final class ValueReader {
    private final ByteBuffer in;

    ValueReader(byte[] bytes) {
        in = ByteBuffer.wrap(bytes);
    }

    boolean hasMore() {
        return in.hasRemaining();
    }

    <T> T value(Class<T> type) {
        return type.cast(Objects.requireNonNull(value()));
    }

    @Nullable
    Object value() {
        int code = (int) number();
        return switch (code) {
            case ValueTag.NULL -> null;
            case ValueTag.ARRAY -> array();
            case ValueTag.MAP -> map();
            case ValueTag.VENDOR -> VendorValues.rebuild(row());
            default ->
                Objects.requireNonNull(ValueTag.BY_CODE.get(code), "unknown kind of value")
                        .reader()
                        .apply(this);
        };
    }

    @Nullable
    Object[] row() {
        return fill(new Object[length()]);
    }

    long number() {
        long bits = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            bits |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return (bits >>> 1) ^ -(bits & 1);
            }
        }
    }

    byte[] bytes() {
        byte[] bytes = new byte[length()];
        in.get(bytes);
        return bytes;
    }

    String text() {
        int length = length();
        in.position(in.position() + length);
        return new String(in.array(), in.position() - length, length, UTF_8);
    }

    /** Checked before anything is allocated for it; every element takes a byte or more. */
    private int length() {
        long length = number();
        return (int) Objects.checkIndex(length, in.remaining() + 1L);
    }

    private Object array() {
        try {
            return fill((Object[]) Array.newInstance(VendorValues.load(value(String.class)), length()));
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException("unknown class of array elements", e);
        }
    }

    private @Nullable Object[] fill(@Nullable Object[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = value();
        }
        return values;
    }

    private Map<@Nullable Object, @Nullable Object> map() {
        @Nullable Object[] keys = row();
        @Nullable Object[] values = row();
        Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
        for (int i = 0; i < keys.length; i++) {
            map.put(keys[i], values[i]);
        }
        return map;
    }
}
