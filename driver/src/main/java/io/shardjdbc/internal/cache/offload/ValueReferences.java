package io.shardjdbc.internal.cache.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * What an offloaded column holds in place of a value. A reference is a stored format of 50 ASCII characters: {@code
 * ~shard1:}, the CRC-32 of the cluster's id, a colon, the value's id, and the CRC-32 of all that. A JSON column holds it
 * in quotes. An id is one base-36 digit for the number of bits in the value's length, then 96 random bits.
 */
final class ValueReferences {
    /** With the quotes that JSON adds. */
    static final int LONGEST = 52;

    private static final int LENGTH = 50;
    private static final int RANDOM_BYTES = 12;
    private static final int CHECKSUM_AT = LENGTH - 8;

    private final String prefix;
    private final SecureRandom random = new SecureRandom();

    ValueReferences(String clusterId) {
        this.prefix = "~shard1:" + checksum(clusterId) + ":";
    }

    String newId(int contentLength) {
        byte[] bits = new byte[RANDOM_BYTES];
        random.nextBytes(bits);
        int magnitude = Integer.SIZE - Integer.numberOfLeadingZeros(contentLength);
        return Character.forDigit(magnitude, Character.MAX_RADIX)
                + HexFormat.of().formatHex(bits);
    }

    /** More than the value's length, and at most twice that; it lets a reader bound its memory before it fetches. */
    static long sizeOf(String id) {
        return 1L << Character.digit(id.charAt(0), Character.MAX_RADIX);
    }

    /** The column's content that refers to this id. */
    byte[] to(String id, ColumnType type) {
        String reference = prefix + id + checksum(prefix + id);
        return (type.kind() == ColumnType.Kind.JSON ? '"' + reference + '"' : reference).getBytes(ISO_8859_1);
    }

    /** The id that a column's content refers to, or null if the content is itself the value. */
    @Nullable
    String idIn(byte @Nullable [] content, ColumnType type) {
        int quotes = type.kind() == ColumnType.Kind.JSON ? 1 : 0;
        if (content == null || content.length != LENGTH + 2 * quotes) {
            return null;
        }
        String reference = new String(content, quotes, LENGTH, ISO_8859_1);
        return reference.startsWith(prefix) && reference.endsWith(checksum(reference.substring(0, CHECKSUM_AT)))
                ? reference.substring(prefix.length(), CHECKSUM_AT)
                : null;
    }

    /** Whether a column could turn this value into a reference, by cutting or converting it. */
    boolean mayBecomeOne(Object value) {
        String text = value instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : value.toString();
        return text.startsWith(prefix) || text.startsWith(prefix, 1);
    }

    private static String checksum(String text) {
        CRC32 crc = new CRC32();
        crc.update(text.getBytes(UTF_8));
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
