package io.shardjdbc.internal.transfer.bulk;

import io.shardjdbc.internal.dialect.ColumnType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Turns a shard key in transit, read in a session in UTC, into what a rule takes. */
final class StoredKeys {
    private StoredKeys() {}

    /** Returns null for a value that no rule places, such as NaN or a zero date. */
    static @Nullable Object of(Object value, ColumnType type) {
        if (!(value instanceof String text)) {
            return value;
        }
        try {
            return switch (type.kind()) {
                case INTEGER -> text.length() < 19 ? (Object) Long.parseLong(text) : new BigDecimal(text);
                case DECIMAL -> new BigDecimal(text);
                case BOOLEAN -> Boolean.parseBoolean(text);
                case BINARY -> HexFormat.of().parseHex(text, 2, text.length());
                case DATE -> LocalDate.parse(text);
                case DATETIME -> LocalDateTime.parse(text.replace(' ', 'T'));
                case INSTANT ->
                    OffsetDateTime.parse(text.replace(' ', 'T') + (hasOffset(text) ? "" : "Z"))
                            .toInstant();
                // The padding of CHAR(n) is no part of the value.
                default ->
                    text.endsWith(" ") && type.sql().matches("(?i)char(acter)?\\(.*|bpchar")
                            ? text.replaceFirst("(?<! ) ++$", "")
                            : text;
            };
        } catch (IllegalArgumentException | DateTimeException unplaceable) {
            return null;
        }
    }

    private static boolean hasOffset(String instant) {
        return instant.contains("+") || instant.lastIndexOf('-') > instant.indexOf(' ');
    }
}
