package io.shardjdbc.internal.dialect.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardjdbc.internal.dialect.ColumnType;
import io.shardjdbc.internal.dialect.ColumnType.Kind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What the databases have in common. */
final class Texts {
    private Texts() {}

    /** A string, or bytes that are valid UTF-8, as text; otherwise null. */
    static @Nullable String of(Object value) {
        if (value instanceof byte[] bytes) {
            String text = new String(bytes, UTF_8);
            return Arrays.equals(text.getBytes(UTF_8), bytes) ? text : null;
        }
        return value instanceof String text ? text : null;
    }

    /** Where a text's length is in characters, and a binary's in bytes. */
    static boolean fits(ColumnType type, byte[] content) {
        if (type.length() == 0 || content.length <= type.length()) {
            return true;
        }
        return type.kind() != Kind.BINARY
                && new String(content, UTF_8).codePoints().count() <= type.length();
    }
}
