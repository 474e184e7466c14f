package io.shardjdbc.internal.dialect.offload;

import static java.nio.charset.StandardCharsets.UTF_8;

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
}
