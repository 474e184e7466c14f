package io.shardjdbc.internal.transfer.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.retry.Digest;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** A sum over rows that does not depend on their order. */
public final class Checksum {
    private final MessageDigest digest = Digest.sha256();
    private long rows;
    private long sum;

    public void add(@Nullable Object[] row) {
        rows++;
        sum += hash(row);
    }

    public boolean matches(Checksum other) {
        return rows == other.rows && sum == other.sum;
    }

    /** Returns 64 bits of a hash of these values, without adding it. */
    public long hash(@Nullable Object[] values) {
        feed(values);
        return ByteBuffer.wrap(digest.digest()).getLong();
    }

    /** Each value follows its length, so that no two lists give the same bytes. */
    private void feed(@Nullable Object value) {
        if (value == null) {
            length(-1);
        } else if (value instanceof Object[] array) {
            length(-2 - array.length);
            for (Object element : array) {
                feed(element);
            }
        } else {
            byte[] bytes =
                    value instanceof byte[] given ? given : value.toString().getBytes(UTF_8);
            length(bytes.length);
            digest.update(bytes);
        }
    }

    private void length(int length) {
        digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(length).array());
    }
}
