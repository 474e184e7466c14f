package io.shardjdbc.internal.retry;

import io.shardjdbc.internal.error.Errors;
import io.shardjdbc.internal.rows.Binding;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Array;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SHA-256 of tokens, names and statements. Only digests reach a node, so no collation can confuse two tokens and no
 * parameter is kept. They are stored, so what goes into one must never change.
 */
public final class Digest {
    static final int MAX_NAME_LENGTH = 255;

    private final MessageDigest sha = sha256();

    private Digest() {}

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256.", e);
        }
    }

    /** @param what how a message calls the name, as in "A token" */
    static String ofName(String what, String scope, @Nullable String name) throws SQLException {
        if (name == null || name.isEmpty()) {
            throw Errors.of(what + " must not be empty.", "22023", 0);
        }
        if (name.length() > MAX_NAME_LENGTH) {
            throw Errors.limit(
                    "%s has %d characters, and the limit is %d.".formatted(what, name.length(), MAX_NAME_LENGTH));
        }
        Digest digest = new Digest();
        digest.add(scope);
        digest.add(name);
        return digest.hex();
    }

    static String ofStatement(String sql, List<Binding[]> rows) throws SQLException {
        Digest digest = new Digest();
        digest.add(sql.strip());
        for (Binding[] row : rows) {
            digest.header('r', row.length);
            for (Binding parameter : row) {
                digest.add(parameter.value());
            }
        }
        return digest.hex();
    }

    private void add(@Nullable Object value) throws SQLException {
        if (value == null) {
            header('n', 0);
        } else if (value instanceof byte[] bytes) {
            header('b', bytes.length);
            sha.update(bytes);
        } else if (value instanceof Array array) {
            add(array.getArray());
        } else if (value.getClass().isArray()) {
            int length = java.lang.reflect.Array.getLength(value);
            header('a', length);
            for (int i = 0; i < length; i++) {
                add(java.lang.reflect.Array.get(value, i));
            }
        } else {
            byte[] text = text(value).getBytes(StandardCharsets.UTF_8);
            header('t', text.length);
            sha.update(text);
        }
    }

    /** A retry may set 5 as an int where the first try had a long or 5.00. */
    private static String text(Object value) {
        if (value instanceof BigDecimal decimal) {
            BigDecimal shortest = decimal.stripTrailingZeros();
            return Math.abs(shortest.scale()) < 100 ? shortest.toPlainString() : shortest.toString();
        }
        return value.toString();
    }

    private void header(char kind, int length) {
        sha.update(ByteBuffer.allocate(5).put((byte) kind).putInt(length).array());
    }

    private String hex() {
        return HexFormat.of().formatHex(sha.digest());
    }
}
